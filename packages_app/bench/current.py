"""The bench that a browser belongs to. It is kept in a cookie, so that it outlasts a sign-out."""

from collections.abc import Mapping

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from labels.models.printer import paper_choices
from packages_app.common.fields import whole_number
from packages_app.models import Bench

COOKIE_AGE_S = 400 * 24 * 3600  # The longest that browsers allow.


def bench_of(request: HttpRequest) -> Bench:
    if not hasattr(request, "_bench"):
        request._bench = _bench_from_cookies(request.COOKIES)  # type: ignore[attr-defined]
    return request._bench  # type: ignore[attr-defined]


def _bench_from_cookies(cookies: Mapping[str, str]) -> Bench:
    """`bench` holds a bench's id, or a paper size for the browser's print dialog, whose sheet is then in `place`."""
    choice = cookies.get("bench", "")
    if choice.isascii() and choice.isdigit() and len(choice) < 10:
        return Bench.objects.select_related("printer").filter(pk=int(choice)).first() or Bench()
    if choice not in dict(paper_choices()):
        return Bench()
    return Bench(dialog_paper=choice, next_place=whole_number(cookies.get("place", "")) or 1)


def needs_tap(request: HttpRequest) -> bool:
    """Whether nothing prints until the operator taps. The page's script sets the cookie on tablets and phones."""
    return request.COOKIES.get("needs_tap") == "1" and not bench_of(request).printer


def is_kiosk(request: HttpRequest) -> bool:
    """Whether this browser is said to print with no dialog. A page cannot find that out."""
    return request.COOKIES.get("kiosk") == "1"


def set_next_place(request: HttpRequest, place: int) -> None:
    bench = bench_of(request)
    bench.next_place = place
    if bench.pk:
        Bench.objects.filter(pk=bench.pk).update(next_place=place)
    else:
        request._place_to_remember = place  # type: ignore[attr-defined]


def remember_place(request: HttpRequest, response: HttpResponse) -> None:
    if place := getattr(request, "_place_to_remember", None):
        _set_cookie(response, "place", str(place))


def remember_fresh_sheet(response: HttpResponse) -> None:
    _set_cookie(response, "place", "1")


def remember_bench(response: HttpResponse, choice: str) -> None:
    _set_cookie(response, "bench", choice)


def remember_kiosk(response: HttpResponse, *, is_on: bool) -> None:
    _set_cookie(response, "kiosk", str(int(is_on)))


def _set_cookie(response: HttpResponse, name: str, value: str) -> None:
    response.set_cookie(name, value, COOKIE_AGE_S, httponly=True, samesite="Lax", secure=settings.SESSION_COOKIE_SECURE)
