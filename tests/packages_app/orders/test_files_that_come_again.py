import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from packages_app.imports import guess_mapping, read_orders, read_table
from packages_app.models import BoxPreset, Order, Package
from packages_app.orders import actions
from packages_app.orders.intake.incoming import orders_in
from packages_app.orders.intake.receiving import receive
from packages_app.packages.filters import filter_packages
from tests.packages_app.orders.samples import buy, order_for

pytestmark = pytest.mark.usefixtures("sender", "house")

ROW = {
    "Order number": "X-1",
    "Name": "Ada Lane",
    "Address 1": "12 Oak St",
    "City": "Boston",
    "State": "MA",
    "Zip": "02108",
    "Country": "US",
    "Weight (g)": "1000",
}
MUG = {"SKU": "00123", "Item name": "Blue mug", "Quantity": "1"}
WEIGHED_MUGS = MUG | {"Quantity": "3", "Weight (g)": None, "Item weight (g)": "300"}


def csv_of(*rows):
    """Each row gives what differs from ROW. None drops a column."""
    rows = [{header: cell for header, cell in (ROW | row).items() if cell is not None} for row in rows]
    return "\n".join(",".join(cells) for cells in (rows[0], *(row.values() for row in rows)))


def upload(*rows):
    table = read_table(csv_of(*rows).encode())
    orders, _skipped = orders_in(read_orders(table, guess_mapping(table), default_country="US", confirmed=True))
    return next(iter([each.order for each in receive(orders, "file")]))


def warning():
    return Package.objects.get().warning


@pytest.mark.parametrize(
    ("first", "again"),
    [
        (MUG, MUG | {"SKU": None}),
        (MUG | {"SKU": None}, MUG),
        (MUG, MUG | {"SKU": "123", "Zip": "2108"}),
        (MUG | {"Quantity": "3"}, MUG | {"Quantity": None}),
        (WEIGHED_MUGS, WEIGHED_MUGS | {"Quantity": None}),
        ({}, {"Weight (g)": None}),
        ({}, {"Weight (g)": None, "Weight (lb)": "2.2"}),
        ({"Address 2": "Apt 4"}, {}),
        ({}, {"State": None, "Country": None}),
    ],
)
def test_another_layout_of_a_bought_order_gives_no_warning(first, again):
    buy(upload(first))
    upload(again)
    assert (warning(), Order.objects.count()) == ("", 1)


@pytest.mark.parametrize(
    "change", [{"SKU": None, "Item name": "Red mug"}, {"Quantity": "2"}, {"Address 2": ""}, {"Weight (g)": "1400"}]
)
def test_a_real_change_gives_a_warning(change):
    first = MUG | {"Address 2": "Apt 4"}
    buy(upload(first))
    upload(first | change)
    assert warning() == "changed_after_label"


@pytest.mark.parametrize("number", ["X-1", None])
def test_a_file_without_quantities_keeps_them_and_their_weight(number):
    mugs = WEIGHED_MUGS | {"Order number": number}
    upload(mugs)
    order = upload(mugs | {"Quantity": None})
    assert (order.details.items[0].quantity, order.weight_g, order.version, Order.objects.count()) == (3, 900, 1, 1)


def test_a_new_weight_is_shown_until_the_source_takes_it_back(operator):
    buy(upload({}))
    upload({"Weight (g)": "1400"})
    assert "The order now weighs 3 lb 1.4 oz" in operator.get(Package.objects.get().get_absolute_url()).text
    upload({})
    assert warning() == ""


def test_a_new_weight_that_only_the_items_give_is_a_change_too():
    mugs = {"sku": "MUG", "quantity": 3}
    buy(order_for(weight_g=None, items=[mugs | {"weight_g": 300}]))
    order_for(weight_g=None, items=[mugs | {"weight_g": 900}])
    assert warning() == "changed_after_label"


@pytest.mark.parametrize("change", [lambda boxes: boxes.update(weight_g=500), lambda boxes: boxes.delete()])
def test_a_saved_box_that_is_edited_later_changes_no_bought_order(change):
    box = BoxPreset.objects.create(name="Small", length_mm=200, width_mm=150, height_mm=100, weight_g=200)
    order = upload(WEIGHED_MUGS)
    actions.edit([order.pk], {"box_id": box.pk})
    buy(Order.objects.get())
    assert Package.objects.get().weight_g == 1100

    change(BoxPreset.objects.all())
    upload(WEIGHED_MUGS | {"Phone": "617 555 0100"})
    assert warning() == ""
    upload(WEIGHED_MUGS | {"Item weight (g)": "400"})
    assert warning() == "changed_after_label"


def test_a_further_boxs_new_weight_stops_that_box_alone():
    buy(upload({}, {"Weight (g)": "3000"}))
    upload({}, {"Weight (g)": "4000"})
    assert list(Package.objects.order_by("piece").values_list("warning", flat=True)) == ["", "changed_after_label"]


