"""Limit password guessing, without letting a guesser lock the real user out.

Attempts are counted per user name, never per IP address alone, which a whole warehouse may share. A browser that has
signed in under a name before has its own count, so other people's failures do not block it.
"""

import secrets
from datetime import timedelta

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from labelkeep.access.models import SignInAttempt

WINDOW = timedelta(minutes=15)
MAX_PER_SOURCE = 5
MAX_FROM_UNKNOWN_BROWSERS = 25
KNOWN_FOR = timedelta(days=365)


def allow(request: HttpRequest, name: str) -> bool:
    """The attempt is saved before counting, so that concurrent attempts cannot all pass the limit."""
    SignInAttempt.objects.filter(at__lt=timezone.now() - WINDOW).delete()
    origin = _origin(request, name)
    attempt = SignInAttempt.objects.create(**origin)
    from_unknown_browsers = SignInAttempt.objects.filter(name=attempt.name, known_browser=False)
    allowed = SignInAttempt.objects.filter(**origin).count() <= MAX_PER_SOURCE and (
        attempt.known_browser or from_unknown_browsers.count() <= MAX_FROM_UNKNOWN_BROWSERS
    )
    if not allowed:
        attempt.delete()  # A blocked attempt does not extend the block.
    return allowed


def record_success(request: HttpRequest, response: HttpResponse, name: str) -> None:
    """Clear this source's failed attempts, and set the cookie that marks its browser as known."""
    SignInAttempt.objects.filter(**_origin(request, name)).delete()
    response.set_signed_cookie(
        _cookie_name(name),
        secrets.token_hex(16),
        max_age=KNOWN_FOR,
        path=reverse("sign-in"),
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Strict",
    )


def unblock(name: str) -> None:
    SignInAttempt.objects.filter(name=_hashed(name)).delete()


def _origin(request: HttpRequest, name: str) -> dict[str, str | bool]:
    browser_id = request.get_signed_cookie(_cookie_name(name), default="", max_age=KNOWN_FOR)
    source = browser_id or request.META.get("REMOTE_ADDR", "")[:64]
    return {"name": _hashed(name), "source": source, "known_browser": bool(browser_id)}


def _cookie_name(name: str) -> str:
    """One for each name, since people share benches. The signature covers the cookie's name."""
    return f"known_{_hashed(name)[:16]}"


def _hashed(name: str) -> str:
    return salted_hmac(__name__, name, algorithm="sha256").hexdigest()
