from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, path

from packages_app.common.admin import SinglePageAdmin
from packages_app.common.fields import whole_number
from packages_app.models import Upload
from packages_app.privacy import erasing
from packages_app.privacy.models import Erasure, Policy

MAX_SHOWN = 500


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
            ids = sorted(set(filter(None, map(whole_number, request.POST.getlist("package")))))
            done = erasing.erase_recipient(ids, request.user.get_username())
            kept = f" Kept or already erased: {len(ids) - len(done)}." if len(done) < len(ids) else ""
            self.message_user(request, f"Packages erased: {len(done)}.{kept}")
            return redirect(request.path)
        who = request.GET.get("who", "")[:200]
        found = list(erasing.of_recipient(who).order_by("pk")[: MAX_SHOWN + 1])
        erasable_ids = set(erasing.erasable(erasing.of_recipient(who)).values_list("pk", flat=True))
        context = {
            "title": "Erase a recipient",
            "who": who,
            "rows": [(package, package.pk in erasable_ids) for package in found[:MAX_SHOWN]],
            "has_more": len(found) > MAX_SHOWN,
            "drafts": Upload.objects.count(),
        }
        return render(request, "admin/retention/erase.html", self.admin_site.each_context(request) | context)
