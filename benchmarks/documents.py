"""Time documents: python -m benchmarks.documents [labels|papers|merge [COUNT]|png [COUNT]]

`papers` are sheets, ZPL and lists. `merge` makes one PDF of carriers' PDFs, and `png` of their pictures.
"""

import io
import os
import random
import resource
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

import django
from PIL import Image, ImageDraw
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from benchmarks.support import HOUSE, Timer, call, cpu_s, memory_mb, scratch_product
from labels.chunking import chunked
from labels.items import Item
from labels.pages import Slip
from labels.shipment import Address, Shipment
from tests.support.product import Product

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


def store_batch(count: int, file_for: Callable[[int], bytes]) -> int:
    """A batch whose labels are carriers' files. Returns its id."""
    from labels.models import Label, LabelFile, Provider
    from packages_app.models import Batch, Package, Sender

    provider, sender = Provider.objects.get(), Sender.objects.get()
    batch = Batch.objects.create(provider=provider, sender=sender)
    done = {"frozen_shipment": {}, "provider": provider, "status": "ready", "step": "stored"}
    for rows in chunked(range(count), 200):
        labels = Label.objects.bulk_create(Label(tracking_number=str(row), **done) for row in rows)
        pairs = list(zip(rows, labels, strict=True))
        LabelFile.objects.bulk_create(LabelFile(label=label, content=file_for(row)) for row, label in pairs)
        Package.objects.bulk_create(
            Package(batch=batch, row=row, label=label, sender=sender, status="ready", recipient_fields={})
            for row, label in pairs
        )
    return batch.pk


def distinct_pdf(row: int) -> bytes:
    """40 KB that it shares with no other file."""
    canvas = Canvas(None, pagesize=(288, 432))
    canvas.drawString(20, 400, f"Ship to Customer {row}, {row} Market Street")
    canvas.drawImage(ImageReader(Image.frombytes("L", (195, 200), random.randbytes(39_000))), 20, 20)
    canvas.showPage()
    return canvas.getpdfdata()


def distinct_png(row: int, label: Image.Image) -> bytes:
    picture, file = label.copy(), io.BytesIO()
    ImageDraw.Draw(picture).text((30, 4), f"Parcel {row}")
    picture.save(file, "PNG", compress_level=1)
    return file.getvalue()


def merge_carriers_files(product: Product, kind: str, count: int) -> None:
    """Through the API of a running site, whose processor time and memory are reported."""
    from labels import documents
    from labels.models import Label, Provider

    sample = Label(
        frozen_shipment=shipment(1).to_json(), provider=Provider(pk=1), drawn=True, tracking_number="94" * 11
    )
    picture = Image.open(io.BytesIO(documents.label_png(sample)))
    batch = store_batch(count, partial(distinct_png, label=picture) if kind == "png" else distinct_pdf)
    server = product.serve()

    def download(paper: str) -> int:
        with call(product, "GET", f"/batches/{batch}/labels.pdf", params={"paper": paper}, stream=True) as reply:
            return sum(map(len, reply.iter_content(1 << 20)))

    for paper, clients in [("4x6", 1)] if kind == "png" else [("4x6", 1), ("4x6", 6), ("a4", 6)]:
        at_start = cpu_s(server.pid)
        with Timer() as timer, ThreadPoolExecutor(clients) as pool:
            size = min(pool.map(download, [paper] * clients))
        print(
            f"{count:,} files on {paper}, {clients} at once: {timer.seconds:.1f} s "
            f"(CPU {cpu_s(server.pid) - at_start:.1f} s), {size / 1e6:.0f} MB; peak so far {memory_mb(server)} MB",
            flush=True,
        )


if __name__ == "__main__":
    work, *counts = sys.argv[1:] or ["labels"]
    with scratch_product() as site:
        site.configure(HOUSE)
        os.environ.update(LABELKEEP_DATA_DIR=str(site.data), DJANGO_SETTINGS_MODULE="labelkeep.settings")
        django.setup()
        if work in ("merge", "png"):
            merge_carriers_files(site, work, int(counts[0]) if counts else 10_000)
        else:
            {"labels": main, "papers": papers}[work]()
            print(f"Peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")
