"""The status page and the banner keep themselves up to date without getting in the way."""

import pytest
from playwright.sync_api import expect

from labels.models import Provider
from tests.packages_app.conftest import refused, sender  # noqa: F401
from tests.support.keyboard import type_text
from tests.support.status import keep_worker_alive


@pytest.fixture
def desk(page, live_server, admin_client):
    keep_worker_alive()
    cookie = {"name": "sessionid", "value": admin_client.cookies["sessionid"].value, "url": live_server.url}
    page.context.add_cookies([cookie])
    page.clock.install()
    return page


@pytest.mark.usefixtures("refused")
def test_an_update_keeps_ticks_and_focus_and_the_ticked_are_cancelled(desk, live_server):
    desk.goto(f"{live_server.url}/status/")
    box = desk.locator("input[type=checkbox][name=package]")
    box.check()

    Provider.objects.update(paused=True)
    desk.clock.run_for(3500)

    expect(desk.get_by_role("button", name="Resume")).to_be_visible()
    expect(box).to_be_checked()
    expect(box).to_be_focused()
    desk.click("#cancel-ticked")
    desk.get_by_role("button", name="Cancel the packages").click()
    expect(desk.get_by_text("1 package was cancelled.")).to_be_visible()


@pytest.mark.usefixtures("sender", "provider")
def test_the_banner_comes_by_itself_and_leaves_a_form_alone(desk, live_server):
    desk.goto(f"{live_server.url}/register/")
    desk.fill("#id_name", "Ada Qu")

    Provider.objects.update(paused=True)
    desk.clock.run_for(5500)

    expect(desk.locator("#news")).to_contain_text("acme is paused")
    type_text(desk, "ill")
    expect(desk.locator("#id_name")).to_have_value("Ada Quill")
