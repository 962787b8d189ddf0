"""Files that open but would print wrong, and files that keep PDFium busy."""

import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from labels.documents import BadFile, carrier_files, check_file, labels_pdf, rendering, to_zpl
from labels.documents.pdfium import PDFIUM_LOCK
from labels.documents.pdfium_process import process_for
from tests.labels.documents.helpers import drawn_label, encoded
from tests.support.pdfs import SLOW_TO_DRAW, pdf_of

TEXT = b"BT /F1 14 Tf 20 380 Td (Ada Byron) Tj ET "
BARS = zlib.compress(TEXT + b"".join(b"%d 50 1 %d re f " % (x, x % 70) for x in range(20, 260, 2)))
FLATE = b"/Filter/FlateDecode"


def scan(image):
    canvas = Canvas(None, pagesize=(288, 432))
    canvas.drawImage(ImageReader(image), 0, 0, 288, 432)
    return canvas.getpdfdata()


def flushed_only(data):
    deflater = zlib.compressobj()
    return deflater.compress(data) + deflater.flush(zlib.Z_SYNC_FLUSH)


BAD = {
    "empty page": (pdf_of(b""), "blank"),
    "spaces": (pdf_of(b"BT /F1 14 Tf 20 380 Td (   ) Tj ET"), "blank"),
    "white text": (pdf_of(b"1 g " + TEXT), "blank"),
    "invisible text": (pdf_of(b"3 Tr " + TEXT), "blank"),
    "off the page": (pdf_of(b"1 0 0 1 900 0 cm " + TEXT), "blank"),
    "painted over": (pdf_of(TEXT + b"1 g 0 0 288 432 re f"), "blank"),
    "white scan": (scan(Image.new("L", (80, 120), 255)), "blank"),
    "white picture": (encoded(Image.new("RGB", (80, 120), "white")), "blank"),
    "black picture": (encoded(Image.new("L", (80, 120))), "blank"),
    "transparent picture": (encoded(Image.new("RGBA", (80, 120))), "blank"),
    "no operators": (pdf_of(b"\x01\x02 rubbish"), "damaged"),
    "not compressed": (pdf_of(b"rubbish", FLATE), "content is damaged"),
    "half a stream": (pdf_of(BARS[: len(BARS) // 2], FLATE), "content is damaged"),
    "changed bytes": (pdf_of(BARS[:-40] + b"\0\0" + BARS[-38:], FLATE), "content is damaged"),
}


@pytest.mark.parametrize("case", BAD)
def test_a_blank_or_corrupt_file_is_refused(case):
    content, words = BAD[case]
    with pytest.raises(BadFile, match=words):
        check_file(content)


def test_an_ordinary_vector_label_is_accepted_without_rendering(monkeypatch):
    monkeypatch.setattr(rendering.Renderer, "render", lambda *args, **options: pytest.fail("It was rendered."))
    with_owner_password = Canvas(None, encrypt=StandardEncryption("", ownerPassword="owner"))
    with_owner_password.drawString(20, 20, "Ada Byron")
    for content in (
        labels_pdf([drawn_label()]),
        pdf_of(BARS, FLATE),
        pdf_of(flushed_only(TEXT), FLATE),
        with_owner_password.getpdfdata(),
    ):
        check_file(content)


def test_a_scanned_label_is_accepted():
    check_file(scan(Image.linear_gradient("L")))


def test_a_page_that_is_slow_to_draw_is_kept_and_its_rendering_is_cut_off(monkeypatch):
    monkeypatch.setattr(carrier_files, "BLANK_CHECK_LIMIT_S", 0.1)
    monkeypatch.setattr(rendering.PRINTING, "limit_s", 0.1)
    check_file(SLOW_TO_DRAW)
    with pytest.raises(BadFile, match="too long"):
        to_zpl(SLOW_TO_DRAW, 203)
    monkeypatch.undo()
    assert to_zpl(pdf_of(TEXT), 203).startswith(b"^XA")


def test_a_check_waits_neither_for_printing_nor_for_another_provider():
    with ThreadPoolExecutor(1) as pool, PDFIUM_LOCK, process_for("printing")._lock, process_for("checking 1")._lock:
        pool.submit(check_file, pdf_of(TEXT), "2").result(30)


def test_a_killed_process_does_not_count_against_the_next_file():
    check_file(pdf_of(TEXT))
    child = process_for("checking upload")._child
    child.kill()
    child.wait()
    check_file(pdf_of(TEXT))
    with pytest.raises(BadFile, match="blank"):
        check_file(pdf_of(b""))


def test_a_killed_parent_leaves_no_process_behind(monkeypatch):
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "labelkeep.settings")  # The tests' own would leave a folder.
    program = (
        "from labels.documents.pdfium_process import PdfiumProcess, pdfium_program\n"
        "process = PdfiumProcess(); print(process.run(pdfium_program.inspect, b'', 1, limit_s=9), flush=True); input()"
    )
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [sys.executable, "-c", f"import django; django.setup(); {program}"]
    with subprocess.Popen(command, **pipes) as parent:
        assert parent.stdout.readline().strip() == b"unreadable"
        parent.kill()
        parent.communicate(timeout=10)  # The child shares stderr, so this returns only once it has ended too.
