import io
import re
import zlib
from base64 import b64decode
from binascii import crc_hqx
from dataclasses import replace
from functools import cache
from itertools import groupby

import pytest
import zplkit
import zxingcpp
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from zplkit.rendering import Limits
from zxingcpp import BarcodeFormat

from labels.documents import labels_pdf, on_paper, to_zpl
from labels.documents.imposition import paper_layout
from labels.documents.pdfium import open_locked
from labels.papers import PAPERS, labels_per_sheet
from tests.labels.documents.helpers import SHIPMENT, drawn_label, pages

SSCC, USPS, NARROWEST = "095212340000000129", "9400111899223197428490", "X" * 31
MILLIMETRES = {
    "4x6": (101.6, 152.4),
    "100x150": (100, 150),
    "a6": (105, 148),
    "a4": (210, 297),
    "letter": (215.9, 279.4),
}


def numbered(count):
    return labels_pdf(
        drawn_label(replace(SHIPMENT, reference=f"ORDER-{n}"), tracking_number=f"N{n}") for n in range(count)
    )


@cache
def hard_labels():
    sscc = drawn_label(tracking_number=SSCC, sscc=True)
    return labels_pdf([sscc, *(drawn_label(tracking_number=n) for n in (USPS, "94" * 17, NARROWEST))])


HARD_NUMBERS = sorted([f"(00){SSCC}", USPS, "94" * 17, NARROWEST])


@cache
def carriers_label():
    """A 203 dpi picture, as most carriers send, with bars both ways and the usual 2D codes."""
    image = Image.new("L", (812, 1218), 255)
    for text, kind, scale, turn, corner in [
        ("1Z999AA10123456784", BarcodeFormat.Code128, 3, 0, (20, 1000)),
        ("42094105", BarcodeFormat.Code128, 2, 0, (20, 800)),
        ("LADDER-123", BarcodeFormat.Code128, 3, 90, (620, 40)),
        ("FEDEX 794644790138", BarcodeFormat.PDF417, 3, 0, (20, 40)),
        ("CORREIOS 01310200", BarcodeFormat.DataMatrix, 5, 0, (40, 400)),
        ("DHL 00340434", BarcodeFormat.QRCode, 5, 0, (300, 400)),
    ]:
        code = zxingcpp.create_barcode(text, kind).to_image(scale=scale)
        image.paste(Image.frombytes("L", code.shape[::-1], bytes(code)).rotate(turn, expand=True), corner)
    file = io.BytesIO()
    canvas = Canvas(file, pagesize=(288, 432))
    canvas.drawImage(ImageReader(image), 0, 0, 288, 432)
    canvas.save()
    return file.getvalue(), scanned([image])


def scanned(pictures, kinds=BarcodeFormat.All):
    return sorted(code.text for image in pictures for code in zxingcpp.read_barcodes(image, kinds))


def each_place(pdf, paper, dpi):
    """Cut apart, as they are before anyone scans them."""
    across, down = {1: (1, 1), 2: (1, 2), 4: (2, 2)}[labels_per_sheet(paper)]
    for page in pages(pdf, dpi):
        width, height = page.dots.width // across, page.dots.height // down
        for y in range(down):
            for x in range(across):
                yield page.dots.crop((x * width, y * height, (x + 1) * width, (y + 1) * height))


def zebra(zpl, dpi):
    document = zplkit.render(zpl, zplkit.Options(profile="specification", dpi=dpi), limits=Limits(graphic_bytes=99_999))
    assert not document.warnings
    rasters = [label.rasterize() for label in document.labels]
    return [Image.frombytes("L", (raster.width, raster.height), raster.pixels) for raster in rasters]


@pytest.mark.parametrize("dpi", [203, 300])
@pytest.mark.parametrize("paper", PAPERS)
def test_every_code_scans_on_every_paper(paper, dpi):
    places = list(each_place(on_paper(hard_labels(), paper), paper, dpi))
    assert scanned(places, BarcodeFormat.Code128) == HARD_NUMBERS
    assert scanned(places, BarcodeFormat.DataMatrix) == HARD_NUMBERS
    pdf, codes = carriers_label()
    assert len(codes) == 6
    assert scanned([next(each_place(on_paper(pdf, paper), paper, dpi))]) == codes


@pytest.mark.parametrize("paper", PAPERS)
def test_pages_have_the_papers_exact_size_and_ask_not_to_be_scaled(paper):
    pdf = on_paper(numbered(5), paper)
    assert re.search(rb"/PrintScaling\s*/None", pdf)
    with open_locked(pdf) as document:
        assert len(document) == {1: 5, 2: 3, 4: 2}[labels_per_sheet(paper)]
        size = [side * 25.4 / 72 for side in document.get_page_size(0)]
    assert size == pytest.approx(MILLIMETRES[paper.removesuffix("-2")], abs=0.01)


