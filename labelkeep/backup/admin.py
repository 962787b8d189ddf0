"""The nightly backup's settings, and the page that an admin must read after a restore."""

import io
import uuid
from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, path
from django.utils.formats import number_format
from django.utils.translation import gettext as _

from labelkeep.backup import missing_list, post_restore
from labelkeep.backup.forms import ConfirmForm, ExportForm
from labelkeep.backup.models import Restore, Schedule
from labels.models import PrintJob, Status
from labels.providers.base import Purchase
from labels.purchase import restoring, settling
from packages_app.common.admin import SinglePageAdmin
from packages_app.models import RestoreGap

MATCHES = "restore_matches"
OVERVIEW_URL = "admin:backup_restore_changelist"


@admin.register(Schedule)
class ScheduleAdmin(SinglePageAdmin):
    fields = ["folder", "at", "keep", "succeeded_at", "last_error"]
    readonly_fields = ["succeeded_at", "last_error"]

    def save_model(self, request: HttpRequest, obj: Schedule, form: Any, change: bool) -> None:
        obj.tried_at = None  # The next backup then runs within a minute, which tests the folder.
        obj.save()


@admin.register(Restore)
class RestoreAdmin(SinglePageAdmin):
    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view
        return [
            path("", view(self.overview), name="backup_restore_changelist"),
            path("missing.csv", view(self.download), name="backup_restore_missing"),
            path("match/", view(self.match), name="backup_restore_match"),
            path("complete/", view(self.complete), name="backup_restore_complete"),
        ]

    def _latest(self, request: HttpRequest) -> Restore | None:
        if not self.has_change_permission(request):
            raise PermissionDenied
        return Restore.objects.order_by("-pk").first()

    def overview(self, request: HttpRequest) -> HttpResponse:
        context = self.admin_site.each_context(request) | {"title": _("After a restore")}
        if restore := self._latest(request):
            form = ConfirmForm(restore, request.POST if request.method == "POST" else None)
            if form.is_valid():
                serials = {prefix: form.cleaned_data[prefix] for prefix in restore.small_series}
                post_restore.confirm(restore, serials, request.user.get_username(), trust_new=form["trust_new"].data)
                self.message_user(request, _("Buying has resumed."))
                return redirect(OVERVIEW_URL)
            context |= {
                "restore": restore,
                "form": form,
                "gap": RestoreGap.latest(),
                "has_listing": missing_list.of(restore).exists(),
                "to_ask": restoring.in_doubt().filter(status=Status.PENDING).count(),
                "to_decide": restoring.in_doubt().filter(status=Status.NEEDS_ATTENTION).count(),
                "new": post_restore.registered_since_restore(restore).count(),
                "unsure_prints": PrintJob.objects.filter(state=PrintJob.State.UNSURE).count(),
            }
        return render(request, "admin/backup/restore.html", context)

    def complete(self, request: HttpRequest) -> HttpResponse:
        if self._latest(request) and "is_complete" in request.POST:
            post_restore.close_gap(request.user.get_username())
            self.message_user(request, _("The list is marked as complete."))
        return redirect(OVERVIEW_URL)

    def download(self, request: HttpRequest) -> HttpResponse:
        if not (restore := self._latest(request)):
            raise Http404
        file = io.StringIO(newline="")
        missing_list.write_csv(restore, file)
        headers = {"Content-Disposition": 'attachment; filename="missing.csv"'}
        return HttpResponse(
            file.getvalue().encode("utf-8-sig"), content_type="text/csv; charset=utf-8", headers=headers
        )

    def match(self, request: HttpRequest) -> HttpResponse:
        if not (restore := self._latest(request)):
            return redirect(OVERVIEW_URL)
        if "token" in request.POST:
            return self._apply(request, restore)
        form = ExportForm(request.POST, request.FILES) if request.method == "POST" else ExportForm()
        context = self.admin_site.each_context(request) | {
            "title": _("Match against an export"),
            "form": form,
            "opts": self.opts,
        }
        if form.is_valid():
            matches = vars(form.cleaned_data["export"]) | {"token": uuid.uuid4().hex, "listed": form.listed}
            matches["lost_sales"] = form.lost_sales
            context["ended"] = sum(each.has_ended for each in form.listed)
            context["matches"] = request.session[MATCHES] = matches
        return render(request, "admin/backup/match.html", context)

    def _apply(self, request: HttpRequest, restore: Restore) -> HttpResponse:
        matches = request.session.pop(MATCHES, None)
        if not matches or matches["token"] != request.POST["token"]:
            self.message_user(request, _("That preview is out of date, so nothing was changed."), "warning")
            return redirect(OVERVIEW_URL)
        decisions: dict[int, Purchase | None] = dict.fromkeys(matches["absent"] if "buy_absent" in request.POST else ())
        decisions |= {pk: Purchase(tracking_number=number, file_url=link) for pk, number, link in matches["bought"]}
        listed = [missing_list.ListedLabel(*each) for each in matches["listed"]]
        decided = missing_list.apply(listed, restoring.in_doubt(), request.user.get_username())
        decided += settling.decide_many(restoring.in_doubt(), decisions, request.user.get_username())
        missing_list.add_sales(restore, matches["lost_sales"])
        added = len(matches["lost_sales"])
        self.message_user(
            request,
            _("Labels decided: %(count)s. Added to the list of what is missing: %(added)s.")
            % {
                "count": number_format(decided, force_grouping=True),
                "added": number_format(added, force_grouping=True),
            },
        )
        return redirect(OVERVIEW_URL)
