"""The bench that a browser belongs to. It is kept in a cookie, so that it outlasts a sign-out."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from labels.models.printer import paper_choices
from packages_app.models import Bench

COOKIE_AGE_S = 400 * 24 * 3600  # The longest that browsers allow.


def bench_of(request: HttpRequest) -> Bench:
    if not hasattr(request, "_bench"):
        request._bench = _bench_from_cookie(request.COOKIES.get("bench", ""))  # type: ignore[attr-defined]
    return request._bench  # type: ignore[attr-defined]


def _bench_from_cookie(choice: str) -> Bench:
    """The cookie holds a bench's id, or a paper size for the browser's print dialog."""
    if choice.isascii() and choice.isdigit() and len(choice) < 10:
        return Bench.objects.select_related("printer").filter(pk=int(choice)).first() or Bench()
    return Bench(dialog_paper=choice) if choice and choice in dict(paper_choices()) else Bench()


def remember_bench(response: HttpResponse, choice: str) -> None:
    response.set_cookie(
        "bench", choice, COOKIE_AGE_S, httponly=True, samesite="Lax", secure=settings.SESSION_COOKIE_SECURE
    )
