"""Upload the logo, and see it as it will print."""

import base64
from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html
from django.utils.text import format_lazy
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from labels.documents import BadFile, one_bit_logo
from labels.models import Logo

_MAX_MB = 5


class LogoForm(forms.ModelForm):
    picture = forms.FileField(
        label=gettext_lazy("Picture"),
        widget=forms.FileInput(attrs={"accept": "image/png,image/jpeg,image/gif"}),
        help_text=format_lazy(
            gettext_lazy("PNG, JPEG or GIF, up to {size} MB. It prints in black, up to 22 mm wide and tall."),
            size=_MAX_MB,
        ),
    )

    class Meta:
        model = Logo
        fields = ["picture"]

    def clean_picture(self) -> None:
        upload = self.cleaned_data["picture"]
        if upload.size > _MAX_MB * 1_000_000:
            raise forms.ValidationError(_("The file is larger than %(max_mb)s MB.") % {"max_mb": _MAX_MB})
        try:
            self.instance.png = one_bit_logo(upload.read())
        except BadFile as error:
            raise forms.ValidationError(str(error)) from error


@admin.register(Logo)
class LogoAdmin(admin.ModelAdmin):
    form = LogoForm
    fields = ["as_printed", "picture"]
    readonly_fields = ["as_printed"]

    @admin.display(description=gettext_lazy("as printed"))
    def as_printed(self, logo: Logo) -> str:
        if not logo.png:
            return _("Labels have no logo.")
        picture = '<img src="data:image/png;base64,{}" alt="{}">'
        return format_html(picture, base64.b64encode(logo.png).decode(), _("The logo"))

    def has_add_permission(self, request: HttpRequest) -> bool:
        return super().has_add_permission(request) and not Logo.objects.exists()

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        if not self.has_view_or_change_permission(request):
            raise PermissionDenied
        if Logo.objects.exists():
            return redirect("admin:labels_logo_change", 1)
        return redirect("admin:labels_logo_add")
