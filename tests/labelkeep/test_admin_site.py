"""The admin as a whole: every page has a place in the index, and none shows English to a Portuguese reader."""

import ast
import re
from html.parser import HTMLParser

import pytest
from django.apps import apps
from django.contrib import admin
from django.db import models
from django.db.migrations.state import ProjectState
from django.urls import NoReverseMatch, reverse
from django.utils import timezone

from fallback_worker.models import Alert, AlertDelivery, Channel, Endpoint, WebhookDelivery
from fallback_worker.monitoring.alerts import evaluation
from labelkeep import admin_index
from labelkeep.backup.models import Restore
from labelkeep.db.autodetector import SchemaAutodetector
from labels.models import Attempt, Event, Printer, Void
from packages_app.batches.actions import new_batch
from packages_app.models import ApiToken, Bench
from packages_app.models.titles import PASTED_ROWS
from packages_app.packages.registration import register
from packages_app.packages.senders import save_sender
from scripts import _catalogs
from tests.packages_app.samples import SENDER, shipment_input
from tests.support.labels import new_label, paused_provider

PORTUGUESE = {"Accept-Language": "pt-BR"}
# Names, and words that are the same in both languages.
SAME_IN_BOTH = """labelkeep api url http id status zpl pdf tls starttls easypost shippo shipengine shipstation karrio
melhor envio slack mattermost microsoft teams discord google chat mail logo webhook webhooks english brasil
shopify woocommerce utc"""
SHOWS_TEXT = {"message_user", "add_error", "ValidationError", "badge", "SiteProblem", "success", "error", "warning"}


