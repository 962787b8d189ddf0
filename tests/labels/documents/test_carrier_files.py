import io

import pypdfium2
import pytest
import zxingcpp
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from labels.documents import BadFile, check_file, forms_pdf, label_png, labels_pdf
from labels.documents.pdfium import open_locked
from labels.documents.rendering import PICTURES, single_page
from labels.models import CustomsForm, Label, LabelFile, Provider
from tests.labels.documents.helpers import drawn_label, encoded, pages

NUMBER = "9400111899223197428490"


def text_pdf(*texts, size=(288, 432), **options):
    canvas = Canvas(None, pagesize=size, **options)
    for text in texts:
        canvas.drawString(20, 20, text)
        canvas.drawString(20, size[1] - 20, text)
        canvas.showPage()
    return canvas.getpdfdata()


def label_picture():
    return pages(labels_pdf([drawn_label(tracking_number=NUMBER)]))[0].dots


def label_on_sheet(size, turn, x, y, page_rotation):
    with open_locked(labels_pdf([drawn_label(tracking_number=NUMBER)])) as label:
        sheet = pypdfium2.PdfDocument.new()
        page = sheet.new_page(*size)
        form = label.page_as_xobject(0, sheet).as_pageobject()
        form.transform(pypdfium2.PdfMatrix().rotate(turn).translate(x, y))
        page.insert_obj(form)
        page.gen_content()
        page.set_rotation(page_rotation)
        file = io.BytesIO()
        sheet.save(file)
        sheet.close()
    return file.getvalue()


@pytest.fixture
def stored(db):
    provider = Provider.objects.create(name="acme", kind="http")

    def store(content=None, **fields):
        label = drawn_label(provider=provider, drawn=content is None, status="ready", step="stored", **fields)
        label.save()
        if content:
            LabelFile.objects.create(label=label, content=content)
        return label

    return store


def assert_upright_and_full_size(page):
    [code] = page.codes()
    assert (page.size, code.text, code.rotation) == ((288, 432), NUMBER, 0)
    assert code.position.top_right.x - code.position.top_left.x == pytest.approx(156 * 4, rel=0.05)


@pytest.mark.parametrize("file_format", ["PNG", "JPEG", "GIF"])
def test_a_complete_image_prints_and_a_truncated_one_is_refused(stored, file_format):
    content = encoded(label_picture(), file_format)
    check_file(content)
    assert_upright_and_full_size(*pages(labels_pdf([stored(content)])))
    with pytest.raises(BadFile, match="cut short"):
        check_file(content[: len(content) // 2])


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: b"", "not a PDF"),
        (lambda: b"<html>Bad gateway</html>", "web page"),
        (lambda: b"^XA^FO50,50^FDAda^FS^XZ", "ZPL"),
        (lambda: encoded(Image.new("L", (8, 8)), "BMP"), "not a PDF"),
        (lambda: text_pdf("a")[:400], "damaged"),
        (lambda: text_pdf(), "no pages"),
        (lambda: text_pdf("a", encrypt="secret"), "password"),
        (lambda: text_pdf(*"a" * 51), "50 pages"),
        (lambda: encoded(Image.new("1", (5000, 5000))), "16 million"),
    ],
)
def test_a_file_that_would_not_print_is_refused_with_the_reason(make, words):
    with pytest.raises(BadFile, match=words):
        check_file(make())


def test_drawn_labels_and_files_keep_their_order_with_few_queries(stored, django_assert_num_queries):
    for _ in range(3):
        stored(text_pdf("first", "customs"))
        stored(tracking_number="DRAWN1")
        stored(encoded(label_picture()))
        stored(text_pdf("last"))
    with django_assert_num_queries(4):
        printed = pages(labels_pdf(Label.objects.order_by("pk")), dpi=10)
    for page, text in zip(printed, ["first", "customs", "DRAWN1", "", "last"] * 3, strict=True):
        assert page.shows(text) if text else not page.text


def test_merging_keeps_one_copy_of_the_fonts(stored):
    drawn, carriers = stored(), stored(text_pdf("carrier"))
    assert labels_pdf([drawn, carriers] * 20).count(b"/FontFile2") == 2


def test_one_carriers_pdf_is_returned_unchanged(stored):
    content = text_pdf("carrier")
    assert labels_pdf([stored(content)]) == content


