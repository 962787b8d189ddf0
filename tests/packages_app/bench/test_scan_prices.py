from decimal import Decimal

import pytest

from labels.models import Label, Quote
from labels.money import Money
from packages_app.models import Order, Package
from tests.packages_app.bench.test_scan_to_ship import scan, titles
from tests.packages_app.orders.samples import order_for

ASKS, PRINTS = "Approve this price?", "Printing 1 label"
HEAVY_G = 30_000  # 30.90 USD, where the usual 1.5 kg costs 7.10.


@pytest.fixture(autouse=True)
def _gives_rates(provider):
    Quote.objects.create(provider=provider, lane="", rates=[], at="2027-01-01T00:00Z")


def bought():
    return list(Label.objects.exclude(bought_at=None).order_by("pk").values_list("price", flat=True))


def test_a_price_far_above_the_usual_one_waits_for_its_own_command(operator):
    usual, dearer, heavy = order_for("1"), order_for("2", weight_g=9000), order_for("3", weight_g=15_000)
    assert titles(operator, usual.code, dearer.code) == [PRINTS, PRINTS]

    asked = scan(operator, heavy.code).text

    assert "It costs 18.15 USD, and a label usually costs 7.10 USD." in asked
    assert titles(operator, "CMDCONFIRM", heavy.code) == ["2 labels marked as printed", ASKS]
    assert bought() == [Decimal("7.10"), Decimal("13.05")]
    assert titles(operator, "CMDBUY") == [PRINTS]
    assert bought()[-1] == Decimal("18.15")


def test_a_dear_first_label_is_bought_only_at_the_price_that_was_shown(operator, sandbox):
    order = order_for(weight_g=HEAVY_G)
    shown = scan(operator, order.code).context["step"].price_question
    assert shown.totals == [Money(Decimal("30.90"), "USD")]
    sandbox.switches.price_factor = Decimal(2)

    for _press in range(2):
        step = scan(operator, order=order.pk, approve=shown.version).context["step"]
        assert (step.result.title, bought()) == (ASKS, [])

    assert scan(operator, order=order.pk, approve=step.price_question.version).context["result"].title == PRINTS
    assert bought() == [Decimal("61.80")]


@pytest.mark.parametrize(("quote", "title"), [("30.00", PRINTS), ("20.00", ASKS)])
def test_an_order_is_held_to_the_price_that_the_queue_showed(operator, quote, title):
    order = order_for(weight_g=HEAVY_G)
    Order.objects.update(quote=Money(Decimal(quote), "USD"))
    assert titles(operator, order.code) == [title]


@pytest.mark.parametrize(
    "leave", [lambda at: scan(at, "CMDCANCEL"), lambda at: scan(at, "nothing"), lambda at: at.get("/scan/")]
)
def test_the_command_buys_nothing_once_the_price_has_left_the_screen(operator, leave):
    assert titles(operator, order_for(weight_g=HEAVY_G).code) == [ASKS]
    leave(operator)
    scan(operator, "CMDBUY")
    assert (bought(), Package.objects.get().status) == ([], "needs_attention")
