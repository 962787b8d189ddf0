"""What an order's page shows."""

from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from labels.pricing.services import known_services
from packages_app.models import Rule
from packages_app.orders.detail import origins, related
from packages_app.orders.detail.commands import state_of
from packages_app.orders.detail.forms import OrderForm
from packages_app.orders.detail.texts import CHOSEN_BY_ID, Groups, input_name
from packages_app.orders.explaining import explain
from packages_app.orders.options import option_text
from packages_app.orders.queue.choices import source_names
from packages_app.orders.queue.selection import Selection
from packages_app.orders.resolving.checking import CheckedOrder
from packages_app.orders.resolving.resolver import Origin
from packages_app.orders.resolving.services import BY_RATE, has_rates, service_name
from packages_app.packages.address_check import checks_addresses
from packages_app.packages.forms.address import ADDRESS_FIELDS
from packages_app.packages.forms.initial import FORM_FIELD_BY_PATH
from packages_app.packages.forms.options import OPTION_FIELDS


class Problem(NamedTuple):
    path: str
    caption: str
    message: str
    cell: str
    can_accept: bool


def order_context(checked: CheckedOrder, form: OrderForm | None) -> dict[str, Any]:
    resolved = checked.resolved
    order, details = resolved.order, resolved.details
    changes, address_check = origins.changes_of(order), order.current_address_check
    return {
        "order": order,
        "details": details,
        "resolved": resolved,
        "form": form,
        "rewrites": form.rewrites if form and checked.problems else None,
        "to_fix": _to_fix(form) if form else [],
        "all_details": [details, *(other.details for other in resolved.combined)],
        "item_rows": [(item, form and form.quantity_field(index)) for index, item in enumerate(resolved.items)],
        "seen": state_of(order),
        "shown": Selection.of_one(order).token,
        "source": source_names().get(order.source, order.source),
        "explanation": explain(order),
        "has_problems": bool(checked.problems),
        "unread": [
            Problem(path, origins.caption_of(path), message, details.raw_values.get(path, ""), not _is_measure(path))
            for path, message in details.problems.items()
        ],
        "conflicts": [change for change in changes if change.is_conflict],
        "changes": [change for change in changes if not change.is_conflict],
        "duplicates": related.possible_duplicates(order),
        "same_address": related.to_same_address(order),
        "packages": list((order.combined_into or order).packages.with_label().order_by("pk")),
        "address_check": address_check,
        "suggestion": address_check and details.with_edits(_as_edits(address_check.changes)).recipient,
        "can_check_address": checks_addresses(resolved.provider),
    }


def describe(form: OrderForm) -> None:
    """Show the problems, the clashes with someone else's changes, and where each value came from."""
    resolved = form.checked.resolved
    blocks_saving = not form.is_valid()
    for group in form.clashes:
        _show_clash(form, group)
    refused = [*form.errors] if blocks_saving else []
    form.show_problems()
    _offer_choices(form)
    paths = {"weight": "weight_g", "service": "service", **CHOSEN_BY_ID}
    for name, path in paths.items():
        has_value = {"weight": resolved.weight_g, "preset": resolved.box}.get(name, True)
        form[name].help_text = origins.origin_text(resolved, path) if has_value and name not in form.changed else ""
    for name in OPTION_FIELDS:
        if isinstance(resolved.origins.get(name), Rule) and name not in form.changed:
            form[
                name
            ].help_text = f"{option_text(getattr(resolved.options, name))} · {origins.origin_text(resolved, name)}"
    for name in ADDRESS_FIELDS:
        if f"recipient.{name}" in resolved.order.edits:
            form[name].help_text = _("Changed by hand.")
    for name, field in form.fields.items():
        field.help_text = form[name].help_text
        if name not in ADDRESS_FIELDS:  # The list around the panel has fields of the same names.
            field.widget.attrs["id"] = f"order-{name}"
    if blocks_saving:
        fields = [form.fields[name] for name in refused if name in form.fields]
        fields += [part.fields[name] for part in (*form.boxes, *form.lines) for name in part.errors]
        for field in fields[:1]:
            field.widget.attrs["autofocus"] = True


def unsaved_values(typed: Groups) -> list[tuple[str, str]]:
    return [(origins.caption_of(group), _joined(texts)) for group, texts in typed.items()]


def _to_fix(form: OrderForm) -> list[tuple[str, object]]:
    """The id and caption of each place that has an error, since most are below the fold."""
    places: list[tuple[str, object]] = [(field.id_for_label, field.label) for field in form if field.errors]
    for piece, box in enumerate(form.boxes, 2):
        places += [(box["weight"].id_for_label, f"{_('Box')} {piece}")] if box.errors else []
    if form.shows_customs and (form.customs_problem or any(line.errors for line in form.lines)):
        places.append(("order-customs", _("Content declaration") if form.needs_contents else _("Customs")))
    return places


def _show_clash(form: OrderForm, group: str) -> None:
    names = {"preset": form.presets, "provider": form.providers, "sender": form.senders}.get(group, {})
    value = _joined(form.current[group])
    message = _("%(field)s was changed to “%(value)s” while you were editing. Save again to use yours.") % {
        "field": origins.caption_of(group),
        "value": names.get(value, value),
    }
    form.add_error({"size": "length"}.get(group, group if group in form.fields else None), message)


def _offer_choices(form: OrderForm) -> None:
    """The empty choice leaves the value to the rules and defaults, and names what they give."""
    resolved = form.checked.resolved
    known = known_services(resolved.provider)
    general = list(BY_RATE) if known or has_rates(resolved.provider) else []
    services = {name: service_name(name) for name in (*general, *known)}
    given = {
        "preset": resolved.box or _("no box"),
        "provider": resolved.provider,
        "sender": resolved.sender.title,
        "service": "" if "service" in resolved.problems else services.get(resolved.service, resolved.service),
    }
    for name, value in given.items():
        field: Any = form.fields[name]
        is_own = resolved.origins.get(CHOSEN_BY_ID.get(name, name)) in (Origin.PERSON, Origin.SOURCE)
        choices = dict(services if name == "service" else field.choices)
        choices.pop("", None)
        for chosen in filter(None, (form.current[name][name], form.data[name])):
            choices.setdefault(chosen, chosen if name == "service" else _("Removed"))
        automatic = _("Automatic") if is_own or not value else _("%(value)s (automatic)") % {"value": value}
        field.widget.choices = [("", automatic), *choices.items()]


def _joined(texts: dict[str, str]) -> str:
    return " · ".join(text for name, text in texts.items() if text and not name.endswith("weight_unit"))


def _is_measure(path: str) -> bool:
    return input_name(path).rpartition("-")[2] in FORM_FIELD_BY_PATH.values()


def _as_edits(changes: dict[str, str]) -> dict[str, Any]:
    return {f"recipient.{name}": text for name, text in changes.items()}
