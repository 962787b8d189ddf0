"""The preview's Buy button. It buys only what the preview showed."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from packages_app.batches import actions
from packages_app.common.views import actor
from packages_app.models import Batch, Upload
from packages_app.orders.choices import Choices
from packages_app.orders.forms.preview import update_choices
from packages_app.orders.plan import Plan
from packages_app.orders.pricing import Pricing
from packages_app.orders.views.preview import buy_key, plan_or_redirect, with_upload


@with_upload
def buy(request: HttpRequest, upload: Upload, choices: Choices) -> HttpResponse:
    if request.method != "POST":  # Signing in again leads here with a GET.
        return redirect(upload)
    update_choices(choices, request.POST)
    choices.save_to(upload)
    plan = plan_or_redirect(request, upload, choices)
    if not isinstance(plan, Plan):
        return plan
    fingerprint = plan.fingerprint()
    is_complete = plan.entries and not (plan.has_unreadable_settings or plan.undecided_methods)
    if is_complete and request.POST.get("buy") == fingerprint:
        batch = _start_batch(upload, plan, Pricing.saved_for(upload, fingerprint), actor(request))
        upload.delete()
        return redirect(batch)
    if earlier := buy_key(upload.pk).find_existing(Batch):  # A double click made these rows duplicates.
        return redirect(earlier)
    messages.warning(request, _("Nothing was bought yet: the preview has changed. Check it, then buy."))
    return redirect(upload)


def _start_batch(upload: Upload, plan: Plan, pricing: Pricing | None, actor: str) -> Batch:
    plan.remember_choices()
    rows = [entry.checked.as_previewed() for entry in plan.entries]
    if pricing:
        for row in rows:
            row.shipment_input.quoted = pricing.quotes.get(row.number)
    return actions.start(
        rows,
        title=upload.title,
        provider=plan.provider,
        sender=plan.sender,
        actor=actor,
        idempotency_key=buy_key(upload.pk),
        skipped=plan.read.skipped,
        expected=pricing.totals if pricing else (),
        finish_in_background=True,
    )
