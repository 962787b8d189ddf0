"""The API's one error format: a code for programs, a message for people, and the fields at fault."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.exceptions import SuspiciousOperation
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.http.multipartparser import MultiPartParserError
from django.utils import translation
from django.views.decorators.csrf import csrf_exempt
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, HttpError, ValidationError

from labels.purchase.actions import NotPossible
from labels.units import stored_units
from packages_app.common.idempotency import KeyReused
from packages_app.validation import Invalid


def error(status: int, code: str, message: str, fields: dict[str, str] | None = None, **more: Any) -> JsonResponse:
    return JsonResponse({"code": code, "message": message, "fields": fields or {}, **more}, status=status)


def _invalid(fields: dict[str, str]) -> JsonResponse:
    return error(422, "invalid", "Some fields are not valid.", fields)


def _field_name(location: tuple[str | int, ...]) -> str:
    # A body's location starts with "body" and the argument's name; any other, with "query", "header" or "path".
    return ".".join(map(str, location[2:] if location[0] == "body" else location[1:])) or "body"


def unauthorized() -> JsonResponse:
    response = error(401, "unauthorized", "Send a valid token as 'Authorization: Bearer TOKEN'.")
    response["WWW-Authenticate"] = "Bearer"
    return response


def add_handlers(api: NinjaAPI) -> None:
    """For errors that any call may raise. A feature adds its own with `api.exception_handler`."""
    responses: dict[type[Exception], Callable[[Any], JsonResponse]] = {
        ValidationError: lambda exc: _invalid({_field_name(item["loc"]): item["msg"] for item in exc.errors}),
        Invalid: lambda exc: _invalid(exc.problems),
        KeyReused: lambda exc: error(
            422, "key_reused", "This key was used with another body.", {"Idempotency-Key": "Use a new key."}
        ),
        NotPossible: lambda exc: error(409, "not_possible", str(exc)),
        MultiPartParserError: lambda exc: error(400, "bad_request", "The multipart body cannot be read."),
        AuthenticationError: lambda exc: unauthorized(),
        Http404: lambda exc: error(404, "not_found", "There is nothing with that id."),
        HttpError: lambda exc: error(exc.status_code, "bad_request", "The body is not valid JSON."),
        SuspiciousOperation: lambda exc: error(400, "bad_request", "The request has too many parameters."),
    }
    for kind, respond in responses.items():
        api.add_exception_handler(kind, lambda request, exc, respond=respond: respond(exc))  # type: ignore[misc]


@csrf_exempt
def unknown_route(request: HttpRequest) -> HttpResponse:
    return error(404, "not_found", "There is no such call.")


def with_json_errors(view: Callable[..., Any]) -> Callable[..., Any]:
    """Answer in English and grams, and replace Ninja's plain-text 405 with the JSON error format."""

    @wraps(view)
    def wrapper(request: HttpRequest, **arguments: Any) -> HttpResponse:
        translation.activate("en")  # For the rest of the request, so a streamed body and Content-Language follow.
        with stored_units():
            response = view(request, **arguments)
        if response.status_code != 405:
            return response
        not_allowed = error(405, "method_not_allowed", f"Use {response['Allow']}.")
        not_allowed["Allow"] = response["Allow"]
        return not_allowed

    return wrapper


def body_limit(max_bytes: int) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    def decorate(view: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(view)
        def wrapper(request: HttpRequest, **arguments: Any) -> HttpResponse:
            if int(request.META.get("CONTENT_LENGTH") or 0) > max_bytes:
                return error(413, "too_large", f"The body has more than {max_bytes} bytes.")
            return view(request, **arguments)

        return wrapper

    return decorate
