"""A rule as a plain sentence, in the reader's language."""

from collections.abc import Iterable, Iterator
from decimal import Decimal

from django.utils import formats
from django.utils.text import get_text_list
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from labels.options import DutyPayer, Signature
from labels.shipment import CHEAPEST, FASTEST
from labels.units import format_weight
from packages_app.models import Rule, Shop
from packages_app.models.order import API, FILE
from packages_app.models.rule import Conditions
from packages_app.validation import country_choices

SERVICES = {CHEAPEST: gettext_lazy("the cheapest service"), FASTEST: gettext_lazy("the fastest service")}


def sentence(rule: Rule) -> str:
    parts = {
        "conditions": get_text_list([*_about_address(rule.conditions), *_about_order(rule.conditions)], _("and")),
        "actions": get_text_list(list(_actions(rule)), _("and")),
    }
    if parts["conditions"]:
        return _("If an order %(conditions)s, %(actions)s.") % parts
    return _("For every order, %(actions)s.") % parts


def sources() -> dict[str, str]:
    return {FILE: _("a file"), API: _("the API")} | Shop.names_by_source()


def service_name(service: str) -> str:
    return str(SERVICES.get(service, service))


def _any_of(names: Iterable[object]) -> dict[str, str]:
    return {"names": str(get_text_list([str(name) for name in names], _("or")))}


def _about_address(conditions: Conditions) -> Iterator[str]:
    if conditions.international is not None:
        yield _("goes abroad") if conditions.international else _("stays in the sender's country")
    if conditions.countries:
        names = dict(country_choices())
        yield _("goes to %(names)s") % _any_of(names.get(code, code) for code in conditions.countries)
    if conditions.states:
        yield _("goes to the state %(names)s") % _any_of(conditions.states)
    if conditions.postcode_prefixes:
        yield _("has a postal code that starts with %(names)s") % _any_of(conditions.postcode_prefixes)
    if conditions.po_box is not None:
        yield _("goes to a PO box") if conditions.po_box else _("does not go to a PO box")


def _about_order(conditions: Conditions) -> Iterator[str]:
    def amount(value: Decimal) -> dict[str, str]:
        return {"amount": f"{formats.number_format(value, 2, force_grouping=True)} {conditions.currency}".strip()}

    if conditions.sources:
        names = sources()
        yield _("comes from %(names)s") % _any_of(
            names.get(source, _("a deleted shop")) for source in conditions.sources
        )
    if conditions.shipping_methods:
        yield _("has %(names)s in its shipping method") % _any_of(f"“{part}”" for part in conditions.shipping_methods)
    if conditions.weight_from_g:
        yield _("weighs %(weight)s or more") % {"weight": format_weight(conditions.weight_from_g)}
    if conditions.weight_under_g:
        yield _("weighs under %(weight)s") % {"weight": format_weight(conditions.weight_under_g)}
    if conditions.value_over is not None:
        yield _("is worth over %(amount)s") % amount(conditions.value_over)
    if conditions.value_up_to is not None:
        yield _("is worth up to %(amount)s") % amount(conditions.value_up_to)
    if conditions.skus:
        yield _("has the SKU %(names)s") % _any_of(conditions.skus)
    if conditions.tags:
        yield _("has the tag %(names)s") % _any_of(conditions.tags)


def _actions(rule: Rule) -> Iterator[str]:
    if rule.provider:
        yield _("buy its label from %(name)s") % {"name": rule.provider}
    if rule.service:
        yield _("ship it with %(name)s") % {"name": service_name(rule.service)}
    if rule.box:
        yield _("pack it in %(name)s") % {"name": rule.box}
    if rule.sender:
        yield _("send it from %(name)s") % {"name": rule.sender}
    if rule.signature:
        yield _("ask for an adult's signature") if rule.signature == Signature.ADULT else _("ask for a signature")
    if rule.insures:
        yield _("insure it for its value")
    if rule.packaging:
        yield _("pack it in %(name)s") % {"name": rule.get_packaging_display()}
    if rule.duties_paid_by:
        yield _("pay its duties") if rule.duties_paid_by == DutyPayer.SENDER else _("leave its duties to the recipient")
    if rule.holds:
        yield _("hold it")
