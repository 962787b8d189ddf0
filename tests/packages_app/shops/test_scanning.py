from packages_app.models import Package, TrackingNotice
from tests.packages_app.shops.steps import order, sync
from tests.support.print_dialog import answer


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


def test_the_buyer_is_not_told_of_a_label_whose_print_dialog_was_cancelled(
    transactional_db, house, woo, connect, operator
):
    connect(woo)
    placed = woo.place()
    sync()
    for printed, notices in (("no", 0), ("yes", 1)):
        operator.post("/scan/", {"code": order(placed).code}, headers={"X-Print-Frame": "1"})
        assert not TrackingNotice.objects.exists()
        answer(operator, printed)
        assert TrackingNotice.objects.count() == notices
