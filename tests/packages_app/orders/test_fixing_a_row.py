import pytest

from packages_app.batches import actions
from packages_app.batches.queueing import OrderToBuy
from packages_app.models import Package
from packages_app.packages.forms.prefilled import fix_form
from tests.packages_app.orders.samples import order_for

LONDON = {"city": "London", "postal_code": "SW1A 1AA", "country": "GB"}
MUGS = {"description": "Mug", "quantity": 2, "value": "4.10", "currency": "USD", "hs_code": "691200"}


@pytest.mark.parametrize("provider_fixture", ["house", "post"])
@pytest.mark.usefixtures("transactional_db")
def test_giving_the_missing_weight_keeps_the_customs_lines(request, operator, provider_fixture):
    request.getfixturevalue(provider_fixture)
    order = order_for(**LONDON, phone="416 555 0100", items=[MUGS], weight_g=None)
    batch = actions.new_batch("olga")
    batch.keeps_invalid_rows = True
    actions.buy(batch, [OrderToBuy(order.pk, 1)])
    package = Package.objects.get()
    typed = {name: value for name, value in fix_form(package, {}).data.items() if value is not None}

    for _click in range(2):
        assert operator.post(f"{package.get_absolute_url()}fix/", typed | {"weight": "900 g"}).status_code == 302
    [line] = Package.objects.get().label.shipment.customs.lines
    assert (line.description, line.unit_weight_g) == ("Mug", 450)
