"""The read-only admin for carriers' manifests. They are retried on their handover's page."""

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from labels.admin.display import LargeTableAdmin, badge, format_due, truncated
from labels.models import Manifest

TONES: dict[str, str] = {Manifest.State.MAKING: "waiting", Manifest.State.FAILED: "needs_attention"}


@admin.register(Manifest)
class ManifestAdmin(LargeTableAdmin):
    list_display = ["__str__", "provider", "ship_date", "count", "progress", "tries", "next_try", "error"]
    list_filter = ["state", "provider"]
    exclude = ["lease", "labels", "timer", "settle_s"]
    sortable_by = ()

    def get_queryset(self, request: HttpRequest) -> QuerySet[Manifest]:
        return super().get_queryset(request).prefetch_related("provider")

    @admin.display(description=_("state"))
    def progress(self, manifest: Manifest) -> str:
        return badge(TONES.get(manifest.state, manifest.state), manifest.get_state_display())

    @admin.display(description=_("next try"))
    def next_try(self, manifest: Manifest) -> str:
        return format_due(manifest.due_at)

    @admin.display(description=_("last error"))
    def error(self, manifest: Manifest) -> str:
        return truncated(manifest.last_error)
