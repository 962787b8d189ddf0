"""Settle a provider's labels in doubt: tick them or upload its export, read what will happen to each, and confirm."""

import uuid
from dataclasses import astuple
from typing import Any

from django.contrib import messages
from django.contrib.admin.views.decorators import staff_member_required
from django.contrib.auth.decorators import permission_required
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_http_methods, require_POST

from labelkeep.status import dead_letters, doubts, provider_export
from labelkeep.status.doubts import Proposal
from labelkeep.status.views.bulk import report
from labels.models import Label, Provider
from labels.providers.connection import storable
from labels.purchase import settling
from labels.purchase.settling import Finding
from packages_app.common.fields import whole_number
from packages_app.common.views import actor
from packages_app.templatetags.formatting import grouped

PAGE_SIZE = 400  # Each row sends up to two fields, and Django takes 1,000.
PROPOSAL = "doubts_proposal"


@require_http_methods(["GET", "HEAD", "POST"])
@staff_member_required
@permission_required("labels.change_label", raise_exception=True)
def choose(request: HttpRequest) -> HttpResponse:
    counts = dict(doubts.awaiting_decision().values_list("provider").annotate(Count("pk")))
    providers = Provider.objects.filter(pk__in=counts)
    if asked := whole_number(request.GET.get("provider", "")):
        provider = get_object_or_404(Provider, pk=asked)
    elif first := providers.first():
        provider = first
    else:
        messages.info(request, _("No label waits for a decision."))
        return redirect("status:overview")

    problem = ""
    if request.method == "POST":
        try:
            return _preview(request, provider, _read_proposal(request, provider))
        except ValidationError as error:
            problem = error.messages[0]
    labels = doubts.awaiting_decision().filter(provider=provider).select_related("package").order_by("pk")
    page = Paginator(labels, PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "provider": provider,
        "tabs": [(each, counts[each.pk]) for each in providers],
        "page": page,
        "rows": [(label, settling.version_of(label)) for label in page],
        "problem": problem,
    }
    return render(request, "status/doubts.html", context, status=422 if problem else 200)


def _read_proposal(request: HttpRequest, provider: Provider) -> Proposal:
    if export := request.FILES.get("export"):
        return doubts.from_export(provider, provider_export.read_upload(export))
    numbers, versions = {}, {}
    for name in request.POST:
        match name.split(":"):
            case ["number", label_id, version] if pk := whole_number(label_id):
                numbers[pk], versions[pk] = storable(request.POST.get(name, ""), 100), version
    proposal = doubts.from_ticks(
        set(filter(None, map(whole_number, request.POST.getlist("package")))), numbers, versions
    )
    if not proposal.findings:
        raise ValidationError(_("Select a label, type a tracking number, or choose the provider’s export."))
    return proposal


def _preview(request: HttpRequest, provider: Provider, proposal: Proposal) -> HttpResponse:
    ids = [*(finding.label_id for finding in proposal.findings), *proposal.unclear]
    labels = Label.objects.select_related("package").in_bulk(ids)
    groups: dict[str, list[Any]] = {"bought": [], "to_buy": [], "to_cancel": []}
    unclear, findings = [labels[pk] for pk in proposal.unclear if pk in labels], []
    for finding in proposal.findings:
        if not (label := labels.get(finding.label_id)):
            continue
        if not label.awaits_decision or settling.version_of(label) != finding.version:
            unclear.append(label)
            continue
        group = "bought" if finding.tracking_number else "to_cancel" if label.cancel_requested else "to_buy"
        groups[group].append((label, finding.tracking_number))
        findings.append(astuple(finding))
    stored = {"token": uuid.uuid4().hex, "by_export": "export" in request.FILES}
    request.session[PROPOSAL] = stored | {"findings": findings}
    context = {"provider": provider, "proposal": proposal, "unclear": [(label, "") for label in unclear]}
    return render(request, "status/doubts_preview.html", context | groups | stored)


@require_POST
@staff_member_required
@permission_required("labels.change_label", raise_exception=True)
def settle(request: HttpRequest) -> HttpResponse:
    stored = request.session.get(PROPOSAL)
    if not stored or stored["token"] != request.POST.get("token"):
        messages.warning(request, _("That preview was used or replaced, so nothing more was changed."))
        return redirect("status:doubts")
    del request.session[PROPOSAL]
    findings = [Finding(*values) for values in stored["findings"]]
    left = {}
    if "not_sold" not in request.POST:
        why = _("You did not confirm that it was not bought.")
        left = {finding.label_id: why for finding in findings if not finding.tracking_number}
    confirmed = [finding for finding in findings if finding.label_id not in left]
    left |= settling.settle(confirmed, actor(request), by_export=stored["by_export"])
    count = len(findings) - len(left)
    text = ngettext("%(count)s label was settled.", "%(count)s labels were settled.", count) % {"count": grouped(count)}
    return report(request, text, dead_letters.BulkResult(count, dead_letters.by_package(left)))
