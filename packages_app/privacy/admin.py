from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from packages_app.common.admin import SinglePageAdmin
from packages_app.common.fields import whole_number
from packages_app.models import Package, Upload
from packages_app.privacy import erasing, finding, orders
from packages_app.privacy.models import Erasure, Policy

MAX_SHOWN = 240  # Of each kind. Together they stay under Django's limit on the fields of a form.
MAX_NAMED = 20
OUT_OF_REACH = gettext_lazy(
    "Backups, folders that a restore replaced, providers, downloads and paper were not changed."
)


@admin.register(Policy)
class PolicyAdmin(SinglePageAdmin):
    pass


@admin.register(Erasure)
class ErasureAdmin(SinglePageAdmin):
    def get_urls(self) -> list[URLPattern]:
        return [path("", self.admin_site.admin_view(self.erase), name="retention_erasure_changelist")]

    def erase(self, request: HttpRequest) -> HttpResponse:
        if not self.has_change_permission(request):
            raise PermissionDenied
        if request.method == "POST":
            return self._erase(request)
        who = request.GET.get("who", "")[:200]
        packages = list(finding.packages(who)[: MAX_SHOWN + 1])
        reasons = erasing.reasons_to_keep(packages)
        erased_whole = {package.pk for package in packages} - reasons.keys()
        edits = [edit for edit in finding.earlier_edits(who) if not (edit.package and edit.package.pk in erased_whole)]
        missing = list(finding.missing_packages(who)[: MAX_SHOWN + 1])
        named_orders = orders.named(who)
        context = {
            "title": _("Erase a recipient"),
            "who": who,
            "rows": [(package, reasons.get(package.pk)) for package in packages[:MAX_SHOWN]],
            "edits": edits[:MAX_SHOWN],
            "missing": missing[:MAX_SHOWN],
            "orders": named_orders[:MAX_SHOWN],
            "has_more": max(len(named_orders), len(packages), len(edits), len(missing)) > MAX_SHOWN,
            "drafts": Upload.objects.count(),
        }
        return render(request, "admin/retention/erase.html", self.admin_site.each_context(request) | context)

    def _erase(self, request: HttpRequest) -> HttpResponse:
        ids, edits, missing, order_ids = (
            sorted(set(filter(None, map(whole_number, request.POST.getlist(name)))))
            for name in ("package", "edit", "missing", "order")
        )
        done = erasing.erase_recipient(
            ids, request.user.get_username(), edit_ids=edits, missing_ids=missing, order_ids=order_ids
        )
        self.message_user(
            request,
            _(
                "Packages erased: %(packages)s. Earlier edits: %(edits)s. Rows of a restore’s list: %(rows)s. "
                "Orders: %(orders)s."
            )
            % {"packages": len(done.package_ids), "edits": done.edits, "rows": done.missing, "orders": done.orders}
            + f" {OUT_OF_REACH}",
        )
        who = request.POST.get("who") or request.GET.get("who", "")
        if kept := _describe_kept(who, ids):
            self.message_user(request, _("Kept: %(kept)s.") % {"kept": kept}, "warning")
        return redirect(request.path)


def _describe_kept(who: str, ticked_ids: list[int]) -> str:
    """What still names the recipient, without naming them: the message is stored until it is shown."""
    packages = finding.packages(who) | Package.objects.filter(pk__in=ticked_ids, erased_at=None)
    named = list(packages.order_by("pk")[:MAX_NAMED])
    reasons = erasing.reasons_to_keep(named)
    kept = [f"{package.title} ({reasons.get(package.pk, _('not selected'))})" for package in named]
    counts = {
        _("more packages"): packages.count() - len(named),
        _("orders"): len(orders.named(who)),
        _("earlier edits"): len(finding.earlier_edits(who)),
        _("rows of a restore’s list"): finding.missing_packages(who).count(),
    }
    return "; ".join([*kept, *(f"{kind}: {count}" for kind, count in counts.items() if count)])
