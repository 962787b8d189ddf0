"""Settings that a plug-in declares, in the site file and in the admin."""

import pytest
from django.contrib.auth.models import Permission
from pydantic import create_model

from labelkeep.cli import site_file
from labels.models import Provider
from labels.providers.settings import AdapterSettings
from tests.labels.admin.test_providers import LIST, page_of, save
from tests.labels.providers.plugins import installed

pytestmark = pytest.mark.django_db

PLUGIN = """
from pydantic import Field

from labels.providers.base import Adapter
from labels.providers.settings import AdapterSettings


class AcmeSettings(AdapterSettings):
    depot: str = Field(default="", max_length=4, title="depot code", description="On your contract.")
    copies: int = Field(default=1, ge=1)
    signed: bool = True
    buy_path: float = 0  # The http adapter has a text setting of this name.


class AcmeAdapter(Adapter):
    title = "Acme Parcels"
    default_url = "https://api.acme.example"
    settings_model = AcmeSettings
"""
ACME = {"name": "acme", "kind": "acme"}


@pytest.fixture(autouse=True)
def plugin(tmp_path):
    with installed(tmp_path, PLUGIN):
        yield


def configure(table):
    site_file.apply({"providers": [table]})
    return Provider.objects.get()


def test_the_site_file_stores_them_and_one_left_out_returns_to_its_default():
    provider = configure(ACME | {"depot": "N1", "signed": False, "buy_path": 2, "void_path": "/{id}"})
    assert provider.adapter_settings == {"depot": "N1", "signed": False, "buy_path": 2}

    provider = configure(ACME | {"depot": "N2"})
    settings = provider.adapter.settings_for(provider)
    assert (settings.depot, settings.copies, settings.signed) == ("N2", 1, True)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"depots": "N1"}, "did you mean 'depot'"),
        ({"copies": "2"}, "copies must be a whole number"),
        ({"copies": 0}, "copies: Input should be greater than or equal to 1"),
        ({"depot": "NORTH"}, r"depot: Ensure this value has at most 4 characters \(it has 5\)"),
        ({"copies": 0, "mirrors": ["x"]}, "copies: .* mirrors: "),
        ({"buy_path": "/labels"}, "buy_path must be a number"),
    ],
)
def test_the_site_file_names_a_bad_one(mistake, message):
    with pytest.raises(site_file.InvalidSiteFile, match=message):
        configure(ACME | mistake)


def test_the_admin_shows_validates_and_saves_them(admin_client):
    provider = configure(ACME | {"depot": "N1"})
    page = admin_client.get(page_of(provider)).text
    assert all(text in page for text in ("Depot code", "On your contract.", 'value="N1"'))

    assert list(save(admin_client, page_of(provider), copies=0).context["adminform"].form.errors) == ["copies"]
    save(admin_client, page_of(provider), copies="", signed=False, **{"acme-buy_path": 1.5})
    assert Provider.objects.get().adapter_settings == {"depot": "N1", "signed": False, "buy_path": 1.5}


def test_changing_the_kind_drops_the_settings_of_the_old_kind(admin_client):
    provider = configure(ACME | {"depot": "N1", "buy_path": 2})
    changes = {"kind": "http", "url": "http://depot"}

    refused = save(admin_client, page_of(provider), **changes, **{"http-buy_path": "parcels"})
    assert list(refused.context["adminform"].form.errors) == ["http-buy_path"]
    save(admin_client, page_of(provider), **changes, **{"http-buy_path": "/parcels"})
    assert Provider.objects.get().adapter_settings == {"buy_path": "/parcels"}


def test_a_user_who_may_only_view_sees_them_as_text(client, django_user_model):
    user = django_user_model.objects.create_user("viewer", is_staff=True)
    user.user_permissions.add(Permission.objects.get(codename="view_provider"))
    client.force_login(user)

    page = client.get(page_of(configure(ACME | {"depot": "<b>"}))).text

    assert all(text in page for text in ("Depot code", "On your contract.", '<div class="readonly">&lt;b&gt;</div>'))
    assert "Path to buy" not in page


def test_the_add_page_has_a_section_for_each_kind_with_settings(admin_client):
    headings = [heading for heading, _ in admin_client.get(f"{LIST}add/").context["adminform"].fieldsets]
    assert headings[3:6] == ["When a reply is lost", "Acme Parcels", "EasyPost"]
    assert "A system with its own protocol" in headings
    assert headings.index("Melhor Envio") < headings.index("Spending")


@pytest.mark.parametrize(
    ("field", "message"),
    [
        ({"url": (str, "")}, "already has"),
        ({"depots": (list, [])}, "must be a str"),
        ({"depot": (str, ...)}, "default"),
    ],
)
def test_a_setting_that_cannot_work_is_rejected_when_it_is_declared(field, message):
    with pytest.raises(TypeError, match=message):
        create_model("Settings", __base__=AdapterSettings, **field)
