"""The admin of anything whose secret is made by a form and shown once."""

from typing import Any

from django.contrib import admin, messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from packages_app.common.idempotency import IdempotencyKey
from packages_app.models.token import SecretRequest


class SecretPage(TemplateResponse):
    """Shows a new secret in answer to the form itself. A redirect would have to store it in a cookie or session."""


class SecretAdmin(admin.ModelAdmin):
    """Reloading a `SecretPage` sends its form again, which must neither make nor replace a secret."""

    already_made: Any

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if request.method != "POST":
            return super().changeform_view(request, *args, **kwargs)
        # The form's CSRF token differs each time the page is opened, so only a repeat has the same digest.
        key = IdempotencyKey.of([request.path, dict(request.POST.lists())], None).key
        with transaction.atomic():
            record, is_new = SecretRequest.objects.get_or_create(key=key)
            if not is_new:
                messages.warning(request, self.already_made)
                return redirect(f"admin:{self.opts.app_label}_{self.opts.model_name}_changelist")
            response = super().changeform_view(request, *args, **kwargs)
            if not isinstance(response, SecretPage):
                record.delete()
        return response