@pytest.mark.parametrize("paper", PAPERS)
def test_an_ssccs_bars_are_as_tall_as_gs1_asks_on_every_paper(paper):
    place = next(each_place(on_paper(hard_labels(), paper), paper, 300)).convert("L")
    [code] = zxingcpp.read_barcodes(place, BarcodeFormat.Code128)
    if labels_per_sheet(paper) == 2:
        place = place.rotate(90, expand=True)
    rows = [place.crop((0, y, place.width, y + 1)).tobytes() for y in range(place.height)]
    bars = [len(list(same)) for row, same in groupby(rows) if row.count(b"\x00\xff") > 30]
    assert code.text == f"(00){SSCC}"
    assert max(bars) * 25.4 / 300 >= 31.75


def test_4x6_is_left_as_it_is():
    assert on_paper(hard_labels(), "4x6") is hard_labels()


@pytest.mark.parametrize(
    ("paper", "start", "expected"),
    [
        ("a4", 3, ["", "", "N0", "N1", "N2", "", "", ""]),
        ("letter-2", 2, ["", "N0", "N1", "N2"]),
        ("a6", 3, ["N0", "N1", "N2"]),
    ],
)
def test_labels_fill_the_free_slots_in_reading_order(paper, start, expected):
    places = each_place(on_paper(numbered(3), paper, start=start), paper, 100)
    assert ["".join(scanned([place], BarcodeFormat.Code128)) for place in places] == expected


def test_a_long_run_keeps_its_order():
    text = " ".join(page.text for page in pages(on_paper(numbered(201), "letter-2"), dpi=1))
    assert sorted(re.findall(r"ORDER-(\d+)", text), key=lambda n: int(n) // 2) == re.findall(r"ORDER-(\d+)", text)
    assert set(re.findall(r"ORDER-(\d+)", text)) == set(map(str, range(201)))


@pytest.mark.parametrize("rotation", [0, 90])
def test_a_page_of_another_size_is_shrunk_whole(rotation):
    file = io.BytesIO()
    canvas = Canvas(file, pagesize=(612, 792))
    canvas.rect(0, 0, 612, 792, fill=1)
    canvas.save()
    with open_locked(file.getvalue()) as document:
        document[0].set_rotation(rotation)
        document.save(file := io.BytesIO())
    [page] = pages(on_paper(file.getvalue(), "a6"), dpi=72)
    left, top, right, bottom = page.dots.point(lambda level: 255 - level).getbbox()
    assert (right - left, bottom - top) == pytest.approx((288, 223 if rotation else 373), abs=2)


@pytest.mark.parametrize(("paper", "start"), [("a5", 1), ("a4", 0), ("a4", 5), ("a4-2", 3)])
def test_an_unknown_paper_or_place_is_refused(paper, start):
    with pytest.raises(ValueError, match="must be"):
        on_paper(hard_labels(), paper, start=start)


@pytest.mark.parametrize("dpi", [203, 300])
@pytest.mark.parametrize("paper", ["4x6", "100x150", "a6"])
def test_zpl_scans_through_an_independent_renderer(paper, dpi):
    pdf, codes = carriers_label()
    assert scanned(zebra(to_zpl(pdf, dpi, paper), dpi)) == codes
    printed = zebra(to_zpl(hard_labels(), dpi, paper), dpi)
    assert scanned(printed, BarcodeFormat.Code128) == scanned(printed, BarcodeFormat.DataMatrix) == HARD_NUMBERS
    assert printed[0].size == tuple(round(side * dpi / 25.4) for side in MILLIMETRES[paper])


def test_zpl_is_the_pdf_dot_for_dot():
    assert zebra(to_zpl(numbered(1), 203), 203)[0].tobytes() == pages(numbered(1))[0].dots.tobytes()


def test_zpl_holds_no_text_and_sets_only_the_size():
    zpl = to_zpl(labels_pdf([drawn_label(replace(SHIPMENT, reference="^XZ~JR^XA^JUS"))]), 300)
    assert set(re.findall(rb"[\^~]..", zpl)) == {b"^XA", b"^PW", b"^LL", b"^FO", b"^GF", b"^FS", b"^XZ"}
    assert zpl.count(b"^XZ") == 1
    fields = re.findall(rb"\^GFA,(\d+),\1,150,:Z64:([^:]+):(\w{4})", zpl)
    assert len(fields) == 3
    for size, data, check in fields:
        assert len(zlib.decompress(b64decode(data))) == int(size) <= 99_999
        assert crc_hqx(data, 0) == int(check, 16)


@pytest.mark.parametrize(("dpi", "paper"), [(600, "4x6"), (203, "a4")])
def test_zpl_is_refused_for_sheets_and_other_resolutions(dpi, paper):
    with pytest.raises(ValueError, match="ZPL is"):
        to_zpl(hard_labels(), dpi, paper)


@pytest.mark.parametrize("paper", PAPERS)
def test_each_paper_has_a_slot_for_every_label_on_a_sheet(paper):
    assert len(paper_layout(paper).slots) == labels_per_sheet(paper)
