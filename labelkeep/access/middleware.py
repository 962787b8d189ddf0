"""Requiring a sign-in, without losing the form that was sent after it ended."""

from collections.abc import Callable
from urllib.parse import urlsplit

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme


class SignInRequiredMiddleware(LoginRequiredMiddleware):
    """Listed before the CSRF check, since a form whose sign-in has ended may have lost its CSRF cookie too."""

    def handle_no_permission(
        self, request: HttpRequest, view_func: Callable[..., HttpResponseBase]
    ) -> HttpResponseRedirect:
        """Signing in leads back to the form's page, not to its action, and there `kept-input.js` fills it in."""
        referer = request.headers.get("Referer", "")
        if request.method != "POST" or not url_has_allowed_host_and_scheme(referer, request.get_host()):
            return super().handle_no_permission(request, view_func)
        page = urlsplit(referer)._replace(scheme="", netloc="").geturl()
        return HttpResponseRedirect(reverse("sign-in", query={"next": page, "unsent": 1}))
