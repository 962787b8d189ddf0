import pytest
from django.utils import translation

from labelkeep.cli import site_file
from labels.documents.localization import gettext
from labels.models import SiteSettings
from labels.units import format_size, format_weight
from packages_app.models import Sender
from packages_app.packages.autofill.units import size_text, weight_text
from packages_app.validation import parse_length, parse_weight


@pytest.mark.parametrize(
    ("units", "weights", "size"),
    [
        ("us", ["0.04 oz", "14.1 oz", "1 lb", "12 lb"], "12 × 7.87 × 4 in"),
        ("metric", ["1 g", "400 g", "454 g", "5.444 kg"], "30.5 × 20 × 10.2 cm"),
    ],
)
def test_weights_and_sizes_follow_the_site(db, units, weights, size):
    site_file.apply({"site": {"units": units}})
    assert [format_weight(grams) for grams in (1, 400, 454, 5444)] == weights
    assert format_size([305, 200, 102]) == size


@pytest.mark.parametrize("language", ["en", "pt-br"])
def test_a_forms_text_stays_in_its_units_and_reads_back_exactly(language):
    with translation.override(language):
        for amount in (*range(1, 1200), 5444, 9999):
            assert (text := weight_text(amount, "lb")).endswith(("lb", "oz"))
            assert parse_weight(text) == parse_weight(weight_text(amount, "kg")) == amount
            assert parse_length(size_text(amount, "in"), "in") == amount


def test_only_the_first_senders_country_sets_the_units(db):
    Sender.objects.create(title="Reno", address_fields={"country": "US"})
    Sender.objects.create(title="Recife", address_fields={"country": "BR"}, is_default=True)
    with pytest.raises(ValueError, match="more than 4409 lb"):
        parse_weight("9000 lb")


def test_an_admin_changes_the_papers_language(admin_client):
    SiteSettings().save()
    admin_client.post("/admin/labels/sitesettings/1/change/", {"units": "us", "papers_language": "pt-br"})
    assert (gettext("WEIGHT"), format_weight(454)) == ("PESO", "1 lb")


def test_another_processes_change_is_picked_up(db, monkeypatch):
    SiteSettings().save()
    SiteSettings.objects.update(units="us")
    monkeypatch.setattr(SiteSettings, "MAX_AGE_S", -1)
    assert format_weight(454) == "1 lb"


def test_the_site_file_refuses_unknown_units(db):
    with pytest.raises(site_file.InvalidSiteFile, match=r"\[site\], units"):
        site_file.apply({"site": {"units": "stones"}})
