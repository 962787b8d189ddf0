"""Requiring a sign-in, without losing the form that was sent after it ended."""

from collections.abc import Callable
from urllib.parse import urlsplit

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme


def page_of_form(request: HttpRequest) -> str:
    """The URL of the page of this site that the form was sent from, or an empty string."""
    referer = request.headers.get("Referer", "")
    return referer if request.method == "POST" and url_has_allowed_host_and_scheme(referer, request.get_host()) else ""


class SignInRequiredMiddleware(LoginRequiredMiddleware):
    """Listed before the CSRF check, since a form whose sign-in has ended may have lost its CSRF cookie too."""

    def handle_no_permission(
        self, request: HttpRequest, view_func: Callable[..., HttpResponseBase]
    ) -> HttpResponseRedirect:
        """Signing in leads back to the form's page, not to its action, and there `kept-input.js` fills it in."""
        if not (referer := page_of_form(request)):
            return super().handle_no_permission(request, view_func)
        page = urlsplit(referer)._replace(scheme="", netloc="").geturl()
        return HttpResponseRedirect(reverse("sign-in", query={"next": page, "unsent": 1}))
