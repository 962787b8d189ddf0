from labels.documents import rendering
from labels.models import Label, LabelFile
from packages_app.packages import registration
from tests.packages_app.samples import shipment_input
from tests.support.pdfs import SLOW_TO_DRAW


def test_a_label_that_is_slow_to_draw_has_no_picture_but_keeps_its_pdf(house, operator, monkeypatch):
    for renderer in (rendering.PICTURES, rendering.PRINTING):
        monkeypatch.setattr(renderer, "limit_s", 0.05)
    package = registration.register(shipment_input())
    LabelFile.objects.create(label=package.label, content=SLOW_TO_DRAW)
    Label.objects.update(drawn=False)
    picture = operator.get(f"/packages/{package.pk}/label.png")
    assert (picture.status_code, "takes too long to draw" in picture.text) == (409, True)
    assert operator.get(f"/packages/{package.pk}/label.pdf").content == SLOW_TO_DRAW
