from playwright.sync_api import expect

from labelkeep.sandbox import Fault
from labels.documents import labels_pdf
from labels.models import LabelFile
from packages_app.models import Sender
from packages_app.packages.registration import register
from tests.packages_app.samples import SENDER, shipment_input
from tests.support.keyboard import press


def test_the_chosen_file_stays_in_the_form_while_it_is_shown(page, live_server, admin_client, make_provider, sandbox):
    Sender.objects.create(title="Dock", address_fields=SENDER)
    content = labels_pdf([register(shipment_input(), provider=make_provider("own")).label])
    sandbox.script(Fault.LOSE_REPLY)
    package = register(shipment_input("DOUBT"), provider=make_provider("mute", sandbox))
    page.context.add_cookies(
        [{"name": "sessionid", "value": admin_client.cookies["sessionid"].value, "url": live_server.url}]
    )

    page.goto(f"{live_server.url}/packages/{package.pk}/decide/")
    page.fill("#id_tracking_number", "TYPO")
    page.set_input_files("#id_file", {"name": "label.pdf", "mimeType": "application/pdf", "buffer": content})
    page.click("#check")
    expect(page.get_by_alt_text("The file that you chose")).to_be_visible()
    page.click("#confirm")
    page.click("#correct")
    page.fill("#id_tracking_number", "RIGHT")
    press(page, "Enter")

    expect(page.locator(".tracking")).to_have_text("RIGHT")
    assert bytes(LabelFile.objects.get(label=package.label).content) == content
