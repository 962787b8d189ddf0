from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from packages_app.common.secret_admin import SecretAdmin, SecretPage
from packages_app.models import ApiToken


@admin.register(ApiToken)
class ApiTokenAdmin(SecretAdmin):
    already_made = gettext_lazy(
        "That token was already made, and is shown only once. If you did not copy it, revoke it and add another."
    )
    list_display = ["name", "hint", "created_at", "last_used_at", "revoked_at"]
    actions = ["revoke"]

    @admin.action(description=gettext_lazy("Revoke"), permissions=["change"])
    def revoke(self, request: HttpRequest, tokens: Any) -> None:
        for token in tokens.filter(revoked_at=None):
            tokens.filter(pk=token.pk).update(revoked_at=timezone.now())
            self.log_change(request, token, "Revoked.")
            self.message_user(request, _("%(token)s is revoked.") % {"token": token})

    def has_delete_permission(self, request: HttpRequest, obj: ApiToken | None = None) -> bool:
        return False  # Package histories refer to it, so it is revoked instead.

    def save_model(self, request: HttpRequest, obj: ApiToken, form: forms.ModelForm, change: bool) -> None:
        if not change:
            obj.fresh_secret = obj.new_secret()  # type: ignore[attr-defined]
        super().save_model(request, obj, form, change)

    def response_add(self, request: HttpRequest, obj: ApiToken, post_url_continue: str | None = None) -> Any:
        context = {"token": obj, "secret": obj.fresh_secret}  # type: ignore[attr-defined]
        return SecretPage(request, "packages/new_token.html", context)
