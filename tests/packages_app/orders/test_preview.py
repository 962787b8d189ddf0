import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from fallback_worker import tasks
from packages_app.batches import staging
from packages_app.models import Batch, Package, Upload
from packages_app.packages.actions import cancel_or_void
from tests.packages_app.batches.pages import HEADER, buy, line, paste, run_batch

pytestmark = pytest.mark.usefixtures("house")


def weights():
    return dict(Package.objects.values_list("reference", "weight_g"))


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


def test_problems_come_first_and_a_page_is_bounded(operator):
    reply = operator.get(paste(operator, *map(line, range(200)), line("<b>", postcode="9")))
    assert [entry.checked.row.number for entry in reply.context["page"]] == [202, *range(2, 51)]
    assert "SO-<b>" not in reply.text


def test_a_weight_typed_just_before_buy_is_kept_and_shown_before_anything_is_bought(operator):
    preview = paste(operator, line(1), line(2, weight=""))
    assert "Nothing was bought yet" in buy(operator, preview, **{"weight-3": "2 kg"}).text
    assert not Package.objects.exists()
    buy(operator, preview)
    assert weights() == {"SO-1": 500, "SO-2": 2000}


def test_turning_the_page_keeps_what_was_typed_even_if_it_is_wrong(operator):
    preview = paste(operator, *map(line, range(60)))
    assert operator.post(preview, {"weight-2": "heavy", "go": "page=2"})["Location"] == f"{preview}?page=2"
    operator.post(preview, {"weight-61": "1 kg"})
    reply = operator.get(preview)
    assert 'value="heavy"' in reply.text
    assert (reply.context["to_buy"], reply.context["to_fix"]) == (59, 1)


def test_a_row_shown_as_left_out_is_not_bought_because_its_twin_was_voided_meanwhile(operator):
    run_batch(operator, line(1))
    preview = paste(operator, line(1), line(2))
    shown = operator.get(preview).context["shown"]
    cancel_or_void(Package.objects.get(), "someone")
    operator.post(f"{preview}buy/", {"buy": shown})
    assert Package.objects.count() == 1


def test_a_second_click_on_buy_leads_to_the_same_batch(operator):
    preview = paste(operator, line(1))
    sent = {"buy": operator.get(preview).context["shown"]}
    assert {operator.post(f"{preview}buy/", sent)["Location"] for _ in range(2)} == {
        Batch.objects.get().get_absolute_url()
    }
    assert not Upload.objects.exists()


def test_only_a_ticked_duplicate_ships_again(operator):
    run_batch(operator, line(1), line(2))
    preview = paste(operator, line(1), line(2))
    assert 'name="buy"' not in operator.get(preview).text
    operator.post(preview, {"repeat": [2, 3], "again": [2, 3]})
    operator.post(preview, {"repeat": [2, 3], "again": [3]})
    batch = buy(operator, preview).context["batch"]
    assert [package.reference for package in batch.packages.all()] == ["SO-2"]
    assert "Already registered as package" in operator.get(batch.get_absolute_url(), {"show": "left_out"}).text


def test_weights_are_remembered_by_sku_and_the_default_fills_only_gaps(operator):
    first = paste(operator, line(1, weight=""), line(2, sku="CAP", weight=""))
    operator.post(first, {"sku-MUG": "300 g", "weight-3": "80 g"})
    buy(operator, first)
    rows = [line(3, quantity=2, weight=""), line(3, sku="CAP", weight=""), line(4, sku="NEW", weight="")]
    second = paste(operator, *rows, line(5), line(6, weight="much"))
    operator.post(second, {"weight": "1 kg"})
    buy(operator, second)
    assert weights() == {"SO-1": 300, "SO-2": 80, "SO-3": 680, "SO-4": 1000, "SO-5": 500, "SO-6": None}


