import io
from importlib.metadata import EntryPoint

import pytest
from reportlab.pdfgen.canvas import Canvas

from labels import adapter_registry


@pytest.fixture
def cart_kind(monkeypatch):
    point = EntryPoint("cart", "tests.support.cart_adapter:CartAdapter", "labelkeep.providers")
    monkeypatch.setitem(adapter_registry.kinds(), "cart", point)
    return "cart"


@pytest.fixture
def label_pdf():
    content = io.BytesIO()
    canvas = Canvas(content, pagesize=(288, 432))
    canvas.drawString(20, 200, "A carrier's label")
    canvas.save()
    return content.getvalue()
