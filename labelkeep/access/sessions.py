"""Signing a person out of every browser."""

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.utils import timezone

from labels.chunking import chunked


def end_all(user: User) -> None:
    """Django only ignores the sessions of an inactive account, so they would work again once it is switched on."""
    unexpired = Session.objects.filter(expire_date__gt=timezone.now()).iterator()
    keys = [session.pk for session in unexpired if session.get_decoded().get(SESSION_KEY) == str(user.pk)]
    for chunk in chunked(keys):
        Session.objects.filter(pk__in=chunk).delete()
