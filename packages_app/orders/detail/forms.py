"""The form that edits an order. It has the package form's fields and parsing, but may be saved unfinished."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from django import forms
from django.core.exceptions import BadRequest
from django.utils.translation import gettext_lazy as _
from pydantic import TypeAdapter, ValidationError

from packages_app.common.fields import offer, text_field
from packages_app.models.order import MAX_REFERENCE_LENGTH
from packages_app.models.order_details import Edits, paths_that_mend
from packages_app.orders.detail import texts
from packages_app.orders.detail.texts import CHOSEN_BY_ID, FIELDS_BY_GROUP, SIZE_FIELDS, Groups
from packages_app.orders.options import OPTION_CHOICES
from packages_app.orders.resolving.checking import CheckedOrder
from packages_app.packages.forms.address import ADDRESS_FIELDS
from packages_app.packages.forms.boxes import BoxForm
from packages_app.packages.forms.customs import filled_lines, posted_indexes
from packages_app.packages.forms.initial import FORM_FIELD_BY_PATH
from packages_app.packages.forms.options import OPTION_FIELDS, OfferedOption
from packages_app.packages.forms.package import PackageForm
from packages_app.packages.forms.problems import show_problems
from packages_app.packages.forms.rewrites import OfferedRewrites, offered_rewrites
from packages_app.packages.shipments import MAX_BOXES, SIZES
from packages_app.validation import MAX_LENGTHS, clean_text, parse_length, parse_weight
from packages_app.validation.customs import MAX_QUANTITY

MAX_TEXT_LENGTH = 500
MAX_NOTE_LENGTH = 5000
_GROUPS = TypeAdapter(Groups)


class ExtraBoxForm(BoxForm):
    weight = text_field(_("Weight"), max_length=40)
    length = text_field(_("Length"), max_length=40, inputmode="decimal")
    width = text_field(_("Width"), max_length=40, inputmode="decimal")
    height = text_field(_("Height"), max_length=40, inputmode="decimal")

    def clean_weight(self) -> Any:
        return super().clean_weight() if self.cleaned_data["weight"] else None

    def clean(self) -> dict[str, Any]:
        for name in SIZE_FIELDS:
            try:
                text = self.cleaned_data.get(name)
                self.cleaned_data[name] = parse_length(text, self.data["size_unit"]) if text else None
            except ValueError as error:
                self.add_error(name, str(error))
        return self.cleaned_data

    @property
    def measures(self) -> dict[str, int | None]:
        of_preset = super().measures
        return {size: self.cleaned_data.get(FORM_FIELD_BY_PATH[size]) for size in SIZES} | of_preset


class OrderForm(PackageForm):
    """Always bound: to the order as it is now, with what this person changed laid over it."""

    weight = text_field(_("Weight"), max_length=40)
    reference = text_field(_("Reference"), max_length=MAX_REFERENCE_LENGTH)
    service = forms.CharField(
        label=_("Service"), required=False, max_length=MAX_LENGTHS["service"], widget=forms.Select
    )
    tags = text_field(_("Tags"), max_length=MAX_TEXT_LENGTH, help_text=_("Separated by commas."))
    note = forms.CharField(
        label=_("Note"), required=False, max_length=MAX_NOTE_LENGTH, widget=forms.Textarea({"rows": 2})
    )

    def __init__(self, checked: CheckedOrder, preferences: Mapping[str, str], posted: Mapping[str, str] | None) -> None:
        super().__init__({}, preferences=preferences)
        self.checked, self.details = checked, checked.resolved.details
        self.current = texts.order_texts(checked.resolved, self.initial["weight_unit"], self.initial["size_unit"])
        opened = _read_opened(posted) if posted else self.current
        self.typed = typed_in(posted) if posted else {}
        self.clashes = [
            group for group, own in self.typed.items() if self.current[group] not in (opened.get(group), own)
        ]
        self.rebind(texts.flattened(self.current | self.typed))

    def rebind(self, data: texts.Texts) -> None:
        """Call before the form is validated."""
        groups = texts.grouped(data)
        self.changed = {group for group, own in groups.items() if own != self.current[group]}
        self.data = data = texts.flattened(groups)
        self.init_parcel_fields(data)
        self.boxes = [ExtraBoxForm(data, index, self.presets, None) for index in range(len(self.boxes))]
        for box in self.boxes:
            offer(box.fields["preset"], {"": _("Other")} | {pk: each.name for pk, each in self.presets.items()})
        self.lines = filled_lines(data)
        for index in posted_indexes(data, "item", "quantity"):
            self.fields[f"item-{index}-quantity"] = forms.IntegerField(
                label=_("Quantity"), min_value=1, max_value=MAX_QUANTITY
            )
        self.describe_address()
        for name, choices in OPTION_CHOICES.items():
            offer(self.fields[name], {"": _("Automatic")} | dict(choices))
        for name in ADDRESS_FIELDS:
            self.fields[name].required = False
        if (country := self.current["country"]["country"]) not in dict(choices := list(self.fields["country"].choices)):  # type: ignore[attr-defined]
            offer(self.fields["country"], {country: country} | dict(choices))

    @property
    def opened(self) -> str:
        return json.dumps(self.current, separators=(",", ":"))

    @property
    def shows_customs(self) -> bool:
        return any(self.current["customs"].values()) or bool(self.lines)

    @property
    def needs_contents(self) -> bool:
        return texts.needs_contents(self.checked.resolved)

    @property
    def has_room_for_box(self) -> bool:
        return len(self.boxes) + 1 < MAX_BOXES

    @property
    def rewrites(self) -> OfferedRewrites:
        return offered_rewrites(self, self.checked.shipments, self.checked.resolved.provider)

    @property
    def offered_options(self) -> list[OfferedOption]:
        provider = self.checked.resolved.provider
        shown = provider.adapter.supported_options(provider) | self.checked.resolved.options.in_use
        return [
            OfferedOption(self[name], "")
            for name in OPTION_FIELDS
            if name in shown or self[name].value() or self[name].errors
        ]

    @property
    def shows_options(self) -> bool:
        return bool(self.checked.resolved.options.in_use) or super().shows_options

    def quantity_field(self, index: int) -> forms.BoundField | None:
        """Only items that the source gave wrongly are edited here."""
        name = f"item-{index}-quantity"
        return self[name] if name in self.fields else None

    def clean_provider(self) -> Any:
        return self.cleaned_data["provider"]

    def clean_sender(self) -> Any:
        return self.cleaned_data["sender"]

    def clean(self) -> dict[str, Any]:
        """Only what cannot be stored is refused. Anything else is saved, and shown as a problem of the order."""
        cleaned = self.cleaned_data
        self.measures = {"weight_g": self._read("weight", lambda text: parse_weight(text, self.data["weight_unit"]))}
        for size in SIZES:
            self.measures[size] = self._read(
                FORM_FIELD_BY_PATH[size], lambda text: parse_length(text, self.data["size_unit"])
            )
        too_long = _("Use at most %(limit)s characters.") % {"limit": MAX_TEXT_LENGTH}
        self.add_first_errors({name: too_long for name in ADDRESS_FIELDS if len(self.data[name]) > MAX_TEXT_LENGTH})
        for line in self.lines:
            if line.piece > len(self.boxes) + 1:
                line.add_error("box", _("There is no such box."))
        for name in [name for name in self.errors if _group_of(name) not in self.changed]:
            del self.errors[name]
        return cleaned

    def is_valid(self) -> bool:
        parts = [*self.lines, *self.boxes] if self.changed & {"boxes", "customs"} else []
        return not (self.errors or self.clashes or any(part.errors for part in parts))

    def changes(self) -> tuple[Edits, set[str]]:
        """The new edits, and the paths that go back to following the source."""
        order, values = self.checked.resolved.order, self._changed_values()
        source, effective = order.source_details.by_path(), self.details.by_path()
        effective["weight_g"] = self.checked.resolved.weight_g
        unread = {each for path in order.source_details.problems for each in paths_that_mend(path)}
        edits, undo = Edits(), set[str]()
        for path, value in values.items():
            # A measure that a person typed outranks the box and the items, even where it equals the source's.
            is_measure = path in FORM_FIELD_BY_PATH and value is not None
            if value == source[path] and path not in unread and not is_measure:
                undo.add(path)
            elif value != effective[path] or path in unread or path in SIZES:
                edits[path] = value
        if edits.get("box_id") and "size" not in self.changed:
            undo |= set(SIZES)
        return edits, undo

    def _changed_values(self) -> Edits:
        cleaned, changed = self.cleaned_data, self.changed
        values: dict[str, Any] = {f"recipient.{name}": cleaned[name] for name in changed & set(ADDRESS_FIELDS)}
        values |= {name: cleaned[name] for name in changed & {"reference", "service", "note"}}
        values |= {CHOSEN_BY_ID[name]: int(cleaned[name] or 0) or None for name in changed & CHOSEN_BY_ID.keys()}
        values |= {name: cleaned[name] for name in changed & OPTION_CHOICES.keys()}
        if "ship_date" in changed:
            values["ship_date"] = cleaned["ship_date"] or None
        if "insurance" in changed:
            values["insurance"] = self.chosen_options.get("insurance")
        if "tags" in changed:
            values["tags"] = list(dict.fromkeys(filter(None, map(clean_text, cleaned["tags"].split(",")))))
        if "weight" in changed:
            values["weight_g"] = self.measures["weight_g"]
        if "size" in changed:
            values |= {size: self.measures[size] for size in SIZES}
        if "items" in changed:
            values["items"] = [
                replace(item, quantity=cleaned.get(f"item-{index}-quantity", item.quantity)).to_json()
                for index, item in enumerate(self.details.items)
            ]
        if "customs" in changed:
            values["customs"] = self._declaration(1)
        if "boxes" in changed or ("customs" in changed and self.boxes):
            boxes = enumerate(self.boxes, 2)
            values["extra_boxes"] = [box.measures | {"customs": self._declaration(piece)} for piece, box in boxes]
        # Through the typed value, so that each has the shape that is stored and compared.
        stored = self.details.with_edits(values).by_path()
        return {path: stored[path] for path in values}

    def _declaration(self, piece: int) -> dict[str, Any] | None:
        declared = self._customs_of_box(piece)
        return declared and declared | {name: self.data[name] for name in FIELDS_BY_GROUP["customs"]}

    def show_problems(self) -> None:
        """The order's own problems, except in the fields that hold something else by now."""
        self.errors  # noqa: B018  # Validates, so that errors can be added.
        resolved, problems = self.checked.resolved, {}
        for path, message in self.checked.problems.items():
            name = texts.input_name(path)
            is_per_box = path.startswith(("customs", "more_boxes"))
            if path in resolved.order.conflicts or (is_per_box and self.changed & {"boxes", "customs"}):
                continue
            if _group_of(name) in self.changed or (path.endswith(".unit_weight_g") and not resolved.weight_g):
                continue
            if field := {"box": "preset", "provider": "provider", "sender": "sender"}.get(path):
                self.add_first_errors({field: message})
            elif path in resolved.details.problems and is_per_box:  # Its box or line may not have been readable.
                self.add_error(None, message)
            else:
                problems[path] = message
        show_problems(self, problems)


def typed_in(posted: Mapping[str, str]) -> Groups:
    """The groups that differ from what the form opened with."""
    opened = _read_opened(posted)
    # An option that the provider does not offer is not on the page.
    absent = {name for name in OPTION_FIELDS if name not in posted}
    return {
        group: own for group, own in texts.grouped(posted).items() if own != opened.get(group) and group not in absent
    }


def _read_opened(posted: Mapping[str, str]) -> Groups:
    try:
        return _GROUPS.validate_json(posted.get("opened", ""))
    except ValidationError as error:
        raise BadRequest from error


def _group_of(name: str) -> str:
    if name.startswith("item-"):
        return "items"
    return next((group for group, names in FIELDS_BY_GROUP.items() if name in names), name)
