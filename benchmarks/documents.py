"""Time labels, carriers' files, or sheets, ZPL and lists: python -m benchmarks.documents [merge|papers]"""

import os
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

import django
from django.core.management import call_command

from labels.items import Item
from labels.pages import Slip
from labels.shipment import Address, Shipment

SENDER = Address(
    company="Harbor Supply Co.", street1="417 Commercial Street", city="Portland", state="ME", postal_code="04101",
    country="US",
)  # fmt: skip


def shipment(row: int) -> Shipment:
    recipient = Address(
        name=f"Customer {row}", street1=f"{row} Market Street", street2="Suite 200", city="San Francisco", state="CA",
        postal_code="94105", country="US",
    )  # fmt: skip
    return Shipment(reference=f"ORDER-{row}", sender=SENDER, recipient=recipient, weight_g=1250)


def report(name: str, work: Callable[[], object], repeats: int) -> None:
    """Processor time, so that other work on the machine does not count."""
    seconds = []
    for _ in range(repeats):
        began = time.process_time()
        result = work()
        seconds.append(time.process_time() - began)
    size = f"{len(result) / 1000:,.0f} KB" if isinstance(result, bytes) else ""
    print(f"{name:<24}{statistics.median(seconds) * 1000:>10.3f} ms{size:>12}")


def main() -> None:
    from labels import documents
    from labels.models import Label, Provider

    house = Provider(pk=1, kind="house")
    labels = [
        Label(
            frozen_shipment=shipment(row).to_json(), provider=house, drawn=True, tracking_number=f"LK{row:012}",
            carrier="House", service="Standard",
        )
        for row in range(10_000)
    ]  # fmt: skip
    report("check_fits", partial(documents.check_fits, shipment(1)), 2000)
    report("check_file, a PDF", partial(documents.check_file, documents.labels_pdf(labels[:1])), 200)
    report("label_png", partial(documents.label_png, labels[0]), 10)
    for count, repeats in ((1, 100), (200, 5), (10_000, 1)):
        report(f"labels_pdf, {count:,}", partial(documents.labels_pdf, labels[:count]), repeats)


def papers() -> None:
    from labels import documents
    from labels.models import Label, Provider

    house, shipments = Provider(pk=1, kind="house"), [shipment(row) for row in range(1000)]
    extras = {"invoice_number": "35" * 22, "notes": ("Fragile", "Ring twice"), "pieces": 3}
    drawn = partial(Label, provider=house, drawn=True)
    labels = [
        drawn(frozen_shipment=replace(each, **extras).to_json(), tracking_number=f"{row:022}")
        for row, each in enumerate(shipments)
    ]  # fmt: skip
    pdf = documents.labels_pdf(labels)
    report("1,000 with notes", partial(documents.labels_pdf, labels), 1)
    report("1,000 on A4", partial(documents.on_paper, pdf, "a4"), 1)
    for dpi in documents.ZPL_DPIS:
        report(f"1,000 as ZPL, {dpi} dpi", partial(documents.to_zpl, pdf, dpi), 1)
    items = [Item(sku=f"MUG-{line}", description="Enamel mug, blue", quantity=2) for line in range(3)]
    slips = [Slip(each.reference, 1, SENDER, each.recipient, items) for each in shipments]
    report("1,000 slips", partial(documents.slips_pdf, slips), 1)
    rows = [documents.HandoverRow(1, each.reference, "94" * 11, "USPS", each.recipient, 900) for each in shipments] * 5
    report("handover of 5,000", partial(documents.handover_pdf, "Truck", datetime.now(UTC), rows, "a4"), 1)


def merge_carriers_files() -> None:
    from labels import documents
    from labels.models import Label, LabelFile, Provider

    provider = Provider.objects.create(name="acme", kind="http")
    done = {"frozen_shipment": {}, "provider": provider, "status": "ready", "step": "stored", "tracking_number": "1"}
    labels = Label.objects.bulk_create(Label(**done) for _ in range(10_000))
    # Each embeds its fonts, as most carriers' files do.
    samples = [done | {"frozen_shipment": shipment(row).to_json(), "drawn": True} for row in range(10_000)]
    files = (documents.labels_pdf([Label(**sample)]) for sample in samples)
    for start in range(0, len(labels), 200):
        LabelFile.objects.bulk_create(
            LabelFile(label_id=label.pk, content=next(files)) for label in labels[start : start + 200]
        )
    for count, repeats in ((1, 100), (200, 5), (10_000, 1)):
        report(f"carriers' PDFs, {count:,}", partial(documents.labels_pdf, labels[:count]), repeats)
    for label in labels:
        label.test = True
    report("marked as tests, 200", partial(documents.labels_pdf, labels[:200]), 3)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(LABELKEEP_DATA_DIR=scratch, DJANGO_SETTINGS_MODULE="labelkeep.settings")
        django.setup()
        call_command("migrate", verbosity=0)
        {"": main, "merge": merge_carriers_files, "papers": papers}["".join(sys.argv[1:])]()
        print(f"Peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")
