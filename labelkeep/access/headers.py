"""Middleware that sets the Content-Security-Policy and forbids caching on every response."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.utils.cache import add_never_cache_headers

POLICY = "; ".join(
    [
        "default-src 'none'",
        "script-src 'self'",
        "style-src 'self'",
        "img-src 'self' data:",  # The logo's preview, and the icons of the API's page.
        "connect-src 'self'",
        "frame-src blob:",  # Print fetches the PDF, then shows it in a frame.
        "frame-ancestors 'self'",  # That frame inherits this policy.
        "form-action 'self'",
        "base-uri 'none'",
    ]
)

View = Callable[[HttpRequest], HttpResponse]


def security_headers(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response["Content-Security-Policy"] = POLICY
        add_never_cache_headers(response)
        return response

    return middleware
