"""The one-time set-up link, used in place of a default password."""

import secrets

from django.contrib.auth.models import User
from django.urls import reverse
from django.utils.crypto import constant_time_compare

from labelkeep.models import SetupLink


def is_needed() -> bool:
    return not User.objects.filter(is_superuser=True, is_active=True).exists()


def get_or_create_path() -> str:
    """The link's path, the same in every process until it is used. Empty once there is an admin."""
    if not is_needed():
        SetupLink.objects.all().delete()
        return ""
    link, _ = SetupLink.objects.get_or_create(pk=1, defaults={"token": secrets.token_urlsafe(24)})
    return reverse("set-up", args=[link.token])


def is_valid(token: str) -> bool:
    link = SetupLink.objects.first()
    return link is not None and constant_time_compare(link.token, token) and is_needed()


def consume(token: str) -> bool:
    """Returns True to exactly one caller. Call it in the transaction that creates the admin."""
    deleted, _ = SetupLink.objects.filter(token=token).delete()
    return bool(deleted)