class Texts(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.found, self.tag, self.select = set(), "", ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tag, attrs = tag, dict(attrs)
        if tag == "select":
            self.select = attrs.get("name", "")
        if "/admin/img/" in attrs.get("src", ""):  # Django's own icons.
            return
        names = ["title", "alt", "aria-label", "placeholder", *(["value"] if attrs.get("type") == "submit" else [])]
        self.found |= {attrs[name] for name in names if attrs.get(name)}

    def handle_data(self, data):
        is_country = self.tag == "option" and "country" in self.select
        if self.tag not in ("script", "pre") and not is_country:
            self.found.add(" ".join(data.split()))


def words(text):
    return set(re.findall(r"\b[a-z]{3,}\b", text.lower()))


@pytest.fixture
def stored_words(house):
    """Fills the admin's tables, and gives the words that are data."""
    save_sender(SENDER)
    package = register(shipment_input("A-1"), provider=house)
    carrier = paused_provider("zzz")
    label, now = new_label(carrier, "A-2"), timezone.now()
    call = {"label": label, "provider": carrier, "account": carrier.account}
    Attempt.objects.create(**call, call="buy", traits={}, key=label.key, started_at=now, deadline=now)
    Void.objects.create(**call, tracking_number="1")
    Event.objects.create(label=label, kind="decided", actor="zzz", note="It was not bought.")
    Bench.objects.create(name="zzz", printer=Printer.objects.create(name="zzz", address="127.0.0.1"))
    Restore.objects.create(missing_since=now, restored_at=now)
    ApiToken.issue("zzz")
    channel = Channel.objects.create(name="zzz")
    alert = Alert.objects.create(title="zzz", since=now, noticed_at=now, raised_at=now)
    AlertDelivery.objects.create(alert=alert, channel=channel, kind="start", due_at=now)
    endpoint = Endpoint.objects.create(name="zzz", url="http://127.0.0.1:9")
    WebhookDelivery.objects.create(endpoint=endpoint, payload={"type": "zzz", "data": {"id": 1}}, due_at=now)
    data = [
        SENDER,
        label.frozen_shipment,
        package.label.frozen_shipment,
        package.recipient_fields,
        "zzz own admin",
        f"{now:%b}",
    ]
    return words(repr(data))


def admin_pages():
    yield from (reverse("admin:index"), reverse("admin:backup_restore_match"), reverse("status:overview"))
    for model in admin.site._registry:
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        rows = [[pk] for pk in model.objects.order_by("-pk").values_list("pk", flat=True)[:1]]
        for view, args in [("changelist", []), ("add", []), *(("change", row) for row in rows)]:
            try:
                yield reverse(f"{name}_{view}", args=args)
            except NoReverseMatch:
                continue


def test_every_page_is_listed_once_under_settings_or_inspect(admin_client):
    listed = [key for group in admin_index.SETTINGS + admin_index.INSPECT for key in group.descriptions]
    assert sorted(listed) == sorted(model._meta.label_lower for model in admin.site._registry)
    assert admin_client.get("/admin/").text.count('class="settings-entry"') == len(listed)


def test_no_page_shows_the_same_words_in_both_languages(admin_client, stored_words):
    allowed, untranslated = stored_words | words(SAME_IN_BOTH), {}
    for url in admin_pages():
        english, portuguese = (admin_client.get(url, headers=headers, follow=True) for headers in ({}, PORTUGUESE))
        if english.status_code == 403:  # A read-only table has no page to add a row.
            continue
        assert portuguese.status_code == 200, url
        for text in Texts(english.text).found & Texts(portuguese.text).found:
            if " " in text or not re.search(r"[\d_/]", text):  # Otherwise it is a key or a URL.
                untranslated |= {text: url} if words(text) - allowed else {}
    assert untranslated == {}


def test_no_admin_message_is_left_unmarked():
    paths = [path for folder in _catalogs.SOURCES for path in (_catalogs.ROOT / folder).rglob("*.py")]
    unmarked = [
        f"{path.name}: {part.value}"
        for path in paths
        if re.search(
            r"admin|access/(people|activity)|(monitoring|backup)/problems", str(path.relative_to(_catalogs.ROOT))
        )
        for call in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(call, ast.Call) and ast.unparse(call.func).rpartition(".")[2] in SHOWS_TEXT
        for argument in call.args
        for part in (argument.values if isinstance(argument, ast.JoinedStr) else [argument])
        if isinstance(part, ast.Constant) and re.search(r"^[A-Z][a-z]|[a-z] [a-z]", str(part.value or ""))
    ]
    assert unmarked == []


def test_an_alert_is_shown_in_the_readers_language(admin_client, db, clock):
    new_label(paused_provider("Acme"))
    evaluation.evaluate()
    clock.shift(61)
    evaluation.evaluate()
    url = reverse("admin:fallback_worker_alert_changelist")
    assert "Acme is paused with labels waiting" in admin_client.get(url).text
    assert "Acme está pausado com etiquetas à espera" in admin_client.get(url, headers=PORTUGUESE).text


@pytest.mark.parametrize(("stored", "shown"), [(PASTED_ROWS, "Linhas coladas"), ("Recipient", "Recipient")])
def test_only_labelkeeps_own_titles_are_translated(admin_client, house, stored, shown):
    save_sender(SENDER)
    batch = new_batch("olga", title=stored)
    batch.save()
    assert f"· {shown}" in admin_client.get(batch.get_absolute_url(), headers=PORTUGUESE).text


@pytest.mark.parametrize(("length", "needs_migration"), [(60, False), (61, True)])
def test_wording_needs_no_migration(length, needs_migration):
    before, after = ProjectState.from_apps(apps), ProjectState.from_apps(apps)
    printer = after.models["labels", "printer"]
    printer.options["verbose_name"] = "press"
    printer.fields["name"] = models.CharField("title", max_length=length, unique=True, help_text="Reworded.")
    assert bool(SchemaAutodetector(before, after)._detect_changes()) == needs_migration


@pytest.mark.parametrize(
    ("url", "current"), [("/", "Today"), ("/packages/unused/", "Packages"), ("/admin/labels/label/", "Settings")]
)
def test_the_header_marks_the_place(admin_client, url, current):
    header = admin_client.get(url).text.partition("</header>")[0]
    assert set(re.findall(r'aria-current="page"\s*>(\w+)', header)) == {current}
