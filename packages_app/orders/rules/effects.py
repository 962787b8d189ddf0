"""What a change of rules would do to the orders in the queue. Nothing is saved."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from django.utils.translation import gettext as _

from labels.options import OPTION_TITLES
from packages_app.models import Order, Rule
from packages_app.models.order import IN_QUEUE
from packages_app.orders.options import option_text
from packages_app.orders.resolving.checking import combined_with
from packages_app.orders.resolving.resolver import ResolvedOrder, Resolver
from packages_app.orders.rules.sentences import service_name
from packages_app.orders.statuses import rule_hold
from packages_app.packages.forms.options import OPTION_FIELDS

MAX_ORDERS_TRIED = 500
MAX_ORDERS_SHOWN = 25


class Change(NamedTuple):
    what: str
    before: str
    after: str


@dataclass(slots=True, kw_only=True)
class Effects:
    waiting: int
    tried: int = 0
    changed: int = 0
    unchanged_matches: int = 0  # The rule applies, but the order or another rule already decides.
    examples: list[tuple[Order, list[Change]]] = field(default_factory=list)


def effects_of_saving(rule: Rule) -> Effects:
    """A rule that is switched off is tried as if it were on."""
    saved = list(Rule.objects.filter(is_active=True))
    others = [each for each in saved if each.pk != rule.pk]
    return _compare(saved, sorted([*others, rule], key=lambda each: (each.position, each.pk or 0)), rule)


def effects_of_deleting(rule: Rule) -> Effects:
    saved = list(Rule.objects.filter(is_active=True))
    return _compare(saved, [each for each in saved if each.pk != rule.pk], rule)


def _compare(before: Sequence[Rule], after: Sequence[Rule], rule: Rule) -> Effects:
    waiting = Order.objects.filter(status__in=IN_QUEUE, combined_into=None, erased_at=None)
    orders = list(Order.objects.filter(pk__in=waiting.order_by("-pk").values("pk")[:MAX_ORDERS_TRIED]).order_by("-pk"))
    effects = Effects(waiting=waiting.count(), tried=len(orders))
    if not orders:
        return effects
    combined = combined_with(orders)
    old, new = (Resolver(rules=rules).resolve(orders, combined) for rules in (before, after))
    for was, will_be in zip(old, new, strict=True):
        if _outcome(was) != _outcome(will_be):
            effects.changed += 1
            if len(effects.examples) < MAX_ORDERS_SHOWN:
                effects.examples.append((was.order, _changes(was, will_be)))
        elif any(each is rule for each in will_be.rules):
            effects.unchanged_matches += 1
    return effects


def _outcome(resolved: ResolvedOrder) -> tuple[object, ...]:
    return resolved.provider, resolved.service, resolved.box, resolved.sender, resolved.options, _is_held(resolved)


def _is_held(resolved: ResolvedOrder) -> bool:
    return any(rule.holds and rule_hold(rule) not in resolved.order.overridden for rule in resolved.rules)


def _changes(was: ResolvedOrder, will_be: ResolvedOrder) -> list[Change]:
    def shown(resolved: ResolvedOrder) -> dict[str, str]:
        return {
            _("Provider"): str(resolved.provider),
            _("Service"): service_name(resolved.service),
            _("Box"): str(resolved.box or ""),
            _("Sender"): str(resolved.sender),
            **{str(OPTION_TITLES[name]): option_text(getattr(resolved.options, name)) for name in OPTION_FIELDS},
            _("Held by a rule"): _("Yes") if _is_held(resolved) else _("No"),
        }

    before, after = shown(was), shown(will_be)
    return [Change(what, before[what], after[what]) for what in before if before[what] != after[what]]
