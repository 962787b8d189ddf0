from packages_app.models import Order
from packages_app.orders import actions
from packages_app.orders.address_checks import CheckSummary, check_addresses, use_suggestion
from tests.packages_app.orders.samples import order_for


def test_answers_are_kept_until_the_address_changes(operator, post, carrier):
    orders = [order_for("A"), order_for("B", street1="1 Elm St"), order_for("C", postal_code="1")]
    ids = [order.pk for order in orders]
    for _time in range(2):
        assert check_addresses(ids) == CheckSummary(confirmed=1, doubtful=1, invalid=1)
    assert len(carrier.requests) == 2
    assert "90 Church Street" in operator.get(orders[0].get_absolute_url()).text

    assert use_suggestion(ids[0]) == 1
    order = Order.objects.get(pk=ids[0])
    assert order.edits == {"recipient.street1": "90 Church Street"}
    assert (order.current_address_check.changes, order.current_address_check.residential) == ({}, False)

    actions.edit(ids, {"recipient.street2": "Floor 2"})
    assert not any(order.current_address_check for order in Order.objects.all())


def test_a_provider_that_does_not_answer_is_left_alone_and_time_is_limited(sender, post, carrier):
    ids = [order_for(f"SO-{number}", street1=f"{number} Pine St").pk for number in range(1, 21)]
    assert check_addresses(ids, time_limit_s=0) == CheckSummary(left=20)
    assert not carrier.requests

    carrier.down = True
    assert check_addresses(ids) == CheckSummary(left=20)
    assert len(carrier.requests) <= 8


def test_a_provider_without_a_check_says_so(sender, house):
    assert check_addresses([order_for().pk]).message == "The provider offers no check for 1 address."
