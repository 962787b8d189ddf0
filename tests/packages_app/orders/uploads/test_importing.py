from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from fallback_worker import tasks
from packages_app.models import Layout, Order, Package, Product, Upload
from packages_app.orders.intake import receiving
from packages_app.orders.uploads import importing
from packages_app.packages.actions import cancel_or_void
from tests.packages_app.batches.api_calls import upload
from tests.packages_app.batches.pages import ABROAD, HEADER, abroad, buy, line, paste, run_batch
from tests.packages_app.orders.samples import order_for

pytestmark = pytest.mark.usefixtures("house")


def send(client, *lines, header=HEADER):
    return client.post("/batches/new/", {"pasted": "\n".join(filter(None, [header, *lines]))}).url


def weights():
    return dict(Order.objects.values_list("reference", "weight_g"))


def tallies(client, preview):
    return {each.kind: each.count for each in client.get(preview).context["tallies"] if each.count}


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_a_template_that_is_uploaded_unfilled_is_known_to_be_empty(operator, kind):
    file = SimpleUploadedFile(f"template.{kind}", operator.get(f"/batches/template.{kind}").content)
    assert "no orders under it" in operator.post("/batches/new/", {"file": file}).text


@pytest.mark.parametrize(("pasted", "words"), [(" ", "Choose a file"), (HEADER, "no orders under it")])
def test_what_is_no_list_of_orders_is_refused_and_stays_in_the_form(operator, pasted, words):
    page = operator.post("/batches/new/", {"pasted": pasted}).text
    assert words in page
    assert f"{pasted}</textarea>" in page
    assert not Upload.objects.exists()


def test_a_layouts_first_file_is_shown_before_any_order_is_made_and_the_next_goes_through(operator):
    header = f"{HEADER},Zzz,Yyy"
    columns = send(operator, f"{line(1)},<b>,", header=header)
    page = operator.get(columns.removesuffix("columns/"), follow=True)
    assert [column.header for column in page.context["columns"]["unused"]] == ["Zzz"]
    assert "<div>1 Harbor Lane</div>" in page.text
    assert "<div>&lt;b&gt;</div>" in operator.post(columns, {"column-9": "company", "show": ""}).text
    assert not Order.objects.exists()
    assert not Layout.objects.exists()
    operator.post(columns)
    assert send(operator, f"{line(2)},x,", header=header).endswith(f"{Upload.objects.latest('changed_at').pk}/")
    assert weights() == {"SO-1": 500, "SO-2": 500}


def test_sizes_without_a_unit_are_asked_about_once_and_unknown_statuses_are_named(operator):
    columns = send(operator, f"{line(1)},10x8x4,Skickad", f"{line(2)},,Paid", header=f"{HEADER},Dimensions,Status")
    refused = operator.post(columns)
    assert list(refused.context["page"].form.errors) == ["length_unit"]
    assert "still to ship: Skickad\n" in refused.text
    operator.post(columns, {"length_unit": "in"})
    assert Order.objects.get(reference="SO-1").details.length_mm == 254


def test_a_file_saved_again_with_thousands_separators_adds_no_order(operator):
    def rows(*references):
        return [line(1).replace("SO-1", reference) for reference in references]

    operator.post(send(operator, *rows("100.234", "1234", "12.34")))
    assert sorted(weights()) == ["100.234", "12.34", "1234"]
    send(operator, *rows("100234", '"1,234"', "12.34"))
    assert list(Order.objects.values_list("status", flat=True)) == ["open"] * 3


def test_a_corrected_column_and_a_unit_are_asked_for_and_remembered(operator, api):
    header = HEADER.replace("Address", "Zzz")
    columns = send(operator, line(1, weight="2"), header=header)
    assert "weight_unit" in operator.post(columns, {"column-2": "street1"}).context["page"].form.errors
    assert operator.post(columns, {"column-2": "", "weight_unit": "kg"}).context["page"].missing == ["Street"]
    assert not Order.objects.exists()
    operator.post(columns, {"column-2": "street1", "weight_unit": "kg"})
    send(operator, line(2, weight="3"), header=header)
    assert upload(api, "batches", f"{header}\n{line(3)}", default_country="US").json()["counts"]["ready"] == 1
    assert weights() == {"SO-1": 2000, "SO-2": 3000, "SO-3": 500}


def test_a_question_has_no_preset_answer_and_its_answer_holds_for_the_api(operator, api):
    header, row = (
        HEADER.replace("SKU,Quantity,Weight", "Weight,Zip"),
        "SO-{},Ada Quill,1 Harbor Lane,Portland,ME,04101,1 kg,04102",
    )
    columns = send(operator, row.format(1), header=header)
    asked = operator.post(columns).context["columns"]["asked"]
    assert [(column.number, column.target) for column in asked] == [(5, "?"), (7, "?")]
    operator.post(columns, {"column-5": "postal_code", "column-7": ""})
    assert Order.objects.get().problem_fields == ""
    assert upload(api, "batches", f"{header}\n{row.format(2)}", default_country="US").json()["counts"]["ready"] == 1


def test_values_that_go_abroad_need_their_currency(operator):
    columns = send(operator, abroad(1), header=ABROAD)
    for answer in ("", "zzz"):
        assert "currency" in operator.post(columns, {"currency": answer}).context["page"].form.errors
    operator.post(columns, {"currency": "usd"})
    assert Order.objects.get().details.items[0].currency == "USD"


