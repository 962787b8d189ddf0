from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from labels.documents import BadFile
from packages_app.api.errors import error
from packages_app.bench.current import remember_place


class BadFileMiddleware(MiddlewareMixin):
    """One answer for every page and call whose stored file is damaged or too slow to draw."""

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if not isinstance(exception, BadFile):
            return None
        if request.path.startswith("/api/"):
            return error(409, "not_possible", str(exception))
        context = {"status": 409, "heading": _("This file cannot be shown or printed"), "text": str(exception)}
        return render(request, "site/error.html", context, status=409)


class SheetPlaceMiddleware(MiddlewareMixin):
    """Keeps the sheet's next place for a browser that has no stored bench."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        remember_place(request, response)
        return response
