"""The liveness check, the sandbox's on and off switch, and the error pages."""

import errno
import sys

from django.contrib.admin.views.decorators import staff_member_required
from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError, InterfaceError, OperationalError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from labelkeep.access.middleware import page_of_form
from labelkeep.embedded_sandbox import embedded_sandbox
from labels.models import Health
from packages_app.api import errors

RETRY_AFTER_S = 5
API_CODES = {400: "bad_request", 403: "forbidden", 404: "not_found", 500: "server_error", 503: "storage_unavailable"}


@login_not_required
@require_safe
@never_cache
def healthz(request: HttpRequest) -> HttpResponse:
    """Only the database is checked. The site is healthy during a provider's outage, since it still stores packages."""
    try:
        Health.objects.exists()
    except DatabaseError:
        return JsonResponse({"status": "database unavailable"}, status=503)
    return JsonResponse({"status": "ok"})


@require_POST
@staff_member_required
def switch_sandbox(request: HttpRequest) -> HttpResponse:
    if not embedded_sandbox.sandbox:
        raise Http404
    embedded_sandbox.sandbox.switches.down = request.POST.get("carrier") == "off"
    if request.headers.get("HX-Request"):  # The banner alone changes, so a half-typed form stays.
        return render(request, "site/banners.html")
    back = request.headers.get("Referer", "")
    return redirect(back if url_has_allowed_host_and_scheme(back, request.get_host()) else "/")


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    text = _("If you reached Labelkeep by a new name, an admin must add that name to LABELKEEP_ALLOWED_HOSTS.")
    return _error(request, 400, _("This request cannot be accepted"), text)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _error(request, 403, _("Your account cannot open this page"), _("Ask an admin if you need it."))


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    text = _("Nothing was saved. Open the form and send it again. Labelkeep needs cookies to be allowed.")
    return _error(request, 403, _("This form has expired"), text, form_url=page_of_form(request))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _error(request, 404, _("There is no such page"), _("Check the address, or search the list of packages."))


def server_error(request: HttpRequest) -> HttpResponse:
    if heading := _storage_error_heading(sys.exception()):
        text = _(
            "Everything saved earlier is safe. Tell an admin, then send this again. "
            "If you were registering a package, look for it in the list first."
        )
        response = _error(request, 503, heading, text)
        response["Retry-After"] = RETRY_AFTER_S
        return response
    text = _("The cause is in the server’s log. If you were registering a package, look for it in the list first.")
    return _error(request, 500, _("Something went wrong"), text)


def _storage_error_heading(error: BaseException | None) -> str:
    cause = error and error.__cause__
    sqlite_code, postgresql_code = getattr(cause, "sqlite_errorname", ""), getattr(cause, "sqlstate", "")
    is_disk_full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    if is_disk_full or sqlite_code == "SQLITE_FULL" or postgresql_code == "53100":
        return _("The server’s disk is full")
    if sqlite_code.startswith("SQLITE_IOERR"):  # Also what SQLite calls a quota or a file size limit.
        return _("The server’s disk is full or failing")
    return _("The database is not available") if isinstance(error, OperationalError | InterfaceError) else ""


def _error(request: HttpRequest, status: int, heading: str, text: str, *, form_url: str = "") -> HttpResponse:
    if request.path.startswith("/api/"):
        return errors.error(status, API_CODES[status], f"{heading}. {text}")
    # Rendered without the request: the session and the database may be what failed.
    context = {"status": status, "heading": heading, "text": text, "form_url": form_url}
    return HttpResponse(render_to_string("site/error.html", context), status=status)