def test_a_default_weight_that_cannot_be_read_stops_the_purchase(operator):
    preview = paste(operator, line(1), line(2, weight=""))
    reply = buy(operator, preview, weight="500")
    assert "weight" in reply.context["form"].errors
    assert not Package.objects.exists()


def test_a_corrected_column_and_a_unit_are_remembered_for_that_layout(operator):
    header = HEADER.replace("Name", "Zzz")
    preview = paste(operator, line(1, weight="2"), header=header)
    operator.post(operator.get(preview)["Location"], {"column-1": "name"})
    operator.post(preview, {"weight_unit": "kg"})
    buy(operator, preview)
    buy(operator, paste(operator, line(2, weight="3"), header=header))
    assert weights() == {"SO-1": 2000, "SO-2": 3000}
    assert Package.objects.get(reference="SO-2").recipient.name == "Ada Number2"


def test_rows_pasted_without_headers_keep_their_first_order(operator):
    preview = paste(operator, line(1), line(2), header="")
    targets = ["reference", "name", "street1", "city", "state", "postal_code", "", "", "weight"]
    mapping = {f"column-{column}": target for column, target in enumerate(targets)}
    operator.post(f"{preview}columns/", mapping | {"first_row": "order"})
    buy(operator, preview)
    assert weights() == {"SO-1": 500, "SO-2": 500}


def test_an_upload_expires(operator, clock, transactional_db):
    preview = paste(operator, line(1))
    clock.shift(3 * 24 * 3600)
    assert "has expired" in operator.get(preview, follow=True).text
    current = paste(operator, line(2))
    tasks.tidy_up()
    assert Upload.objects.get().get_absolute_url() == current


def test_a_twin_that_is_voided_while_the_batch_is_stored_frees_no_row(operator, monkeypatch):
    first, second = run_batch(operator, line(1), line(2)).packages.order_by("row")
    store_next_chunk = staging.store_next_chunk

    def void_then_store(batch):
        for twin in Package.objects.filter(pk__in=[first.pk, second.pk], status="ready"):
            cancel_or_void(twin, "someone")
        return store_next_chunk(batch)

    monkeypatch.setattr(staging, "store_next_chunk", void_then_store)
    batch = run_batch(operator, line(1), line(2).replace("Ada", "Bo"), line(3))
    assert dict(batch.packages.values_list("reference", "status")) == {"SO-2": "needs_attention", "SO-3": "ready"}
    assert list(batch.skipped.values_list("reference", "earlier")) == [("SO-1", first.pk)]


def test_a_corrected_file_without_references_buys_only_the_corrected_row(operator, clock):
    def upload(*lines):
        return paste(operator, *(each.partition(",")[2] for each in lines), header=HEADER.partition(",")[2])

    buy(operator, upload(line(1), line(2, postcode="9")))
    batch = buy(operator, upload(line(1), line(2))).context["batch"]
    assert [package.recipient.name for package in batch.packages.all()] == ["Ada Number2"]
    clock.shift(3 * 24 * 3600)
    assert operator.get(upload(line(1), line(3))).context["to_buy"] == 2


def test_nothing_is_said_to_be_on_its_way_while_the_account_is_refused(operator, make_provider, sandbox):
    provider = make_provider("locked", sandbox, api_key="wrong")
    preview = paste(operator, line(1))
    operator.post(preview, {"provider": provider.pk})
    for page in (buy(operator, preview), operator.get(Package.objects.get().get_absolute_url())):
        assert "waiting for an admin" in page.text
        assert "on its way" not in page.text
        assert "on their way" not in page.text


def test_the_first_file_of_a_layout_names_the_filled_columns_that_are_not_used(operator):
    header = f"{HEADER},Gate code,Empty"
    preview = paste(operator, f"{line(1)},1234,", header=header)
    assert "Columns not used: Gate code\n" in operator.get(preview).text
    buy(operator, preview)
    assert "Columns not used" not in operator.get(paste(operator, f"{line(2)},1234,", header=header)).text
