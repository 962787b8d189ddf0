"""The http adapter's settings were columns before `0010_adapter_settings_and_manifests`."""

import pytest
from django.db import connections
from django.db.migrations.executor import MigrationExecutor
from django.db.utils import ConnectionHandler

from labels.providers.http.settings import HttpSettings

BEFORE, AFTER = ("labels", "0009_restore_and_erasure"), ("labels", "0010_adapter_settings_and_manifests")
NEVER_COLUMNS = {"tracking_url_expression", "price_expression", "currency_expression", "honored_options"}
COLUMNS = {name: f"the {name}" for name in HttpSettings.model_fields if name not in NEVER_COLUMNS} | {
    "harmless_503": True,
    "request_expression": "é" * 10_001,  # Longer than the admin allows, but the site file has no limit.
}


@pytest.fixture
def providers_at(django_db_blocker):
    """Migrates a separate database, and returns its providers."""
    database = ConnectionHandler({"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}})["default"]
    database.alias = "scratch"
    connections["scratch"] = database

    def migrate(target):
        state = MigrationExecutor(database).migrate([target])
        return state.apps.get_model("labels", "Provider").objects.using("scratch")

    with django_db_blocker.unblock():
        yield migrate
    del connections["scratch"]


def test_the_columns_move_into_the_json_field_and_back(providers_at):
    old = providers_at(BEFORE)
    old.create(name="custom", kind="http", api_key="secret", **COLUMNS)
    old.create(name="standard", kind="http")

    custom, standard = providers_at(AFTER)
    assert (custom.adapter_settings, custom.api_key, standard.adapter_settings) == (COLUMNS, "secret", {})
    assert HttpSettings.model_validate(custom.adapter_settings).model_dump(exclude=NEVER_COLUMNS) == COLUMNS

    assert providers_at(BEFORE).values(*COLUMNS).get(name="custom") == COLUMNS
