"""Marking the orders that a change of settings may affect, in the transaction that makes the change.

Providers, senders and boxes are marked before their row is written. That takes the locks in their usual order, and
finds the orders of a row that is about to be deleted.
"""

from collections.abc import Collection
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.db.models.functions import Length
from django.db.models.lookups import GreaterThanOrEqual
from django.db.models.signals import post_delete, post_save, pre_delete, pre_save

from labels.models import Estimate, Provider
from packages_app.models import BoxPreset, MethodService, Order, Product, Rule, Sender
from packages_app.models.order import MAX_SEARCH_TEXT_LENGTH
from packages_app.orders.updating import refresh_later
from packages_app.packages.locking import lock_references
from packages_app.validation.text import folded

MAX_SKUS_SEARCHED = 20
EVERY_ORDER = Q()
CHOOSES_THE_DEFAULT = {"is_default", "archived"}
AFFECTS_NO_ORDER = {"paused", "name", "title"}


def connect() -> None:
    for signal in (post_save, post_delete):
        signal.connect(_on_rule_changed, Rule)
        signal.connect(_on_product_changed, Product)
        signal.connect(_on_services_changed, MethodService)
        signal.connect(_on_services_changed, Estimate)
    for model in (Provider, Sender, BoxPreset):
        pre_save.connect(_before_saving, model)
        pre_delete.connect(_before_deleting, model)


@transaction.atomic
def refresh_where(condition: Q) -> None:
    lock_references(exclusive=True)  # So that a refresh under way, which read the old settings, cannot clear the mark.
    refresh_later(Order.objects.filter(condition))


def refresh_for_skus(skus: Collection[str]) -> None:
    if len(skus) > MAX_SKUS_SEARCHED:
        refresh_where(EVERY_ORDER)
    elif skus:
        condition = Q(GreaterThanOrEqual(Length("search_text"), MAX_SEARCH_TEXT_LENGTH))  # Its SKUs were cut off.
        for sku in skus:
            condition |= Q(search_text__contains=folded(sku))
        refresh_where(condition)


def _on_rule_changed(raw: bool = False, **signal: Any) -> None:
    if not raw:
        refresh_where(EVERY_ORDER)


def _on_product_changed(instance: Product, raw: bool = False, **signal: Any) -> None:
    if not raw:
        refresh_for_skus([instance.sku])


def _on_services_changed(instance: MethodService | Estimate, raw: bool = False, **signal: Any) -> None:
    if not raw:
        refresh_where(Q(provider=instance.provider_id))


def _before_saving(instance: Provider | Sender | BoxPreset, raw: bool, **signal: Any) -> None:
    if raw:
        return
    stored = type(instance).objects.filter(pk=instance.pk).first()
    if stored is None:
        if getattr(instance, "is_default", False):
            refresh_where(EVERY_ORDER)
        return
    names = (field.attname for field in instance._meta.concrete_fields)
    changed = {name for name in names if getattr(instance, name) != getattr(stored, name)}
    if changed & CHOOSES_THE_DEFAULT:
        refresh_where(EVERY_ORDER)
    elif changed - AFFECTS_NO_ORDER:
        refresh_where(_orders_using(instance))


def _before_deleting(instance: Provider | Sender | BoxPreset, **signal: Any) -> None:
    refresh_where(_orders_using(instance))


def _orders_using(instance: Provider | Sender | BoxPreset) -> Q:
    if isinstance(instance, Provider):
        return Q(provider=instance)
    return Q(sender=instance) if isinstance(instance, Sender) else Q(box=instance)
