"""Services, prices and customs, against a carrier that keeps a ledger."""

import html
import re
from decimal import Decimal

import pytest

from labels.models import Label, Provider, Quote
from packages_app.models import Batch, Order, Package
from tests.packages_app.batches.api_calls import rows_of, send, upload
from tests.packages_app.batches.pages import ABROAD, HEADER, abroad, buy, line, pages_of, paste, run_batch
from tests.packages_app.orders.queue.pages import act, form_of
from tests.packages_app.postage import MUGS
from tests.packages_app.samples import details
from tests.support.stand_ins import easypost

WITH_METHODS = [f"{HEADER},Shipping Method", f"{line(1)},Standard", f"{line(2)},Next day", f"{line(3)},"]


@pytest.fixture
def carrier(make_provider, sender):
    with easypost.Provider() as stand_in:
        stand_in.provider = make_provider("post", stand_in, kind="easypost")
        yield stand_in


def load_prices(operator, preview):
    """As the browser does. Returns the total's words, and the form that Buy then sends."""
    form = form_of(operator.get(preview))
    total = operator.post("/orders/selected/prices/", form)
    return " ".join(re.sub("<[^>]+>", "", total.text).split()), form | form_of(total) | {"everything": ""}


def asked_for():
    return list(Package.objects.filter(status="ready").order_by("reference").values_list("service", "label__price"))


def test_methods_must_be_decided_and_then_hold_for_the_api_too(operator, api, carrier):
    preview = paste(operator, *WITH_METHODS, header="")
    buy(operator, preview)
    assert not Batch.objects.get().packages.exclude(reference="SO-3").exists()
    step, asked = operator.get(preview).context["steps"]["services"], len(carrier.requests)
    more = re.search(r'hx-get="(/orders/services/[^"]+)"', operator.get(step).text)[1]
    assert len(carrier.requests) == asked
    assert "Default service (the cheapest)" in operator.get(step).text
    assert '<option value="UPS Express">' in operator.get(html.unescape(more)).text
    pk = carrier.provider.pk
    assert operator.post(step, {f"method-{pk}-standard": "*", f"method-{pk}-next day": "fastest"}).url == preview
    buy(operator, preview)
    assert asked_for() == [("", 6.25), ("fastest", 31), ("", 6.25)]

    text = "\n".join([WITH_METHODS[0], f"{line(4)},NEXT DAY", f"{line(5)},Standard", f"{line(6)},Overnight"])
    batch = upload(api, "batches", text, service="cheapest").json()
    assert asked_for()[3:] == [("fastest", 31), ("cheapest", 6.25)]
    assert "Overnight" in rows_of(api, batch)[2]["problems"]["service"]
    assert (batch["cost"], len(carrier.ledger.sales)) == ([{"amount": "37.25", "currency": "USD"}], 5)


def test_a_rows_own_service_comes_before_the_batchs(api, carrier):
    rows = [details("A"), details("B") | {"service": "cheapest"}]
    api.post("/api/v1/batches", {"service": "fastest", "packages": rows}, "application/json")
    assert asked_for() == [("fastest", 31), ("cheapest", 6.25)]


def test_methods_hold_nothing_up_where_there_are_no_rates(operator, house):
    buy(operator, paste(operator, *WITH_METHODS, header=""))
    assert asked_for() == [("", None)] * 3


def test_one_providers_services_are_not_carried_over_to_another(operator, carrier, house):
    preview = paste(operator, *WITH_METHODS[:2], header="")
    operator.post("/orders/services/", {f"method-{carrier.provider.pk}-standard": "UPS Express"})
    act(operator, "provider", Order.objects.get(), provider=house.pk)
    buy(operator, preview)
    assert asked_for() == [("", None)]


