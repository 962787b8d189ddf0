import pytest
from django.contrib.sessions.models import Session
from django.test import Client
from playwright.sync_api import expect

from packages_app.models import BoxPreset, Package
from tests.packages_app.conftest import sender  # noqa: F401
from tests.packages_app.postage import TORONTO
from tests.packages_app.samples import RECIPIENT
from tests.support.keyboard import press

PASSWORD = "dock door seven"
# Nobody types `residential`: it is the address check's answer, which the page asks for again in its own time.
TYPED_VALUES = """() => [...new FormData(document.forms.package)]
    .filter(([name]) => !["csrfmiddlewaretoken", "residential"].includes(name))"""


@pytest.mark.parametrize(
    ("referer", "location"),
    [
        ("http://testserver/packages/7/?a=1", "/sign-in/?next=%2Fpackages%2F7%2F%3Fa%3D1&unsent=1"),
        ("http://elsewhere.test/packages/7/", "/sign-in/?next=/packages/7/retry/"),
    ],
)
def test_signing_in_leads_to_the_forms_page_even_without_a_csrf_cookie(db, referer, location):
    assert Client(enforce_csrf_checks=True).post("/packages/7/retry/", headers={"Referer": referer}).url == location


def sign_in(page, name):
    page.wait_for_url("**/sign-in/**")
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Enter")
    expect(page.locator("#kept-input")).to_be_attached()


@pytest.mark.usefixtures("house", "sender")
def test_what_was_typed_comes_back_unsent_and_only_to_who_typed_it(live_server, page, django_user_model, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    for name in ("olga", "maria"):
        django_user_model.objects.create_superuser(name, password=PASSWORD)
    page.goto(f"{live_server.url}/register/")
    sign_in(page, "olga")
    page.select_option("#id_country", "CA")
    for name, text in (RECIPIENT | TORONTO).items():
        if name != "country":
            page.fill(f"#id_{name}", text)
    page.click("#add-box")
    page.select_option("#id_box-2-weight_unit", "g")
    page.click("#customs summary")
    page.click("#add-line")
    item = {"line-1-description": "Mug", "line-1-unit_value": "4", "line-1-unit_weight_g": "90 g", "line-1-box": "2"}
    for name, text in (item | {"box-2-weight": "300", "weight": "2 kg"}).items():
        page.fill(f"#id_{name}", text)
    typed = page.evaluate(TYPED_VALUES)

    page.context.clear_cookies()
    press(page, "Enter")
    sign_in(page, "olga")

    expect(page.locator("#kept-input")).to_be_visible()
    assert page.evaluate(TYPED_VALUES) == typed
    page.context.clear_cookies(name=settings.CSRF_COOKIE_NAME)
    page.press("#id_weight", "Enter")
    expect(page.get_by_role("link", name="Back to the form")).to_be_visible()
    page.get_by_role("link", name="Back to the form").click()
    expect(page.locator("#kept-input")).to_be_visible()
    assert page.evaluate(TYPED_VALUES) == typed
    assert not Package.objects.exists()
    page.press("#id_weight", "Enter")
    expect(page.locator("#print-boxes")).to_be_visible()
    assert [box.weight_g for box in Package.objects.order_by("piece")] == [2000, 300]
    page.goto(f"{live_server.url}/register/")
    expect(page.locator("#id_name")).to_have_value("")

    page.goto(f"{live_server.url}/admin/packages_app/boxpreset/add/")
    page.fill("#id_name", "Shoe box")
    for name, expected in (("olga", "Shoe box"), ("maria", "")):
        Session.objects.all().delete()
        page.press("#id_name", "Enter")
        sign_in(page, name)
        expect(page.locator("#id_name")).to_have_value(expected)
    assert "Shoe box" not in page.evaluate("JSON.stringify(sessionStorage)")
    assert not BoxPreset.objects.exists()
