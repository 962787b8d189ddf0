"""Answering the question whether the labels in a print dialog printed."""

import re

from playwright.sync_api import expect


def questions(client):
    """The fields of each question's form, as the next page would show them."""
    banner = client.get("/bench/printed/", headers={"HX-Request": "true"}).text
    found = re.findall(r'name="asked_of" value="(.*?)".*?name="last" value="(\d+)"', banner, re.DOTALL)
    return [{"asked_of": person, "last": last} for person, last in found]


def answer(client, printed="yes"):
    [question, *_others] = questions(client)
    client.post("/bench/printed/", question | {"printed": printed})


def wait_for_print_buttons(page):
    """Just after a print they ignore a press, as the second half of a double one."""
    expect(page.locator("html.is-printing")).to_have_count(0)


def answer_in_browser(page):
    page.locator("#did-print").click()
    expect(page.locator("#did-print")).to_be_hidden()
