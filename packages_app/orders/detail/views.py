"""Every button of an order's page posts its one form, so that none of them loses what was typed."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods
from django.views.decorators.vary import vary_on_headers
from django_htmx.http import trigger_client_event

from labels.purchase.actions import NotPossible
from packages_app.common.fields import whole_number
from packages_app.models import Order
from packages_app.models.order import IN_QUEUE
from packages_app.orders import actions
from packages_app.orders.address_checks import check_addresses
from packages_app.orders.detail import commands, presenting, texts
from packages_app.orders.detail.forms import OrderForm, typed_in
from packages_app.orders.following import follow_ups
from packages_app.orders.queue.selection import Readiness
from packages_app.orders.resolving.checking import check
from packages_app.packages.autofill import preferences
from packages_app.packages.forms.address import ADDRESS_FIELDS
from packages_app.packages.locking import lock_references
from packages_app.packages.tariff_codes import remember_codes

RESHAPING = {"add-box", "remove-box", "add-line"}  # These change the form, and save nothing.
AFTER_COMMIT = {"check", "buy"}


@dataclass(slots=True)
class Outcome:
    message: str = ""
    is_refusal: bool = False
    form: OrderForm | None = None  # With what was typed and is not saved.
    unsaved: texts.Groups = field(default_factory=dict)  # The same, for an order that can no longer be edited.


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@vary_on_headers("HX-Request")
def detail(request: HttpRequest, pk: int) -> HttpResponse:
    """A request from htmx gets the panel's content alone."""
    order, choices = get_object_or_404(Order, pk=pk), preferences.for_user(request).choices
    if order.follow_up_at and order.status in IN_QUEUE and not order.combined_into_id:
        follow_ups.refresh([pk])
    if request.method != "POST":
        return _render(request, pk, choices, Outcome())

    name, _colon, argument = request.POST.get("do", "save").partition(":")
    if name == "buy" and order.has_packages and not _is_panel(request):  # Such as a double click, which Buy explains.
        return redirect("batches:buy", preserve_request=True)
    others = [whole_number(argument)] if name == "combine" else list(order.combined.values_list("pk", flat=True))
    outcome = _save_and_run(pk, request.POST.dict(), choices, name, argument)
    if name == "check" and not outcome.is_refusal:
        outcome.message = check_addresses([pk]).message
    elif name == "buy" and not outcome.is_refusal:
        order.refresh_from_db()
        if Readiness.of(order) != Readiness.READY:
            outcome = Outcome(_("This order cannot be bought as it is."), is_refusal=True)
        elif request.POST.get("seen") != commands.state_of(order) or _is_panel(request):
            outcome = Outcome(_("Nothing is bought yet. Look at the order as it is now, then press Buy."))
        else:
            return redirect("batches:buy", preserve_request=True)

    if _is_panel(request):
        changed = {"id": pk} | ({"others": others} if others else {})
        return trigger_client_event(_render(request, pk, choices, outcome, name), "order-changed", changed)
    if outcome.form or outcome.unsaved:
        return _render(request, pk, choices, outcome, name)
    messages.add_message(request, messages.ERROR if outcome.is_refusal else messages.SUCCESS, outcome.message)
    return redirect(order)


@transaction.atomic
def _save_and_run(pk: int, posted: Mapping[str, str], choices: Mapping[str, str], name: str, argument: str) -> Outcome:
    lock_references(exclusive=True)
    order = Order.objects.select_for_update(no_key=True).get(pk=pk)
    is_current, message = posted.get("seen") == commands.state_of(order), _("Nothing was changed.")
    form = None
    if "opened" in posted and not _is_editable(order):
        message = _("This order can no longer be edited, so nothing was saved.")
        return Outcome(message, is_refusal=True, unsaved=typed_in(posted))
    if "opened" in posted:
        form = OrderForm(check([order])[0], choices, posted)
    if name in commands.NEED_CURRENT_PAGE and not is_current:
        return Outcome(_("This order has changed since you opened it. Look again first."), is_refusal=True, form=form)
    if form and name in RESHAPING:
        _reshape(form, name, argument)
        return Outcome(_("Not saved yet."), form=form)
    if form and name == "rewrite":
        if form.changed & {*ADDRESS_FIELDS, "reference", "customs"}:  # What was offered is for the text as it was.
            name = "save"
        else:
            form.rebind(dict(form.data) | form.rewrites.by_input)
    if form and not form.is_valid():
        return Outcome(_("Nothing was saved. See the marked fields."), is_refusal=True, form=form)
    if form and any(changes := form.changes()):
        actions.edit([pk], changes[0], undo=changes[1])
        order.refresh_from_db()
        message = _("Saved.")
        if "customs" in form.changed:
            remember_codes(check([order])[0].shipments)
    if name in ("save", "rewrite") or name in AFTER_COMMIT:
        return Outcome(message)
    try:
        return Outcome(commands.run(name, argument, order, posted))
    except NotPossible as error:
        return Outcome(str(error), is_refusal=True)


def _reshape(form: OrderForm, name: str, argument: str) -> None:
    if name == "add-box" and form.has_room_for_box:
        form.rebind(texts.with_another_box(dict(form.data)))
        form.boxes[-1].fields["weight"].widget.attrs["autofocus"] = True
    elif name == "remove-box" and (piece := whole_number(argument)):
        form.rebind(texts.without_box(dict(form.data), piece))


def _render(
    request: HttpRequest, pk: int, choices: Mapping[str, str], outcome: Outcome, done: str = ""
) -> HttpResponse:
    form = outcome.form
    checked = form.checked if form else check([Order.objects.get(pk=pk)])[0]
    if form is None and _is_editable(checked.resolved.order):
        form = OrderForm(checked, choices, None)
    if form:
        presenting.describe(form)
    context = presenting.order_context(checked, form) | {
        "outcome": outcome,
        "unsaved": presenting.unsaved_values(outcome.unsaved),
        "is_panel": _is_panel(request),
        "done": done,
        "hold_note": request.POST.get("hold_note", "") if outcome.form else "",
    }
    return render(request, f"orders/detail/{'_order' if _is_panel(request) else 'page'}.html", context)


def _is_editable(order: Order) -> bool:
    return order.status in IN_QUEUE and not (order.combined_into_id or order.erased_at)


def _is_panel(request: HttpRequest) -> bool:
    return "HX-Request" in request.headers