def test_a_missing_file_is_an_error_and_never_a_missing_page(stored):
    with pytest.raises(BadFile, match="ORDER-1"):
        labels_pdf([stored(), stored(b"")])


@pytest.mark.parametrize("turn", [90, -90])
def test_a_sideways_8x4_image_is_turned_upright(stored, turn):
    tall = Image.new("L", (812, 1624), 255)
    tall.paste(label_picture())
    assert_upright_and_full_size(*pages(labels_pdf([stored(encoded(tall.rotate(turn, expand=True)))])))


def test_a_label_in_the_corner_of_a_transparent_image_fills_the_page(stored):
    sheet = Image.new("RGBA", (1726, 2233), (0, 0, 0, 0))
    sheet.paste(label_picture(), (60, 60))
    assert_upright_and_full_size(*pages(labels_pdf([stored(encoded(sheet))])))


@pytest.mark.parametrize(
    ("size", "turn", "x", "y", "page_rotation"),
    [
        ((612, 792), 0, 20, 340, 0),
        ((612, 792), 90, 90, 750, 0),
        ((612, 792), 270, 520, 440, 0),
        ((612, 792), 0, 20, 20, 90),
        ((432, 288), 90, 0, 288, 0),
        ((288, 432), 180, 288, 432, 0),
        ((288, 432), 0, 0, 0, 180),
        ((595, 842), 180, 320, 800, 0),
        ((288, 504), 0, 0, 72, 0),
        ((288, 576), 0, 0, 144, 270),
    ],
)
def test_a_label_on_a_larger_or_sideways_page_becomes_an_upright_4x6(stored, size, turn, x, y, page_rotation):
    [page] = pages(labels_pdf([stored(label_on_sheet(size, turn, x, y, page_rotation))]))
    assert_upright_and_full_size(page)
    assert page.shows("Harbor Supply")


def test_a_full_page_form_keeps_its_size(stored):
    assert pages(labels_pdf([stored(text_pdf("customs", size=(612, 792)))]), dpi=10)[0].size == (612, 792)


def test_the_png_is_the_first_page_at_printer_resolution(stored):
    image = Image.open(io.BytesIO(label_png(stored(tracking_number=NUMBER))))
    assert (image.format, image.size) == ("PNG", (812, 1218))
    bars = (0, 900, 812, 1100)
    assert image.crop(bars).point(lambda level: 255 * (level > 127)) == label_picture().crop(bars)


def sheet_with_instructions(size, turn, x, y, label=None):
    canvas = Canvas(None, pagesize=size)
    for row in range(22):
        canvas.drawString(30, 30 + 14 * row, "Fold the sheet along the line, and keep this half as your receipt. " * 2)
    canvas.line(0, 360, size[0], 360)
    canvas.translate(x, y)
    canvas.rotate(turn)
    canvas.drawImage(ImageReader(label or label_picture()), 0, 0, 288, 432)
    return canvas.getpdfdata()


def as_kind(pdf, kind):
    return pdf if kind == "pdf" else encoded(pages(pdf, dpi=300)[0].dots)


@pytest.mark.parametrize("kind", ["pdf", "png"])
@pytest.mark.parametrize(
    ("size", "turn", "x", "y"), [((612, 792), 90, 520, 440), ((612, 792), 270, 90, 750), ((595, 842), 180, 320, 820)]
)
def test_instructions_beside_a_label_are_left_off(stored, kind, size, turn, x, y):
    [page] = pages(labels_pdf([stored(as_kind(sheet_with_instructions(size, turn, x, y), kind))]))
    assert_upright_and_full_size(page)
    assert page.dots.histogram()[0] == pytest.approx(label_picture().histogram()[0], rel=0.15)
    assert page.codes(zxingcpp.BarcodeFormat.DataMatrix)


@pytest.mark.parametrize("kind", ["pdf", "png"])
@pytest.mark.parametrize("height", [504, 576])
def test_a_long_label_with_ink_to_its_end_keeps_its_bars(stored, kind, height):
    canvas = Canvas(None, pagesize=(288, height))
    canvas.drawImage(ImageReader(label_picture()), 0, height - 432, 288, 432)
    canvas.rect(100, 5, 80, 10, fill=True)
    [page] = pages(labels_pdf([stored(as_kind(canvas.getpdfdata(), kind))]))
    assert_upright_and_full_size(page)
    assert page.codes(zxingcpp.BarcodeFormat.DataMatrix)
    assert page.dots.crop((300, 1190, 500, 1218)).histogram()[0] > 1000


