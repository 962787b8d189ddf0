import gettext
import re
from collections import Counter

import pytest
from django.test import Client
from django.utils import translation

from labels.documents.localization import format_number
from packages_app.batches import queueing
from packages_app.batches.actions import new_batch
from packages_app.models import ApiToken, Package
from packages_app.packages.autofill.units import size_text, weight_text
from packages_app.packages.registration import register
from packages_app.packages.senders import save_sender
from packages_app.validation import parse_length, parse_weight
from scripts import _catalogs
from tests.packages_app.orders.samples import queue
from tests.packages_app.samples import SENDER, details, shipment_input, typed

PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[.\d]*[sdf%]|\{\w+\}|</?\w+[^>]*>")
PORTUGUESE = {"Accept-Language": "pt-BR,pt;q=0.9,en;q=0.8"}


def forms(text):
    return [text] if isinstance(text, str) else list(text)


def placeholders(text):
    return Counter(PLACEHOLDER.findall(text))


@pytest.fixture(scope="module", params=_catalogs.CATALOGS, ids=lambda path: path.parts[-3])
def path(request):
    return request.param


@pytest.fixture(scope="module")
def catalog(path):
    return _catalogs.read(path)


@pytest.fixture
def sender(transactional_db):
    return save_sender(SENDER)


@pytest.fixture
def operator(django_user_model, sender):
    client = Client(headers=PORTUGUESE)
    client.force_login(django_user_model.objects.create_user("olga"))
    return client


def test_every_language_but_english_has_a_catalog(settings):
    offered = {translation.to_locale(code) for code, _name in settings.LANGUAGES}
    assert {path.parts[-3] for path in _catalogs.CATALOGS} == offered - {"en"}


def test_every_message_in_the_source_is_translated(catalog):
    marked = [message for message in _catalogs.extract() if message.id]
    assert {"Register a package", "SHIP TO", "It does not answer."} <= {message.id for message in marked}
    missing = [each.id for each in marked if not _catalogs.is_translated(catalog.get(each.id, each.context))]
    assert missing == [], "Run scripts/translate, fill these in, and run it again."


def test_translations_keep_their_placeholders_and_markup(catalog):
    differing = [
        translated
        for message in catalog
        if message.id
        for source, translated in zip(forms(message.id), forms(message.string), strict=True)
        if translated and placeholders(source) != placeholders(translated)
    ]
    assert differing == []


def test_the_compiled_catalog_says_what_its_source_says(path, catalog):
    wanted = {}
    for message in catalog:
        if message.id and _catalogs.is_translated(message):
            key = "\x04".join(filter(None, (message.context, forms(message.id)[0])))
            for form, text in enumerate(forms(message.string)):
                wanted[(key, form) if message.pluralizable else key] = text
    with path.with_suffix(".mo").open("rb") as file:
        compiled = gettext.GNUTranslations(file)._catalog
    assert {key: text for key, text in compiled.items() if key} == wanted, "Run scripts/translate."


@pytest.mark.parametrize(
    ("asked", "heading"),
    [("pt-BR", "Registrar um pacote"), ("pt-PT", "Registrar um pacote"), ("en-GB", "Register a package")],
)
def test_pages_follow_the_browser(operator, house, asked, heading):
    assert heading in operator.get("/register/", headers={"Accept-Language": asked}).text


@pytest.mark.parametrize("weight", ["1,5 kg", "1.5 kg", "1.500 g"])
def test_either_decimal_mark_is_read_and_a_comma_is_shown(operator, house, weight):
    page = operator.post("/register/", typed(weight=weight, provider=house.pk), follow=True)
    assert Package.objects.get().weight_g == 1500
    assert "3 lb 4,9 oz" in page.text


def test_measures_that_fill_a_form_have_a_comma_and_read_back():
    with translation.override("pt-br"):
        weight, size = weight_text(1250, "kg"), size_text(125, "cm")
    assert (weight, size) == ("1,25 kg", "12,5")
    assert (parse_weight(weight), parse_length(size, "cm")) == (1250, 125)


def test_a_large_id_is_never_grouped(operator, house):
    package = register(shipment_input("FIRST"), provider=house)
    Package.objects.filter(pk=package.pk).update(id=12345)
    for address in ("/", "/packages/", "/packages/12345/"):
        page = operator.get(address).text
        assert "/packages/12345/" in page
        assert "12.345" not in page


def test_numbers_on_paper_follow_the_site_and_not_the_browser(settings):
    with translation.override("pt-br"):
        assert format_number("1.25") == "1.25"
    settings.LANGUAGE_CODE = "pt-br"
    with translation.override("en"):
        assert format_number("1.25") == "1,25"


def test_the_worker_stores_rows_in_the_language_of_whoever_ran_the_batch(sender, house, transactional_db):
    with translation.override("pt-br"):
        batch = new_batch("olga")
    queue(batch, details("A"), details("B") | {"weight_g": None})
    queueing.store_in_background(batch)
    queueing.store_due()
    assert batch.packages.get(row=2).problems == {"weight_g": "Informe o peso."}


@pytest.mark.parametrize("site", ["en", "pt-br"])
def test_the_api_answers_in_english(sender, house, settings, site):
    settings.LANGUAGE_CODE = site
    api = Client(headers=PORTUGUESE | {"Authorization": f"Bearer {ApiToken.issue('shop')}"})
    reply = api.post("/api/v1/packages", details("A", city=""), content_type="application/json")
    assert "Give the city." in reply.json()["fields"].values()
    assert reply["Content-Language"] == "en"
