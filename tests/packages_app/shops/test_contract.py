from packages_app.models import Order
from packages_app.shops import syncing


def test_an_order_arrives(transactional_db, house, stand_in, connect):
    shop, reference = connect(stand_in), stand_in.place()
    syncing.sync_due()
    assert shop.sync.__class__.objects.get().last_error == ""
    order = Order.objects.get()
    assert (order.reference, order.status, order.weight_g, order.problem_fields) == (reference, "open", 1000, "")