def test_an_upside_down_image_is_turned(stored):
    assert_upright_and_full_size(*pages(labels_pdf([stored(encoded(label_picture().rotate(180)))])))


@pytest.mark.parametrize(
    "make",
    [
        lambda: encoded(label_picture()),
        lambda: label_on_sheet((288, 432), 0, 0, 0, 0),
        lambda: label_on_sheet((432, 288), 270, 432, 0, 90),
        lambda: label_on_sheet((612, 792), 90, 90, 750, 0),
    ],
)
def test_a_test_accounts_label_is_marked_and_still_scans(stored, make):
    [page] = pages(labels_pdf([stored(make(), test=True)]))
    assert_upright_and_full_size(page)
    assert page.shows("TEST LABEL")
    assert page.dots.crop((0, 1178, 812, 1218)).histogram()[0] > 3000
    assert page.codes(zxingcpp.BarcodeFormat.DataMatrix)


def test_forms_come_in_the_labels_order_at_their_own_size(stored):
    first, plain, second = stored(), stored(), stored()
    for label, content in [
        (second, text_pdf("invoice", size=(595, 842))),
        (first, text_pdf("declaration", size=(432, 288))),
        (first, encoded(Image.new("L", (850, 1100)))),
    ]:
        CustomsForm.objects.create(label=label, content=content)
    printed = pages(forms_pdf([first, plain, second]), dpi=10)
    assert [page.size for page in printed] == [(432, 288), (612, 792), (595, 842)]


@pytest.mark.parametrize("content", [b"%PDF-1.4 and no more", b"rubbish"])
def test_a_corrupt_form_or_label_is_reported_with_its_reference(stored, content):
    label = stored(content)
    CustomsForm.objects.create(label=label, content=content)
    for make in (forms_pdf, labels_pdf):
        with pytest.raises(BadFile, match="ORDER-1"):
            make([label])


def test_a_long_run_of_carriers_pdfs_keeps_its_order_and_one_copy_of_their_font(stored):
    numbers = [f"CARRIER{row:03}" for row in range(130)]
    files = [labels_pdf([drawn_label(tracking_number=number)]) for number in numbers]
    merged = labels_pdf([stored(file) for file in files])
    assert all(page.shows(number) for page, number in zip(pages(merged, dpi=5), numbers, strict=True))
    assert len(merged) < sum(map(len, files)) / 5
    with open_locked(merged) as document:
        assert pypdfium2.raw.FPDF_DocumentHasValidCrossReferenceTable(document)


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB", "LA", "RGBA"])
@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_every_kind_of_png_prints_dot_for_dot_and_an_opaque_one_is_copied(stored, mode, turn):
    picture = label_picture().crop((0, 0, 812, 1218))
    content = encoded(picture.rotate(turn, expand=True).convert(mode))
    pdf = labels_pdf([stored(content), stored(content)])
    with open_locked(pdf) as document:
        printed = PICTURES.render(single_page(document, 1), picture.size)
    assert printed.tobytes() == picture.tobytes()
    start = content.index(b"IDAT") + 4
    assert (content[start : start + 2000] in pdf) == ("A" not in mode)


def scanned_pdf(picture):
    canvas = Canvas(None, pagesize=(288, 432))
    canvas.drawImage(ImageReader(picture), 0, 0, 288, 432)
    canvas.showPage()
    return canvas.getpdfdata()


@pytest.mark.parametrize(
    "make",
    [
        lambda turn: encoded(label_picture().rotate(turn)),
        lambda turn: encoded(label_picture().rotate(turn + 90, expand=True)),
        lambda turn: scanned_pdf(label_picture().rotate(turn)),
        lambda turn: label_on_sheet((288, 432), 0, 0, 0, turn),
    ],
    ids=["picture", "sideways picture", "scan", "text"],
)
def test_each_file_is_turned_by_itself_however_many_before_it_were_alike(stored, make):
    alike, other = make(0), make(180)
    with open_locked(labels_pdf(map(stored, [*[alike] * 21, other]))) as document:
        last = single_page(document, 21)
    assert_upright_and_full_size(pages(last)[0])


def test_a_png_that_was_damaged_in_storage_is_refused(stored):
    content = encoded(label_picture())
    with pytest.raises(BadFile, match="damaged"):
        labels_pdf([stored(content), stored(content[:-500])])
