import io

import pytest

from fallback_worker.models import Endpoint, WebhookDelivery
from labelkeep.sandbox import Fault
from labels.documents import labels_pdf
from labels.models import Label, LabelFile, Tracking
from packages_app.models import Package
from packages_app.packages.registration import register
from tests.packages_app.samples import shipment_input


@pytest.fixture
def files(in_doubt, house):
    return [labels_pdf([register(shipment_input(name), provider=house).label]) for name in ("RIGHT", "WRONG")]


def send(client, url, number, file, **more):
    return client.post(url, {"tracking_number": number, "file": io.BytesIO(file), **more}, follow=True)


def send_and_confirm(client, url, number, file):
    return send(client, url, number, file, confirmed=send(client, url, number, file).context["form"].preview.digest)


def test_a_file_is_accepted_only_after_it_was_shown_with_its_number(operator, in_doubt, sandbox, files):
    url, [sale], (right, wrong) = f"/packages/{in_doubt.pk}/decide/", sandbox.ledger.sales, files
    assert sale.key in operator.get(url).text
    assert "tracking_number" in operator.post(url, {}).context["form"].errors
    assert "file" in send(operator, url, "1", b"not a label").context["form"].errors

    shown = send(operator, url, sale.tracking_number, right)
    digest = shown.context["form"].preview.digest
    assert 'src="data:image/png;base64,' in shown.text
    assert "Nothing is saved yet" in send(operator, url, sale.tracking_number, wrong, confirmed=digest).text
    assert "Nothing is saved yet" in send(operator, url, "TYPO", right, confirmed=digest).text
    assert Label.objects.get(package=in_doubt).awaits_decision

    assert "Ready to print" in send(operator, url, sale.tracking_number, right, confirmed=digest).text
    assert len(sandbox.ledger.sales) == 1


def test_a_typo_and_a_wrong_file_are_corrected_without_a_void(operator, in_doubt, sandbox, files):
    url, [sale], (right, wrong) = in_doubt.get_absolute_url(), sandbox.ledger.sales, files
    assert 'id="correct"' in send_and_confirm(operator, f"{url}decide/", "TYPO", wrong).text
    operator.post(f"{url}print/")
    label = Label.objects.get(package=in_doubt)
    Tracking.objects.update_or_create(label=label, defaults={"provider": label.provider, "stage": "delivered"})
    Endpoint.objects.create(url="http://127.0.0.1/never-called", on_ready=True)

    page = send_and_confirm(operator, f"{url}correct/", sale.tracking_number, right)
    send_and_confirm(operator, f"{url}correct/", sale.tracking_number, right)

    assert "Ready to print" in page.text
    assert f"corrected from TYPO to {sale.tracking_number}" in page.text
    assert bytes(LabelFile.objects.get(label=label).content) == right
    assert (Tracking.objects.get(label=label).stage, label.voids.count()) == ("unknown", 0)
    assert WebhookDelivery.objects.get().payload["data"]["tracking_number"] == sale.tracking_number


def test_what_a_provider_gave_cannot_be_corrected(operator, api, provider):
    package = register(shipment_input())
    url, number = f"/api/v1/packages/{package.pk}", package.label.tracking_number
    content = labels_pdf([package.label])
    assert 'id="correct"' not in operator.get(package.get_absolute_url()).text
    assert send(api, f"{url}/correct-purchase", number, content).status_code == 409

    LabelFile.objects.all().delete()
    Tracking.objects.all().delete()
    Label.objects.update(status="needs_attention", step="bought", reason_code="file_missing")
    Package.objects.update(status="needs_attention")
    api.post(f"{url}/file", {"file": io.BytesIO(content)})

    assert send(api, f"{url}/correct-purchase", "OTHER", content + b"\n").status_code == 409
    assert bytes(LabelFile.objects.get().content) == content
    assert send(api, f"{url}/correct-purchase", number, content + b"\n").status_code == 200
    assert bytes(LabelFile.objects.get().content) == content + b"\n"


def test_a_second_click_on_not_bought_does_not_decide_the_next_purchase(operator, in_doubt, sandbox):
    url, attempts = in_doubt.get_absolute_url(), in_doubt.label.attempt_count
    assert f'name="attempts" value="{attempts}"' in operator.get(f"{url}decide/").text
    sandbox.script(Fault.LOSE_REPLY)

    pages = [operator.post(f"{url}not-bought/", {"attempts": attempts}, follow=True) for _ in range(2)]

    assert "It was tried again since" in pages[1].text
    assert len(sandbox.ledger.sales) == 2
