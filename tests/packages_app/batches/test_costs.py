from labels.models import Label
from labels.money import Money
from packages_app.batches.costs import cost_of
from packages_app.batches.results import COST_COLUMN, table_of
from tests.packages_app.orders.samples import buy, order_for


def test_the_cost_is_what_the_provider_charged_and_counts_unknown_prices(provider, sandbox, sender):
    batch = buy(order_for("SO-1"), order_for("SO-2"))
    first, second = (sale.price for sale in sandbox.ledger.sales)
    assert (cost_of(batch).bought, cost_of(batch).unknown) == ([Money(first + second, "USD")], 0)
    Label.objects.filter(reference="SO-2").update(price=None)
    assert (cost_of(batch).bought, cost_of(batch).unknown) == ([Money(first, "USD")], 1)


def test_a_return_that_is_paid_on_use_has_cost_nothing_yet(provider, sandbox, sender, admin_client):
    batch = buy(order_for())
    Label.objects.update(pay_on_use=True)
    assert (cost_of(batch).bought, cost_of(batch).unknown, table_of(batch)[1][COST_COLUMN]) == ([], 0, "")
    Label.objects.update(test=False)
    assert "Price if used" in admin_client.get(batch.packages.get().get_absolute_url()).text


def test_house_labels_have_no_price_to_miss(house, sender):
    assert cost_of(buy(order_for())).unknown == 0