def test_a_weight_that_a_person_gave_outranks_the_sources_new_one():
    order = upload({})
    actions.edit([order.pk], {"weight_g": 1200})
    buy(order)
    upload({"Weight (g)": "1400"})
    assert warning() == ""


def test_a_file_without_a_column_keeps_its_value_unless_the_customer_has_moved():
    upload(MUG | {"Address 2": "Apt 4", "Company": "Lane Ltd"})
    details = upload(MUG | {"SKU": None}).details
    assert (details.recipient.street2, details.recipient.company) == ("Apt 4", "Lane Ltd")
    assert details.items[0].sku == "00123"
    assert upload({"Address 1": "9 Elm St"}).details.recipient.street2 == ""


def test_a_country_that_is_added_to_an_address_in_one_cell_replaces_the_default_and_stays():
    one_cell = dict.fromkeys(["Address 1", "City", "State", "Zip", "Country"])
    cells = [f'"Lindenstrasse 12, 10969 Berlin{country}"' for country in ("", ", Germany", "")]
    orders = [upload(one_cell | {"Address": cell}) for cell in cells]

    assert [order.details.recipient.country for order in orders] == ["US", "Germany", "Germany"]
    assert Order.objects.count() == 1


@pytest.mark.parametrize(
    ("column", "held", "cleared"), [("Financial status", "pending", "paid"), ("Risk level", "high", "low")]
)
def test_only_a_file_that_has_the_column_ends_a_hold(column, held, cleared):
    files = [{column: held}, {}, {column: cleared}]
    assert [upload(row).status for row in files] == ["on_hold", "on_hold", "open"]


def test_the_mornings_file_does_not_let_a_cancelled_orders_package_go(api):
    buy(upload({"Status": "Open"}))
    upload({"Status": "Cancelled"})
    upload({"Status": "Open"})
    assert warning() == "cancelled_after_label"
    assert not filter_packages("to_print").exists()
    package = f"/api/v1/packages/{Package.objects.get().pk}"
    assert [api.get(f"{package}/label.{kind}").status_code for kind in ("pdf", "zpl")] == [409, 409]
    api.post(f"{package}/ship-anyway")
    assert api.get(f"{package}/label.pdf").status_code == 200


def test_a_cancellation_counts_though_the_marketplace_blanked_its_address():
    order = upload({"Status": "Open"})
    upload({"Status": "Cancelled", "Name": "", "Address 1": ""})
    order.refresh_from_db()
    assert (order.status, order.details.recipient.name) == ("cancelled", "Ada Lane")


def test_a_box_that_the_file_no_longer_lists_is_not_bought():
    assert len(upload({}, {"Weight (g)": "3000"}).details.extra_boxes) == 1
    assert len(upload({"Weight (g)": None}).details.extra_boxes) == 1
    assert [each.weight_g for each in buy(upload({"Weight (g)": "4000"})).packages.all()] == [4000]


def test_a_weight_does_not_outlast_the_items_that_it_was_for():
    order = upload(MUG)
    assert upload(MUG | {"Weight (g)": None}).weight_g == 1000
    assert upload(MUG | {"Weight (g)": None, "Quantity": "5"}).weight_g is None
    actions.edit([order.pk], {"weight_g": 5000})
    assert upload(MUG | {"Weight (g)": None, "Quantity": "9"}).problem_fields == "weight_g"


@pytest.mark.parametrize(
    ("first", "second", "is_bought"),
    [
        ({"Item name": "Mug"}, {"Item name": "Lamp"}, False),
        (MUG, MUG | {"SKU": "9"}, True),
        ({}, {"Weight (g)": "70"}, True),
    ],
)
def test_a_customers_second_order_without_a_reference_is_held_and_not_lost(first, second, is_bought):
    order = upload(first | {"Order number": None})
    if is_bought:
        buy(order)
    for _ in range(2):
        assert upload(second | {"Order number": None}).reason == "possible_duplicate"
    assert Order.objects.count() == 2
    assert Order.objects.get(pk=order.pk).source_details == order.source_details


def test_a_cancellation_in_a_phrase_is_read_under_an_unknown_header():
    upload({"Progress": "Open"})
    upload({"Progress": "Canceled by buyer"})
    assert Order.objects.get().status == "cancelled"


def test_a_customer_with_a_company_and_one_address_keeps_their_name():
    recipient = upload({"Name": None, "Customer": "Eva Roth", "Company": "Roth GmbH"}).details.recipient
    assert (recipient.name, recipient.company) == ("Eva Roth", "Roth GmbH")


def test_the_api_reads_a_file_in_the_code_page_of_the_senders_country(api):
    file = SimpleUploadedFile("orders.csv", csv_of({"Name": "Ana Muñoz"}).encode("cp1252"))
    api.post("/api/v1/batches", {"file": file})
    assert Package.objects.get().recipient.name == "Ana Muñoz"
