"""Drive the label path one dispatch cycle at a time, on the test's own thread and a clock that the test moves."""

from django.db import transaction

from labels.models import Health, Provider
from labels.purchase.calls import perform
from labels.purchase.cycle import record_and_claim
from labels.purchase.intake import submit
from labels.purchase.provider_changes import save_provider
from labels.shipment import Address, Shipment

SENDER = Address(name="Dock 1", street1="5840 Oak St", city="Austin", state="TX", postal_code="78701", country="US")
RECIPIENT = Address(
    name="Ada Quill", street1="1 Elm St", city="New York", state="NY", postal_code="10007", country="US"
)


def shipment(reference="A-1", **fields):
    return Shipment(**{"reference": reference, "sender": SENDER, "recipient": RECIPIENT, "weight_g": 500} | fields)


def paused_provider(name):
    """A provider that is never called, so its labels stay pending."""
    provider = Provider(name=name, kind="http", url="http://127.0.0.1:9", paused=True)
    save_provider(provider)
    return provider


def new_labels(provider, count, prefix="A", **options):
    with transaction.atomic():
        return submit([shipment(f"{prefix}-{number}") for number in range(count)], provider, **options)


def new_label(provider, reference="A-1", *, urgent=False, **fields):
    with transaction.atomic():
        return submit([shipment(reference, **fields)], provider, urgent=urgent)[0]


def claim(provider):
    return record_and_claim(provider.pk).calls


def record(provider, results):
    record_and_claim(provider.pk, results, claim=False, follow_up=False)


def one_round(provider):
    """Claim what is due, make those calls, and record them. Returns the calls."""
    calls = claim(provider)
    record(provider, [perform(call) for call in calls])
    return calls


def run_for(clock, seconds, *providers, tick_s=1):
    """What a worker would do in that time."""
    for _ in range(round(seconds / tick_s)):
        for provider in providers:
            while one_round(provider):
                pass
        clock.shift(tick_s)


def fresh(row):
    row.refresh_from_db()
    return row


def health_of(provider):
    return Health.objects.get(pk=provider.pk)


def purchases_sent(carrier):
    return sum(call.method == "POST" and call.path == "/labels" for call in carrier.ledger.calls)
