"""Refuse query parameters that a call would ignore, since a mistyped filter must not look as if it had worked."""

from functools import wraps
from typing import Any

from django.http import HttpRequest
from ninja.operation import Operation
from ninja.params.models import QueryModel

from packages_app.validation import Invalid


def refuse_ignored_parameters(operation: Operation) -> None:
    """The check runs after authentication, and before the call does anything."""
    models: list[Any] = [model for model in operation.models if issubclass(model, QueryModel)]
    known = [name for model in models for name in model.__ninja_flatten_map__]
    lists = [name for model in models for name in getattr(model, "__ninja_collection_fields__", [])]
    unknown = f"Unknown parameter. This call takes {', '.join(known) or 'none'}."
    view = operation.view_func

    @wraps(view)
    def checked(request: HttpRequest, **arguments: Any) -> Any:
        problems = {
            name: "Give it only once." if name in known else unknown
            for name, values in request.GET.lists()
            if name not in known or (len(set(values)) > 1 and name not in lists)
        }
        if problems:
            raise Invalid(problems)
        return view(request, **arguments)

    operation.view_func = checked
