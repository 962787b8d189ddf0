"""The real server as other machines meet it: over plain HTTP, and behind an HTTPS proxy."""

import re
import sys

from playwright.sync_api import expect

from tests.support.browser import NETWORK_NAME
from tests.support.print_dialog import answer_in_browser

SITE = "https://labels.test"


def test_the_pages_the_admin_and_printing_work_over_plain_http_under_the_policy(product, page):
    product.serve("--demo", "--no-worker", "--host", "0.0.0.0")
    site = product.url.replace("127.0.0.1", NETWORK_NAME)
    page.goto(product.link.replace(product.url, site))
    assert not page.evaluate("isSecureContext")

    page.get_by_role("link", name="SO-1043").click()
    page.locator("#print").click()
    expect(page.locator("#print-frame")).to_have_attribute("data-printed", "yes")
    answer_in_browser(page)

    page.goto(f"{site}/admin/access/activity/")
    expect(page.get_by_role("cell", name="Printed", exact=True)).to_be_visible()
    for path in ("/register/", "/status/", "/admin/access/person/add/", "/admin/labels/provider/add/"):
        assert page.goto(site + path).ok
    page.goto(f"{site}/api/v1/docs")
    page.locator(".opblock-summary").first.click()
    expect(page.get_by_role("button", name="Try it out")).to_be_visible()


def test_one_setting_makes_it_right_behind_an_https_proxy(product):
    product.env["LABELKEEP_HTTPS_URL"] = SITE
    product.copy_new_database(product.data)
    check = ["check", "--deploy", "--fail-level=WARNING", "--settings=labelkeep.settings"]
    checked = product.run(*check, command=[sys.executable, "-m", "django"])
    assert checked.returncode == 0, checked.stderr
    product.serve("--no-worker")
    assert product.link.startswith(f"{SITE}/set-up/")
    sign_in, proxy = f"{product.url}/sign-in/", {"X-Forwarded-Proto": "https", "Origin": SITE}

    assert product.http.get(f"{product.url}/healthz", allow_redirects=False).status_code == 200
    assert product.http.get(sign_in, allow_redirects=False).headers["Location"] == f"{SITE}/sign-in/"
    form = product.http.get(product.link.replace(SITE, product.url), headers=proxy, allow_redirects=False)
    assert "Secure" in form.headers["Set-Cookie"]
    assert "max-age" in form.headers["Strict-Transport-Security"]

    def guess(forwarded_for):
        token = re.search(r'csrfmiddlewaretoken" value="(\w+)', form.text)[1]
        headers = proxy | {"X-Forwarded-For": forwarded_for, "Cookie": f"csrftoken={form.cookies['csrftoken']}"}
        data = {"username": "ana", "password": "wrong", "csrfmiddlewaretoken": token}
        return product.http.post(sign_in, data, headers=headers, allow_redirects=False).status_code

    assert [guess(f"10.9.9.{made_up}, 10.0.0.1") for made_up in range(6)] == [200] * 5 + [429]
    assert guess("10.0.0.2") == 200
