import csv
import io
import zipfile
from datetime import timedelta

import pytest
from django.utils import timezone

from labels.models import Label
from packages_app.models import Order, Package
from tests.packages_app.packages.api.test_for_an_erp import post
from tests.packages_app.samples import details

URL = "/packages/tracking-file/"
FIRST, SECOND = "111-0000001-0000001", "111-0000002-0000002"


def download(operator, kind, days_ago=0):
    day = timezone.localdate() - timedelta(days=days_ago)
    return operator.get(URL, {"kind": kind, "first_day": day, "last_day": day})


def rows(response, *columns, delimiter=","):
    found = csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig")), delimiter=delimiter)
    return [tuple(row[column] for column in columns) for row in found]


def confirmed(operator, *columns):
    return rows(download(operator, "txt"), *columns, delimiter="\t")


def lines(**quantities):
    return {"items": [{"sku": name, "line_id": name, "quantity": count} for name, count in quantities.items()]}


def test_only_real_labels_to_the_buyer_are_in_the_file(api, operator, house):
    ids = {
        name: post(api, "/packages", details(name)).json()["id"] for name in ("=1+1", "VOID", "STOP", "BACK", "TEST")
    }
    post(api, f"/packages/{ids['VOID']}/void")
    Package.objects.filter(reference="STOP").update(warning="changed_after_label")
    Package.objects.filter(reference="BACK").update(is_return=True)
    Label.objects.filter(reference="TEST").update(test=True)
    Label.objects.update(carrier="UPS", tracking_number="1Z9")

    expected = [("'=1+1", "https://www.ups.com/track?tracknum=1Z9")]
    assert rows(download(operator, "csv"), "reference", "tracking_url") == expected
    assert operator.post(URL, {"package": ids.values()}).context["left_out"] == 4
    assert rows(operator.post(URL, {"package": ids.values(), "kind": "csv"}), "reference", "tracking_url") == expected
    assert "There is no label" in download(operator, "csv", days_ago=1).text
    assert "for an Amazon order" in download(operator, "txt").text


@pytest.mark.parametrize("reference", ["=1+1", "<r><f>1</f></r>"])
def test_a_workbook_holds_only_text(api, operator, house, reference):
    post(api, "/packages", details(reference))
    sheet = zipfile.ZipFile(io.BytesIO(download(operator, "xlsx").getvalue())).read("xl/worksheets/sheet1.xml").decode()
    assert "<f>" not in sheet
    assert Label.objects.get().tracking_number in sheet


@pytest.mark.parametrize(
    ("items", "expected"),
    [
        (lines(a=3, b=1), [("a", "2", 1), ("b", "1", 2), ("a", "1", 3)]),
        (lines(a=2), [("a", "1", 1), ("a", "1", 2)]),
        ({}, [("", "", 1)]),
    ],
)
def test_several_boxes_confirm_each_unit_once(api, operator, house, items, expected):
    post(api, "/packages", details(FIRST) | items | {"more_boxes": [{"weight_g": 1}] * 2})
    pieces = dict(Package.objects.values_list("label__tracking_number", "piece"))
    found = confirmed(operator, "order-item-id", "quantity", "tracking-number")
    assert [(line, quantity, pieces[number]) for line, quantity, number in found] == expected


def test_amazons_order_report_comes_back_as_its_confirmation(api, operator, house):
    header = "order-id order-item-id sku quantity-to-ship recipient-name ship-address-1 ship-city ship-state"
    report = io.BytesIO(
        "\t".join([*header.split(), "ship-postal-code", "ship-country"]).encode()
        + f"\n{FIRST}\t00123456789012\tMUG\t2\tAda Quill\t90 Church St\tNew York\tNY\t10007\tUS\n".encode()
    )
    api.post("/api/v1/batches", {"file": report, "default_weight_g": 500})
    assert confirmed(operator, "order-id", "order-item-id", "quantity") == [(FIRST, "00123456789012", "2")]


def test_combined_orders_each_confirm_their_own_items(api, operator, house):
    sent = [details(FIRST) | lines(a=1), details(SECOND) | lines(b=2)]
    lead, other = (each["id"] for each in post(api, "/orders", {"orders": sent}).json()["items"])
    Order.objects.filter(pk=other).update(combined_into=lead)
    post(api, "/batches", {"orders": [lead]})
    assert confirmed(operator, "order-id", "order-item-id", "quantity") == [(FIRST, "a", "1"), (SECOND, "b", "2")]

    for carrier, expected in [("FedExDefault", ("FedEx", "")), ("Bike\tcourier", ("Other", "Bike courier"))]:
        Label.objects.update(carrier=carrier)
        assert set(confirmed(operator, "carrier-code", "carrier-name")) == {expected}
