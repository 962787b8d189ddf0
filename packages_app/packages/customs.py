"""When a package needs a customs or content declaration, and drafting one from an order's items."""

from collections.abc import Sequence
from dataclasses import replace

from django.utils.translation import gettext as _

from labels.items import Item
from labels.models import Provider
from labels.money import currency_of
from labels.shipment import Address, Customs
from packages_app.models import Sender
from packages_app.validation.borders import crosses_border
from packages_app.validation.customs import MAX_LINES, CustomsInput, CustomsLineInput, clean_customs


def is_required(provider: Provider, sender: Address, recipient: Address) -> bool:
    """Never for `house` and `http` providers, whose labels Labelkeep may draw itself: they make no customs forms."""
    return not provider.adapter.may_draw and crosses_border(sender, recipient)


def needs_contents(provider: Provider, sender: Address, recipient: Address, invoice_number: str) -> bool:
    """A domestic parcel may have to list its items too, as one with no invoice does in Brazil."""
    return provider.adapter.needs_contents(invoice_number) and not crosses_border(sender, recipient)


def validate_contents(given: CustomsInput | None, sender: Address) -> tuple[Customs | None, dict[str, str]]:
    """A content declaration is kept as customs lines, but needs only each item's name, quantity and value."""
    if not given or not given.lines:
        return None, {"customs": _("With no NF-e key, list what is in the package for its content declaration.")}
    if len(given.lines) > MAX_LINES:
        return None, {"customs": _("Use at most %(limit)s lines.") % {"limit": MAX_LINES}}
    lines = tuple(replace(line, origin_country=sender.country, hs_code=None) for line in given.lines)
    currency = given.currency or currency_of(sender.country)
    contents, problems = clean_customs(replace(given, lines=lines, currency=currency), None)
    return contents, {path: message for path, message in problems.items() if not path.endswith(".unit_weight_g")}


def validate_customs(
    given: CustomsInput | None, provider: Provider, sender: Address, recipient: Address, weight_g: int | None
) -> tuple[Customs | None, dict[str, str]]:
    required = is_required(provider, sender, recipient)
    if given and (count := len(given.lines)) > MAX_LINES and (required or not given.drafted):
        # Keep no lines, since a truncated list could later be mistaken for the whole declaration.
        message = _("This has %(count)s customs lines. Use at most %(limit)s lines, by grouping like items.")
        return None, {"customs": message % {"count": count, "limit": MAX_LINES}}
    if required:
        customs, problems = clean_customs(given or CustomsInput(), weight_g)
        return customs if customs.lines else None, problems
    if not given or not given.lines:
        return None, {}
    if not given.drafted:
        return clean_customs(given, weight_g)
    # An optional, drafted declaration is attached only if the parcel crosses a border and the draft is valid.
    if not crosses_border(sender, recipient):
        return None, {}
    customs, problems = clean_customs(given, weight_g)
    return None if problems else customs, {}


def draft_from_items(items: Sequence[Item], *, weight_g: int | None, sender: Sender | Address) -> CustomsInput | None:
    """Items with no weight share the package's remaining weight. The default origin is the sender's country.

    A missing value or currency stays missing.
    """
    if not items:
        return None
    sender_country = (sender.address if isinstance(sender, Sender) else sender).country
    currencies = {item.currency for item in items if item.currency}
    lines = tuple(
        CustomsLineInput(
            description=item.description,
            quantity=item.quantity,
            unit_value="" if item.value is None else str(item.value),
            unit_weight_g=item.weight_g,
            origin_country=item.origin_country or sender_country,
            hs_code=item.hs_code,
            sku=item.sku,
        )
        for item in items
    )
    currency = currencies.pop() if len(currencies) == 1 else ""
    return share_weight(CustomsInput(contents="merchandise", currency=currency, lines=lines, drafted=True), weight_g)


def share_weight(given: CustomsInput | None, weight_g: int | None) -> CustomsInput | None:
    """The lines that have no weight share what the others leave of the package's."""
    if given is None:
        return None
    remaining_g = (weight_g or 0) - sum((line.unit_weight_g or 0) * (line.quantity or 0) for line in given.lines)
    unweighed = sum(line.quantity or 0 for line in given.lines if not line.unit_weight_g)
    share_g = max(0, remaining_g) // unweighed if unweighed else 0
    return replace(
        given, lines=tuple(replace(line, unit_weight_g=line.unit_weight_g or share_g) for line in given.lines)
    )
