"""An order as the texts in its form, in groups that change together.

Comparing the texts that a form opened with, those that it posts, and the order's own tells what this person changed
and what someone else did meanwhile.
"""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from packages_app.models.order_details import OrderDetails
from packages_app.orders.resolving.checking import shipment_input
from packages_app.orders.resolving.resolver import ResolvedOrder
from packages_app.packages import customs
from packages_app.packages.autofill.units import size_text, weight_text
from packages_app.packages.forms.address import ADDRESS_FIELDS
from packages_app.packages.forms.customs import LineForm, filled_lines, posted_indexes
from packages_app.packages.forms.initial import FORM_FIELD_BY_PATH, form_field_of
from packages_app.packages.shipments import SIZES
from packages_app.validation import clean_address, clean_text
from packages_app.validation.borders import crosses_border
from packages_app.validation.customs import CustomsInput

Texts = dict[str, str]  # By the name of the input.
Groups = dict[str, Texts]

CHOSEN_BY_ID = {"preset": "box_id", "provider": "provider_id", "sender": "sender_id"}
SIZE_FIELDS = tuple(FORM_FIELD_BY_PATH[size] for size in SIZES)
BOX_FIELDS = ("weight", "weight_unit", "preset", *SIZE_FIELDS)
PLAIN_OPTIONS = ("signature", "packaging", "ship_date", "duties_paid_by")
FIELDS_BY_GROUP = {
    name: (name,) for name in (*ADDRESS_FIELDS, *CHOSEN_BY_ID, "reference", "service", "tags", "note", *PLAIN_OPTIONS)
} | {
    "weight": ("weight", "weight_unit"),
    "size": (*SIZE_FIELDS, "size_unit"),
    "insurance": ("insurance", "insurance_currency"),
    "customs": ("contents", "currency"),
    "boxes": (),
    "items": (),
}


def grouped(data: Mapping[str, Any]) -> Groups:
    """Boxes and customs lines are numbered anew, and empty lines are left out."""

    def text(name: str) -> str:
        value = "" if data.get(name) is None else str(data[name])
        return "\n".join(value.strip().splitlines()) if name == "note" else clean_text(value)

    groups = {group: {name: text(name) for name in names} for group, names in FIELDS_BY_GROUP.items()}
    for index, posted in enumerate(posted_indexes(data, "box", "weight")):
        groups["boxes"] |= {f"box-{index}-{name}": text(f"box-{posted}-{name}") for name in BOX_FIELDS}
    for index, line in enumerate(filled_lines(data)):
        groups["customs"] |= {f"line-{index}-{name}": text(line.add_prefix(name)) for name in LineForm.base_fields}
    for index in posted_indexes(data, "item", "quantity"):
        groups["items"][f"item-{index}-quantity"] = text(f"item-{index}-quantity")
    return groups


def flattened(groups: Groups) -> Texts:
    return {name: text for texts in groups.values() for name, text in texts.items()}


def with_another_box(data: Texts) -> Texts:
    prefix = f"box-{len(posted_indexes(data, 'box', 'weight'))}"
    return data | {f"{prefix}-weight": "", f"{prefix}-weight_unit": data["weight_unit"]}


def without_box(data: Texts, piece: int) -> Texts:
    """Its customs items move to the first box."""
    kept = {name: text for name, text in data.items() if not name.startswith(f"box-{piece - 2}-")}
    for line in filled_lines(kept):
        if line.piece >= piece:
            kept[line.add_prefix("box")] = str(1 if line.piece == piece else line.piece - 1)
    return kept


def order_texts(resolved: ResolvedOrder, weight_unit: str, size_unit: str) -> Groups:
    details, given = resolved.details, shipment_input(resolved)
    address = clean_address(details.recipient.to_json())[0]
    data: dict[str, Any] = {
        **details.recipient.to_json(),
        **{name: getattr(details, path) for name, path in CHOSEN_BY_ID.items()},
        "country": address.country or details.recipient.country,
        "reference": details.reference,
        "service": details.service,
        **{name: getattr(details, name) for name in PLAIN_OPTIONS},
        "insurance": details.insurance and details.insurance.amount,
        "insurance_currency": resolved.insured_currency,
        "tags": ", ".join(details.tags),
        "note": details.note,
        "weight": weight_text(resolved.weight_g, weight_unit) if resolved.weight_g else "",
        "weight_unit": weight_unit,
        "size_unit": size_unit,
    }
    if all(getattr(given, size) == getattr(details, size) for size in SIZES):  # Otherwise its box gives them.
        data |= {FORM_FIELD_BY_PATH[size]: size_text(mm, size_unit) for size in SIZES if (mm := getattr(details, size))}
    for index, box in enumerate(details.extra_boxes):
        texts = {FORM_FIELD_BY_PATH[size]: _with_unit(mm, size_unit) for size in SIZES if (mm := getattr(box, size))}
        texts |= {"weight": weight_text(box.weight_g, weight_unit) if box.weight_g else "", "weight_unit": weight_unit}
        data |= {f"box-{index}-{name}": text for name, text in texts.items()}
    if "items" in details.problems:
        data |= {f"item-{index}-quantity": item.quantity for index, item in enumerate(details.items)}
    data |= _customs_texts(resolved, crosses_border(resolved.sender.address, address) or needs_contents(resolved))
    return grouped(data | _unread_cells(details))


def input_name(path: str) -> str:
    if path.startswith("more_boxes.") and len(parts := path.split(".", 2)) == 3:
        return f"box-{parts[1]}-{form_field_of(parts[2])}"
    return form_field_of(path)


def _with_unit(millimetres: int, unit: str) -> str:
    return f"{size_text(millimetres, unit)} {unit}"


def _unread_cells(details: OrderDetails) -> Texts:
    cells = {input_name(path): cell for path, cell in details.raw_values.items()}
    # A file's number without a unit must not be read in this operator's usual one.
    return cells | {f"{name}_unit": "" for name in cells if name.endswith("weight")}


def needs_contents(resolved: ResolvedOrder) -> bool:
    details = resolved.details
    recipient = clean_address(details.recipient.to_json())[0]
    return customs.needs_contents(resolved.provider, resolved.sender.address, recipient, details.invoice_key)


def _customs_texts(resolved: ResolvedOrder, is_declared: bool) -> dict[str, Any]:
    """A drafted line's weight stays empty unless its item has one, so that it goes on following the box's."""
    details = resolved.details
    by_box: list[CustomsInput | None] = [details.customs, *(box.customs for box in details.extra_boxes)]
    if not any(by_box):
        if not is_declared:
            return {}
        by_box = [customs.draft_from_items(resolved.items, weight_g=None, sender=resolved.sender)]
    first = next(filter(None, by_box), CustomsInput())
    data: dict[str, Any] = {"contents": first.contents or "merchandise", "currency": first.currency}
    lines = [(piece, line) for piece, box in enumerate(by_box, 1) if box for line in box.lines]
    for index, (piece, line) in enumerate(lines):
        texts = asdict(line) | {
            "unit_weight_g": weight_text(line.unit_weight_g) if line.unit_weight_g else "",
            "box": piece,
        }
        data |= {f"line-{index}-{name}": text for name, text in texts.items()}
    return data
