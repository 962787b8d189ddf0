"""Django's admin behind the site's own sign-in page."""

from typing import Any

from django.contrib import admin
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.decorators import method_decorator
from django.utils.translation import gettext_lazy as _

from labelkeep import admin_index


class AdminSite(admin.AdminSite):
    site_header = site_title = "Labelkeep"
    index_title = _("Settings")
    enable_nav_sidebar = False  # The lists need the width.
    empty_value_display = "–"

    def index(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> TemplateResponse:
        app_list = self.get_app_list(request)
        sections = {
            "settings_groups": admin_index.groups(admin_index.SETTINGS, app_list),
            "inspect_groups": admin_index.groups(admin_index.INSPECT, app_list),
        }
        return super().index(request, sections | (extra_context or {}))

    def app_index(self, request: HttpRequest, app_label: str, extra_context: dict[str, Any] | None = None) -> Any:
        """Pages are grouped by what they are for, and not by Django app."""
        return redirect("admin:index")

    @method_decorator(login_not_required)
    def login(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        if request.user.is_authenticated and not self.has_permission(request):
            raise PermissionDenied
        return redirect_to_login(request.GET.get("next") or reverse("admin:index"))
