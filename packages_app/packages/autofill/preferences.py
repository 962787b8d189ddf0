"""An operator's last choices, which the next form opens with."""

from collections.abc import Mapping
from typing import Any

from django.http import HttpRequest

from packages_app.models import FormPreferences, Package


def for_user(request: HttpRequest) -> FormPreferences:
    return (
        FormPreferences.objects.select_related("last_package").filter(pk=request.user.pk).first() or FormPreferences()
    )


def remember(request: HttpRequest, package: Package, choices: Mapping[str, Any]) -> None:
    preferences = FormPreferences(
        pk=request.user.pk, last_package=package, choices=for_user(request).choices | dict(choices)
    )
    FormPreferences.objects.bulk_create(
        [preferences], update_conflicts=True, unique_fields=["user"], update_fields=["choices", "last_package"]
    )
