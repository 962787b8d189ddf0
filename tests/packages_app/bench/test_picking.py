import re

import pytest
from PIL import Image

from labels.documents import one_bit_logo
from labels.models import Logo, PrintJob
from packages_app.models import Package, PrintRun, Product
from packages_app.orders import actions
from packages_app.privacy import orders as erasing
from tests.labels.documents.helpers import encoded, pages
from tests.packages_app.orders.queue.pages import form_of
from tests.packages_app.orders.samples import buy, order_for


def holding(reference, **quantities):
    items = [{"sku": sku, "description": sku.title(), "quantity": count} for sku, count in quantities.items()]
    return order_for(reference, items=items)


def pick(client, *orders):
    form = form_of(client.get("/orders/", {"status": "all"})) | {"order": [order.pk for order in orders]}
    return client.post("/picks/", form).url


def codes_on(printed):
    return [code.text for page in printed for code in sorted(page.codes(), key=lambda code: code.position.top_left.y)]


@pytest.fixture
def shelves(house, sender):
    Product.objects.bulk_create(Product(sku=sku, bin=bin) for sku, bin in {"CAP": "A10", "MUG": "a2"}.items())


def test_a_pick_list_adds_up_by_bin_and_has_each_orders_barcode(shelves, operator):
    orders = [holding("1", CAP=1, MUG=2), holding("2", MUG=3, BAG=1), holding("3", MUG=50)]
    url = pick(operator, *orders)
    actions.cancel([orders[2].pk])

    shown = operator.get(url)
    assert [(line.bin, line.sku, line.quantity) for line in shown.context["lines"]] == [
        ("a2", "MUG", 5),
        ("A10", "CAP", 1),
        ("", "BAG", 1),
    ]
    assert "cancelled or erased: 1." in shown.text
    printed = pages(operator.get(f"{url}list.pdf").content)
    assert printed[0].shows("Bin a2 5 Mug MUG Bin A10 1 Cap CAP No bin")
    assert codes_on(printed) == [order.code for order in orders[:2]]


@pytest.mark.parametrize("paper", ["4x6", "a6", "letter"])
def test_a_slip_before_any_label_has_all_that_the_buyer_should_read(house, sender, operator, paper):
    sender.slip_footer = "Returns are free.\nObrigado!"
    sender.save()
    Logo.objects.create(png=one_bit_logo(encoded(Image.linear_gradient("L"))))
    items = [{"sku": "TEE", "description": "Футболка", "options": "Μέγεθος: M"}]
    order = order_for("", items=items, gift_message="Chúc mừng, Zoë", note="Staff only")
    operator.post("/bench/", {"paper": paper})

    pdf = operator.get(f"{pick(operator, order)}slips.pdf").content
    [page] = pages(pdf)
    assert all(map(page.shows, ["Футболка", "Μέγεθος: M", "Chúc mừng, Zoë", "Returns are free. Obrigado!"]))
    assert not page.shows("Staff only")
    assert codes_on([page]) == [order.code]
    assert b"/Image" in pdf
    assert not Package.objects.exists()


def test_a_long_slip_loses_no_item_or_word(house, operator):
    message = " ".join(f"word{n}" for n in range(240))
    order = order_for("1", items=[{"sku": f"SKU{n}X"} for n in range(40)], gift_message=message)
    printed = pages(operator.get(f"{pick(operator, order)}slips.pdf").content)
    text = " ".join(page.text for page in printed)
    assert re.findall(r"SKU(\d+)X", text) == list(map(str, range(40)))
    assert re.findall(r"word\d+", text) == message.split()
    assert codes_on(printed) == [order.code] * len(printed)


def test_orders_in_one_box_share_a_slip_before_and_after_their_label(house, operator):
    first, second = holding("1", MUG=1), order_for("2", items=[{"sku": "CAP"}], gift_message="For Bo")
    url = pick(operator, first, second)
    actions.combine([first.pk, second.pk])
    [before] = pages(operator.get(f"{url}slips.pdf").content)
    [after] = pages(operator.get(f"/batches/{buy(first).pk}/slips.pdf").content)
    for page in (before, after):
        assert all(map(page.shows, ["MUG", "CAP", "For Bo"]))
        assert codes_on([page]) == [first.code]


def test_slips_are_queued_once_and_erased_with_their_order(house, operator, bench, raw_printer):
    raw_printer.off()
    order = holding("1", MUG=1)
    url = pick(operator, order)
    for _click in range(2):
        operator.post(f"{url}slips.pdf", {"token": "one"})
    assert pages(bytes(PrintJob.objects.get().document))[0].shows("Mug")
    erasing.erase([order.pk])
    assert list(PrintJob.objects.values_list("state", "document")) == [("dropped", None)]


@pytest.mark.parametrize(("sort", "expected"), [("row", "12345"), ("sku", "42531"), ("bin", "32541"), ("?", "12345")])
def test_a_batch_and_its_slips_print_in_the_chosen_order(shelves, operator, sort, expected):
    batch = buy(holding("1"), holding("2", CAP=1), holding("3", MUG=1), holding("4", BAG=1), holding("5", CAP=1))
    operator.post(f"/batches/{batch.pk}/print/", {"sort": sort})
    assert "".join(PrintRun.objects.get().labels.values_list("package__reference", flat=True)) == expected
    slips = pages(operator.get(f"/batches/{batch.pk}/slips.pdf", {"sort": sort}).content, dpi=1)
    assert "".join(re.search(r"SLIP\s+(\d)", page.text)[1] for page in slips) == expected.replace("1", "")
    assert operator.post(f"/batches/{batch.pk}/pick/", follow=True).context["units"] == 4
