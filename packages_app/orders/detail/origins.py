"""Where an order's values came from, and what people changed, in the reader's language."""

from dataclasses import dataclass

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from labels.models import Provider
from labels.units import format_size, format_weight
from packages_app.models import BoxPreset, Order, Rule, Sender
from packages_app.models.order import API, FILE
from packages_app.models.order_details import OrderDetails
from packages_app.orders.detail.forms import OrderForm
from packages_app.orders.detail.texts import CHOSEN_BY_ID
from packages_app.orders.options import option_text
from packages_app.orders.resolving.resolver import Origin, ResolvedOrder
from packages_app.packages.forms.initial import form_field_of
from packages_app.packages.forms.options import OPTION_FIELDS
from packages_app.packages.shipments import SIZES
from packages_app.validation.customs import CustomsInput

SIZE = "size"  # Stands for the three sizes, which change together.


@dataclass(frozen=True, slots=True)
class Change:
    key: str
    caption: str
    own: str
    at_source: str
    is_conflict: bool


def paths_of(key: str) -> tuple[str, ...]:
    return SIZES if key == SIZE else (key,)


def origin_text(resolved: ResolvedOrder, path: str) -> str:
    origin = resolved.origins.get(path)
    if isinstance(origin, Rule):
        return _("From the rule “%(name)s”.") % {"name": origin.name}
    from_source = {FILE: _("From the file."), API: _("From the API.")}
    return {
        None: "",
        Origin.PERSON: _("Changed by hand."),
        Origin.SOURCE: from_source.get(resolved.order.source, _("From the shop.")),
        Origin.PRODUCTS: _("From its products."),
        Origin.METHOD: _("From the shipping method “%(method)s”.") % {"method": resolved.details.shipping_method},
        Origin.DEFAULT: _("The default."),
    }[origin]


def caption_of(key: str) -> str:
    """`key` is a path, or a group of the form."""
    name = {path: name for name, path in CHOSEN_BY_ID.items()}.get(key, form_field_of(key))
    captions = {SIZE: _("Size"), "customs": _("Customs"), "items": _("Items"), "ship_by": _("Ship by")}
    captions |= dict.fromkeys(("boxes", "extra_boxes"), _("Further boxes"))
    field = OrderForm.base_fields.get(name)
    return captions.get(name) or (str(field.label) if field else key)


def changes_of(order: Order) -> list[Change]:
    details, keys = order.details, dict.fromkeys(SIZE if path in SIZES else path for path in order.edits)
    known = {SIZE, *details.by_path()}
    return [
        Change(
            key,
            caption_of(key),
            value_text(details, key),
            value_text(order.source_details, key),
            is_conflict=any(path in order.conflicts for path in paths_of(key)),
        )
        for key in keys
        if key in known
    ]


def value_text(details: OrderDetails, key: str) -> str:
    """Empty where the details give no value."""
    if cell := details.raw_values.get(paths_of(key)[0]):
        return cell
    if key == SIZE:
        sizes = [getattr(details, size) for size in SIZES]
        return format_size(sizes) if any(sizes) else ""
    value = getattr(details.recipient if "." in key else details, key.rpartition(".")[2])
    return _worded(key, value) if value else ""


def _worded(key: str, value: object) -> str:
    match key, value:
        case "weight_g", int(grams):
            return format_weight(grams)
        case "box_id" | "provider_id" | "sender_id", int(pk):
            model = {"box_id": BoxPreset, "provider_id": Provider, "sender_id": Sender}[key]
            return str(model._default_manager.filter(pk=pk).first() or _("Removed"))
        case "extra_boxes", tuple(boxes):
            return " + ".join(format_weight(box.weight_g) if box.weight_g else "\N{EN DASH}" for box in boxes)
        case "items", tuple(items):
            return ", ".join(f"{item.quantity} × {item.description or item.sku}" for item in items)
        case "tags", tuple(tags):
            return ", ".join(tags)
        case "customs", CustomsInput(lines=lines):
            return ngettext("%s customs line", "%s customs lines", len(lines)) % len(lines)
    return option_text(value) if key in OPTION_FIELDS else str(value)
