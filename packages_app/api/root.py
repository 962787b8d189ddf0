"""The JSON API, mounted at /api/v1/."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.decorators import login_not_required, login_required
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, re_path
from ninja import NinjaAPI
from ninja.openapi.docs import Swagger
from ninja.security import HttpBearer

from packages_app.api import errors, query
from packages_app.models import ApiToken

DOCUMENTATION_ROUTES = ("openapi-view", "api-root")


class Bearer(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> ApiToken | None:
        if found := ApiToken.find(token):
            found.record_use()
        return found


def actor(request: HttpRequest) -> str:
    return request.auth.actor  # type: ignore[attr-defined]


def _with_token_or_session(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    def wrapper(request: HttpRequest) -> HttpResponse:
        if request.user.is_authenticated or "Authorization" not in request.headers:
            return login_required(view)(request)
        return view(request) if Bearer()(request) else errors.unauthorized()

    return wrapper


class Api(NinjaAPI):
    """API calls need a token and no session. The documentation pages need a session, and their document either."""

    @property
    def urls(self) -> tuple[list[Any], str, str]:
        patterns, app, namespace = super().urls
        for router in self._get_bound_routers():
            for path in router.path_operations.values():
                for operation in path.operations:
                    query.refuse_ignored_parameters(operation)
        patterns = [*patterns, re_path(r"", errors.unknown_route)]
        for pattern in patterns:
            if isinstance(pattern, URLPattern) and pattern.name not in DOCUMENTATION_ROUTES:
                view = _with_token_or_session(pattern.callback) if pattern.name == "openapi-json" else pattern.callback
                pattern.callback = login_not_required(errors.with_json_errors(view))
        return patterns, app, namespace

    def get_openapi_schema(self, **options: Any) -> Any:
        """Any call can answer 422, to a query parameter that it does not take."""
        schema = super().get_openapi_schema(**options)
        for calls in schema["paths"].values():
            for call in calls.values():
                call["responses"].setdefault(422, call["responses"][401] | {"description": "Unprocessable Content"})
        return schema


api = Api(
    title="Labelkeep",
    version="1",
    description="Register packages and fetch their labels. Make a token with `labelkeep token NAME` or in the admin.",
    urls_namespace="api",
    auth=Bearer(),
    docs=Swagger(settings={"validatorUrl": None, "defaultModelsExpandDepth": 0}),
)
errors.add_handlers(api)
