"""An operator's last choices, which the next form opens with."""

from collections.abc import Mapping
from typing import Any

from django.http import HttpRequest

from packages_app.models import Habits, Package


def of(request: HttpRequest) -> Habits:
    return Habits.objects.select_related("last_package").filter(pk=request.user.pk).first() or Habits()


def remember(request: HttpRequest, package: Package, choices: Mapping[str, Any]) -> None:
    habits = Habits(pk=request.user.pk, last_package=package, choices=of(request).choices | dict(choices))
    Habits.objects.bulk_create(
        [habits], update_conflicts=True, unique_fields=["user"], update_fields=["choices", "last_package"]
    )
