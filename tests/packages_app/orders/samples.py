from packages_app.batches import actions
from packages_app.batches.queueing import OrderToBuy, claim
from packages_app.imports import SourceState
from packages_app.models.order_details import OrderDetails
from packages_app.orders.intake.incoming import IncomingOrder
from packages_app.orders.intake.receiving import receive
from tests.packages_app.samples import RECIPIENT


def incoming(reference="SO-1", *, state="to_ship", row=1, source_key="", **values):
    """`values` are an order's details, or parts of its recipient."""
    recipient = RECIPIENT | {
        name: values.pop(name) for name in list(values) if name in (*RECIPIENT, "phone", "street2")
    }
    details = OrderDetails.from_json({"reference": reference, "recipient": recipient, "weight_g": 1500} | values)
    return IncomingOrder(details=details, state=SourceState(state), row=row, source_key=source_key)


def rows(*packages):
    """Packages as the API takes them, numbered from 1."""
    return [IncomingOrder(details=OrderDetails.from_json(each), row=row) for row, each in enumerate(packages, 1)]


def order_for(reference="SO-1", **values):
    [received] = receive([incoming(reference, **values)], "file")
    return received.order


def buy(*orders, **options):
    wanted = [OrderToBuy(order.pk, row) for row, order in enumerate(orders, 1)]
    batch = actions.buy(actions.new_batch("olga"), wanted, **options)
    for order in orders:
        order.refresh_from_db()
    return batch


def queue(batch, *packages):
    """Leave the batch as a request that died after claiming its orders would."""
    batch.keeps_invalid_rows = True
    batch.save()
    received = [each for each in receive(rows(*packages), "api") if each.order]
    claim(batch, [OrderToBuy(each.order.pk, each.incoming.row) for each in received])
