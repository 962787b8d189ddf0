from packages_app.models import Package
from tests.packages_app.shops.steps import order, sync


def test_a_scan_buys_nothing_for_an_order_that_the_shop_has_just_cancelled(
    transactional_db, house, stand_in, connect, operator
):
    connect(stand_in)
    cancelled, wanted = stand_in.place(), stand_in.place()
    sync()
    stand_in.cancel(cancelled)
    results = [operator.post("/scan/", {"code": order(each).code}).context["result"] for each in (cancelled, wanted)]
    assert results[0].title == "Cancelled"
    assert Package.objects.get().order == order(wanted)
