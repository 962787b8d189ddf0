import pytest

from packages_app.models import Layout, Order, Package, Upload
from packages_app.models.package import PackageWarning
from packages_app.orders import actions
from tests.packages_app.batches.pages import HEADER, buy, line, paste, run_batch
from tests.packages_app.orders import samples

pytestmark = pytest.mark.usefixtures("house")


def order(number):
    return Order.objects.get(reference=f"SO-{number}")


def references():
    return sorted(Order.objects.values_list("reference", flat=True))


def test_discard_removes_only_what_the_upload_made_and_nobody_bought(operator):
    paste(operator, line(1))
    preview = paste(operator, line(1), line(2), line(3))
    samples.buy(order(2))
    assert "1 order was removed" in operator.post(f"{preview}discard/", follow=True).text
    assert (references(), Upload.objects.count(), Layout.objects.count()) == (["SO-1", "SO-2"], 1, 1)


def test_an_order_that_a_later_upload_lists_goes_with_that_one(operator):
    first, second = paste(operator, line(1), line(2)), paste(operator, line(2))
    operator.post(f"{first}discard/")
    assert (references(), Layout.objects.count()) == (["SO-2"], 0)
    operator.post(f"{second}discard/")
    assert references() == []


def test_discard_takes_its_order_out_of_anothers_box(operator):
    paste(operator, line(1))
    preview = paste(operator, line(1).replace("SO-1", "SO-2"))
    actions.combine([order(1).pk, order(2).pk])
    operator.post(f"{preview}discard/")
    assert (references(), order(1).weight_g) == (["SO-1"], 500)


def test_a_misread_file_leaves_no_false_change_on_known_orders(operator):
    run_batch(operator, line(1))
    paste(operator, line(2), line(3))
    actions.hold([order(3).pk], "Call first")
    rows = [f"{line(1)},Zed,paid", f"{line(2)},Zed,paid", f"{line(3)},Zed,refunded"]
    preview = paste(
        operator, *rows, header=f"{HEADER},Zzz,Yyy", **{"column-9": "street2", "column-10": "payment_status"}
    )
    assert (Package.objects.get().warning, order(3).status) == (PackageWarning.CHANGED, "cancelled")
    actions.edit([order(2).pk], {"weight_g": 900})
    operator.post(f"{preview}columns/", {"column-9": "", "column-10": ""})
    assert Package.objects.get().warning == ""
    assert (order(2).details.recipient.street2, order(2).weight_g) == ("", 900)
    assert (order(3).status, order(3).reason_note) == ("on_hold", "Call first")


def test_discard_leaves_a_change_that_a_newer_file_has_replaced(operator):
    paste(operator, line(1))
    second = paste(operator, line(1, weight="1 kg"))
    paste(operator, line(1, weight="2 kg"))
    operator.post(f"{second}discard/")
    assert order(1).weight_g == 2000


def test_correcting_the_columns_keeps_what_people_did_and_buys_nothing_twice(operator):
    rows = [f"{line(number)},X-{number}" for number in range(1, 5)]
    preview = paste(operator, *rows, header=f"{HEADER},Zzz")
    samples.buy(order(1))
    actions.edit([order(2).pk], {"weight_g": 900})
    actions.hold([order(3).pk])
    actions.cancel([order(4).pk])
    operator.post(f"{preview}columns/", {"column-0": "", "column-9": "reference"})
    buy(operator, preview)
    buy(operator, paste(operator, *rows, header=f"{HEADER},Zzz"))
    assert dict(Package.objects.values_list("reference", "weight_g")) == {"SO-1": 500, "X-2": 900}
    assert Order.objects.count() == 4