def test_the_total_comes_after_the_preview_and_says_what_it_rests_on(operator, carrier, clock):
    preview = paste(operator, line(1), line(2))
    operator.get(preview)
    assert not carrier.requests
    assert "All at live rates Expected total 12.50 USD" in load_prices(operator, preview)[0]
    clock.shift(3600)
    carrier.down = True
    words, _form = load_prices(operator, paste(operator, line(3), line(4, weight="2 kg")))
    assert "0 at live rates · 1 at earlier quotes · 1 estimated Approximately 12.50 USD" in words
    Quote.objects.all().delete()
    assert "The total is not known" in load_prices(operator, paste(operator, line(5)))[0]


def test_prices_that_rose_wait_and_are_approved_together_at_the_total_shown(operator, carrier):
    preview = paste(operator, line(1), line(2))
    _words, form = load_prices(operator, preview)
    carrier.offers = [("USPS", "Ground", Decimal("20.00"), 5)]
    page = operator.post("/batches/buy/", form, follow=True)
    batch, approval = page.context["batch"], page.context["approval"]
    assert ([str(total) for total in approval.totals], carrier.ledger.sales) == (["40.00 USD"], [])

    def approve():
        return operator.post(f"/batches/{batch.pk}/approve/", {"count": 2, "shown": approval.token}, follow=True)

    Label.objects.update(price=21)
    assert approve().context["counts"]["needs_attention"] == 2
    Label.objects.update(price=20)
    assert [str(total) for total in approve().context["cost"].bought] == ["40.00 USD"]
    assert ("12.50\N{NO-BREAK SPACE}USD" in approve().text, len(carrier.ledger.sales)) == (True, 2)


def test_results_give_a_cost_only_for_what_was_bought(api, carrier):
    Provider.objects.update(max_price=10)
    batch = send(api, [details("A"), details("B") | {"service": "fastest"}]).json()
    lines = api.get(f"/api/v1/batches/{batch['id']}/results.csv").text.splitlines()
    assert [each.split(",")[5:7] for each in lines[1:]] == [['"6.25"', '"USD"'], ['""', '""']]


def test_customs_are_checked_in_the_preview_and_forms_are_asked_for_until_printed(operator, api, carrier):
    preview = paste(operator, abroad(1), abroad(2, value=""), header=ABROAD, currency="usd")
    assert Order.objects.get(reference="X2").problem_fields == "customs.lines.0.unit_value"
    batch = buy(operator, preview).context["batch"]
    [declared] = Label.objects.get().shipment.customs.lines
    assert (declared.quantity, declared.unit_value, declared.unit_weight_g) == (2, Decimal("12.50"), 300)

    run = operator.post(f"/batches/{batch.pk}/print/", follow=True).context["run"]
    forms = f"/prints/{run.pk}/forms.pdf"
    assert len(pages_of(operator.get(forms))) == len(pages_of(api.get(f"/api/v1/batches/{batch.pk}/forms.pdf"))) == 1
    assert "are not printed yet" in operator.get(batch.get_absolute_url()).text
    assert len(pages_of(operator.post(forms, follow=True))) == 1
    assert "are not printed yet" not in operator.get(batch.get_absolute_url()).text


def test_json_rows_carry_their_customs(api, carrier):
    mug = MUGS | {"quantity": 1}
    row = details("", country="CA", state="ON", city="Toronto", postal_code="M5H 2N2", phone="4165550100")
    customs = [{"currency": "USD", "lines": [mug]}, {"currency": "USD", "lines": [mug | {"quantity": "x"}]}, 7, None]
    batch = send(api, [row | {"reference": f"R{n}", "customs": each} for n, each in enumerate(customs)]).json()
    assert (batch["with_forms"], batch["counts"]["ready"], batch["counts"]["needs_attention"]) == (1, 1, 3)


def test_a_print_with_no_forms_offers_none(operator, api, carrier):
    batch = run_batch(operator, line(1))
    page = operator.post(f"/batches/{batch.pk}/print/", follow=True)
    assert "customs" not in page.text.lower()
    assert operator.get(f"/prints/{page.context['run'].pk}/forms.pdf").status_code == 302
    assert api.get(f"/api/v1/batches/{batch.pk}/forms.pdf").status_code == 409
