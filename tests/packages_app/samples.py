from concurrent.futures import ThreadPoolExecutor

from django.db import connection

from packages_app.packages.shipment_input import ShipmentInput

SENDER = {
    "name": "Dock 1",
    "company": "Acme Parts",
    "street1": "5840 Oak St",
    "city": "Austin",
    "state": "TX",
    "postal_code": "78701",
    "country": "US",
}
RECIPIENT = {
    "name": "Ada Quill",
    "street1": "90 Church St",
    "city": "New York",
    "state": "NY",
    "postal_code": "10007",
    "country": "US",
}


def details(reference="SO-1", **recipient):
    return {"reference": reference, "recipient": RECIPIENT | recipient, "weight_g": 1500}


def shipment_input(reference="SO-1", **recipient):
    return ShipmentInput.from_json(details(reference, **recipient))


def typed(**changes):
    return RECIPIENT | {"token": "one", "reference": "SO-1", "weight": "1,5 kg"} | changes


def at_once(count, call):
    def run(number):
        try:
            return call(number)
        finally:
            connection.close()

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(run, range(count)))
