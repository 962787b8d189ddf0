"""The demo's data: a user, a sender, the sandbox and house providers, and a few packages."""

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.db import transaction
from django.urls import reverse
from django.utils.crypto import salted_hmac

from labelkeep.embedded_sandbox import embedded_sandbox
from labels.models import Provider
from labels.purchase.provider_changes import save_provider
from labels.shipment import Address
from packages_app.models import Package
from packages_app.packages.registration import register
from packages_app.packages.senders import save_sender
from packages_app.packages.shipment_input import ShipmentInput

SENDER = {"name": "Dock 1", "company": "Example Supply Co.", "street1": "5840 Oak St", "city": "Austin",
          "state": "TX", "postal_code": "78701", "country": "US"}  # fmt: skip

# The reference, the weight in grams, and a made-up recipient.
SAMPLES = [
    ("SO-1041", 2300, {"name": "Jörg Beispiel", "street1": "Lindenstraße 14", "city": "Köln",
                       "postal_code": "50674", "country": "DE"}),
    ("SO-1042", 640, {"name": "Conceição Araújo", "street1": "Rua das Acácias", "number": "210",
                      "district": "Pinheiros", "city": "São Paulo", "state": "SP", "postal_code": "05422-000",
                      "country": "BR", "tax_id": "123.456.789-09"}),
    ("SO-1043", 5100, {"name": "Priya Marsh", "company": "Quill & Marsh Ltd", "street1": "8 Canal Wharf",
                       "city": "Leeds", "postal_code": "LS11 5PS", "country": "GB"}),
    ("SO-1044", 380, {"name": "Émile Tremblay", "street1": "77 rue des Érables", "city": "Montréal", "state": "QC",
                      "postal_code": "H2K 3V5", "country": "CA"}),
    ("SO-1045", 1250, {"name": "Ada Oakhollow", "street1": "42 Harbor Lane", "street2": "Apt 3", "city": "Portland",
                       "state": "ME", "postal_code": "04101", "country": "US"}),
]  # fmt: skip
HOUSE_SAMPLE = "SO-1043"  # The carrier sends its own files, so this is the one label that Labelkeep draws.


def token() -> str:
    return salted_hmac("labelkeep.demo", "sign in", algorithm="sha256").hexdigest()[:32]


def sign_in_path() -> str:
    return reverse("demo-sign-in", args=[token()])


def demo_user() -> User:
    """An admin with no password: only the printed link signs in."""
    rights = {"is_staff": True, "is_superuser": True, "is_active": True}
    user, _ = User.objects.update_or_create(
        username="demo", defaults=rights, create_defaults=rights | {"password": make_password(None)}
    )
    return user


def create_demo_data() -> None:
    """A demo that has been used is left as it is."""
    if not Provider.objects.exists():
        with transaction.atomic():
            save_sender(SENDER)
            save_provider(embedded_sandbox.new_provider())
            save_provider(Provider(name="House", kind="house"))
    if not Package.objects.exists():
        house = Provider.objects.in_use().filter(kind="house").first()
        for reference, weight_g, recipient in SAMPLES:
            given = ShipmentInput(reference=reference, recipient=Address(**recipient), weight_g=weight_g)
            register(given, provider=house if reference == HOUSE_SAMPLE else None, actor="demo", wait=0)