def test_rows_pasted_without_headers_keep_their_first_order_and_are_not_remembered(operator):
    targets = ["reference", "name", "street1", "city", "state", "postal_code", "", "", "weight"]
    mapping = {f"column-{column}": target for column, target in enumerate(targets)}
    paste(operator, line(1), line(2), header="", first_row="order", **mapping)
    assert weights() == {"SO-1": 500, "SO-2": 500}
    assert not Layout.objects.exists()


def test_the_preview_sums_the_file_up_and_buys_in_its_row_order(operator):
    run_batch(operator, line(1))
    paste(operator, line(2), line(3))
    order_for("ELSEWHERE")
    rows = [line(4), line(3, weight="1 kg"), line(1), line(2), line(5, postcode="9")]
    rows = [f"{row},paid" for row in rows] + [f"{line(6)},unpaid", f"{line(7)},refunded"]
    preview = paste(operator, *rows, header=f"{HEADER},Payment Status")
    assert tallies(operator, preview) == {"new": 3, "changed": 1, "known": 2, "held": 1, "left_out": 1}
    assert "Refunded." in operator.get(f"{preview}rows/", {"show": "left_out"}).text
    batch = buy(operator, preview).context["batch"]
    assert list(batch.packages.order_by("row").values_list("row", "reference")) == [
        (2, "SO-4"),
        (3, "SO-3"),
        (5, "SO-2"),
    ]
    assert list(batch.skipped.values_list("reference", flat=True)) == ["SO-1", "SO-6", "SO-7"]


def test_only_the_chosen_order_ships_again_and_only_once(operator):
    run_batch(operator, line(1), line(2))
    preview = paste(operator, line(1), line(2))
    for _press in range(2):
        operator.post(f"{preview}again/", {"row": 3})
    batch = buy(operator, preview).context["batch"]
    assert [package.reference for package in batch.packages.filter(status="ready")] == ["SO-2"]
    assert "Already registered as package" in operator.get(batch.get_absolute_url(), {"show": "left_out"}).text
    assert tallies(operator, paste(operator, line(1), line(2))) == {"known": 2}


def test_a_voided_order_in_a_file_waits(operator):
    cancel_or_void(run_batch(operator, line(1)).packages.get(), "someone")
    preview = paste(operator, line(1), line(2))
    assert [package.reference for package in buy(operator, preview).context["batch"].packages.all()] == ["SO-2"]


def test_an_import_that_was_cut_off_is_finished_when_its_preview_is_opened(operator, monkeypatch):
    columns, save = send(operator, *map(line, range(3))), importing._save

    def die_on_the_second(upload, rows):
        if rows[0].row > 2:
            raise ConnectionError
        save(upload, rows)

    monkeypatch.setattr(receiving, "ORDERS_PER_CHUNK", 1)
    with monkeypatch.context() as patch:
        patch.setattr(importing, "_save", die_on_the_second)
        with pytest.raises(ConnectionError):
            operator.post(columns)
    assert Order.objects.count() == 1
    assert tallies(operator, columns.removesuffix("columns/")) == {"new": 3}


def test_a_second_press_waits_for_the_first(operator):
    columns = send(operator, line(1))
    Upload.objects.update(busy_until=timezone.now() + timedelta(seconds=30))
    assert "being worked on" in operator.post(columns).text
    assert not Order.objects.exists()


def test_an_upload_expires_and_its_orders_stay(operator, clock, transactional_db):
    preview = paste(operator, line(1))
    clock.shift(3 * 24 * 3600)
    assert "has expired" in operator.get(preview, follow=True).text
    current = paste(operator, line(2))
    tasks.tidy_up()
    assert (Upload.objects.get().get_absolute_url(), Order.objects.count()) == (current, 2)


def test_a_preview_from_before_the_upgrade_opens_with_what_was_typed(operator, house, make_provider, sandbox):
    run_batch(operator, line(1))
    other = make_provider("other", sandbox)
    rows = [line(1), line(2), line(3, sku="CAP", weight=""), line(4, sku="NEW", weight=""), line(5)]
    typed = {"row_weights": {"3": "2", "6": "heavy"}, "sku_weights": {"CAP": "80 g"}, "weight": "1", "ship_again": [2]}
    old = Upload.objects.create_with_file(
        content="\n".join([HEADER, *rows]).encode(),
        reading={"defaults": {"weight_unit": "kg"}},
        carried_over=typed | {"provider": str(other.pk), "service": {str(other.pk): "Express"}},
    )
    assert "“heavy”" in operator.get(old.get_absolute_url()).text
    bought = Package.objects.filter(batch=buy(operator, old.get_absolute_url()).context["batch"])
    assert dict(bought.values_list("reference", "weight_g")) == {"SO-1": 500, "SO-2": 2000, "SO-3": 80, "SO-4": 1000}
    assert set(bought.values_list("label__provider", "service")) == {(other.pk, "Express")}
    assert Product.objects.get().sku == "CAP"


def test_a_file_that_is_stored_in_several_parts_is_read_back_whole(db):
    content = bytes(range(251)) * 10_000
    upload = Upload.objects.create_with_file(content)
    assert (upload.parts.count(), upload.read_file() == content) == (3, True)
