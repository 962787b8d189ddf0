from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from labels.models.label import Erased
from packages_app.api.errors import error


class ErasedMiddleware(MiddlewareMixin):
    """One answer for every page and call that would draw an erased label."""

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if not isinstance(exception, Erased):
            return None
        heading, text = _("This label was erased"), _("Its address and files are no longer kept.")
        if request.path.startswith("/api/"):
            return error(410, "erased", f"{heading}. {text}")
        return render(request, "site/error.html", {"status": 410, "heading": heading, "text": text}, status=410)
