import base64
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pypdfium2
import pytest
import requests
import zxingcpp

from labelkeep.sandbox import Fault
from tests.support.product import wait_until


@pytest.mark.parametrize("name", ["Ada Quill", "Łucja Żółć", "Мария Иванова", "Nguyễn Thị Hường"])
def test_a_label_is_a_4x6_sample_that_scans_and_names_the_recipient(customer, name):
    bought = customer.buy(recipient={"name": name}).json()
    page = pypdfium2.PdfDocument(base64.b64decode(bought["label_pdf"]))[0]
    dots = page.render(scale=203 / 72, grayscale=True).to_pil().point(lambda level: 255 * (level > 127))
    text = page.get_textpage().get_text_bounded()
    assert page.get_size() == (288, 432)
    assert [code.text for code in zxingcpp.read_barcodes(dots)] == [bought["tracking_number"]]
    assert "SAMPLE" in text
    assert name in text


@pytest.mark.parametrize(("idempotent", "sold"), [(True, 1), (False, 8)])
def test_a_key_sent_eight_times_at_once_is_sold_once_only_if_idempotent(visit, idempotent, sold):
    sandbox = visit(idempotent=idempotent).sandbox
    sandbox.switches.latency_s = 0.3
    with ThreadPoolExecutor(8) as pool:
        numbers = set(pool.map(lambda one: one.buy().json()["tracking_number"], [visit(sandbox) for _ in range(8)]))
    assert len(numbers) == sold
    assert set(sandbox.ledger.numbers_for("A-1")) == numbers
    assert 1 < sandbox.ledger.most_at_once <= 8


def test_a_look_up_tells_never_received_from_in_progress_from_sold(customer, visit, monkeypatch):
    ledger, selling, may_sell = customer.sandbox.ledger, threading.Event(), threading.Event()

    def sell_when_told(*args, sell=ledger.sell, **options):
        selling.set()
        may_sell.wait(30)
        return sell(*args, **options)

    monkeypatch.setattr(ledger, "sell", sell_when_told)
    assert customer.call("GET", "/labels/k1").status_code == 404
    with ThreadPoolExecutor(1) as pool:
        purchase = pool.submit(visit(customer.sandbox).buy)
        assert selling.wait(30)
        assert customer.call("GET", "/labels/k1").status_code == 409
        may_sell.set()
    assert customer.call("GET", "/labels/k1").json() == purchase.result().json()


def test_without_look_up_even_a_sold_key_is_not_found(visit):
    customer = visit(lookup=False)
    assert customer.buy().status_code == 201
    assert customer.call("GET", "/labels/k1").status_code == 404


def test_a_label_url_needs_the_key(visit):
    customer = visit(delivers="url")
    url = customer.buy().json()["label_url"]
    assert customer.get(url).content.startswith(b"%PDF")
    assert customer.get(url, headers={"Authorization": None}).status_code == 401


def test_it_can_give_a_number_alone(visit):
    assert visit(delivers="number").buy().json().keys() == {
        "tracking_number",
        "carrier",
        "service",
        "amount",
        "currency",
    }


def test_a_void_is_recorded_and_can_be_repeated(customer):
    assert customer.call("DELETE", "/labels/k1").status_code == 404
    customer.buy()
    assert [customer.call("DELETE", "/labels/k1").status_code for _ in range(2)] == [200, 200]
    assert [sale.voided for sale in customer.sandbox.ledger.sales] == [True]


def test_rates_rise_with_weight(customer):
    replies = [customer.call("POST", "/rates", json=customer.shipment(weight_g=grams)) for grams in (900, 2100)]
    assert [reply.json()["rates"][0]["amount"] for reply in replies] == ["6.25", "7.95"]


def test_a_package_is_delivered_as_time_passes(customer):
    path = f"/tracking/{customer.buy().json()['tracking_number']}"
    assert customer.call("GET", path).json()["status"] == "pre_transit"
    customer.sandbox.ledger.sales[0].at -= timedelta(minutes=6)
    journey = customer.call("GET", path).json()
    assert (journey["status"], journey["events"][-1]["place"]) == ("delivered", "New York")


def outcome(customer, **options):
    try:
        return customer.buy(**options).status_code
    except requests.Timeout:
        return "silent"
    except requests.ConnectionError:
        return "dropped"


@pytest.mark.parametrize(
    ("fault", "seen", "charged"),
    [
        (Fault.NONE, 201, 1),
        (Fault.UNAVAILABLE, 503, 0),
        (Fault.THROTTLED, 429, 0),
        (Fault.REFUSED, 422, 0),
        (Fault.BAD_KEY, 401, 0),
        (Fault.ERROR, 500, 0),
        (Fault.DROP, "dropped", 0),
        (Fault.LOSE_REPLY, "dropped", 1),
        (Fault.GARBLED, 200, 1),
        (Fault.HANG, "silent", 1),
    ],
)
def test_a_scripted_fault_affects_one_purchase(customer, fault, seen, charged):
    customer.sandbox.script(fault)
    assert customer.call("GET", "/labels/probe").status_code == 404
    assert outcome(customer, timeout=0.2 if fault is Fault.HANG else 10) == seen
    wait_until(lambda: len(customer.sandbox.ledger.sales) >= charged)
    assert len(customer.sandbox.ledger.sales) == charged
    assert outcome(customer, key="k2") == 201


@pytest.mark.parametrize(
    ("switch", "seen", "charged"),
    [("down", 503, 0), ("slow", "silent", 0), ("throttling", 429, 0), ("lose_reply", "dropped", 1), ("refuse", 422, 0)],
)
def test_a_switch_holds_until_it_is_turned_off(customer, switch, seen, charged):
    setattr(customer.sandbox.switches, switch, True)
    assert [outcome(customer, timeout=0.2 if switch == "slow" else 10) for _ in range(2)] == [seen, seen]
    assert len(customer.sandbox.ledger.sales) == charged
    setattr(customer.sandbox.switches, switch, False)
    assert outcome(customer) == 201


def test_a_flaky_carrier_charges_only_for_what_it_answers(customer):
    customer.sandbox.switches.flaky = True
    seen = [outcome(customer, key=f"k{number}") for number in range(50)]
    assert 0 < seen.count(201) == len(customer.sandbox.ledger.sales) < 50


def test_throttling_says_how_long_to_wait_in_whole_seconds(customer):
    customer.sandbox.switches.throttling = True
    customer.sandbox.switches.retry_after_s = 1.5
    assert customer.buy().headers["Retry-After"] == "2"


def test_refusing_does_not_deny_an_earlier_sale(customer):
    bought = customer.buy().json()
    customer.sandbox.switches.refuse = True
    assert customer.buy().json() == bought


@pytest.mark.parametrize("change", [{"weight_g": 0}, {"weight_g": 100_000}, {"weight_g": "1"}, {"recipient": None}])
def test_an_impossible_shipment_is_refused_in_words(customer, change):
    reply = customer.buy(**change)
    assert (reply.status_code, customer.sandbox.ledger.sales) == (422, [])
    assert "weight" in reply.json()["message"]


def test_a_body_that_is_not_json_or_too_large_is_refused(customer):
    assert customer.call("POST", "/labels", data=b"\xff{").status_code == 400
    assert customer.call("POST", "/labels", headers={"Authorization": None}).status_code == 401
    oversized = customer.prepare_request(requests.Request("POST", f"{customer.sandbox.url}/labels"))
    oversized.headers["Content-Length"] = "999999999"
    assert customer.send(oversized, timeout=10).status_code == 413
