"""The JSON API, mounted at /api/v1/."""

from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest
from django.urls import URLPattern, re_path
from ninja import NinjaAPI
from ninja.openapi.docs import Swagger
from ninja.security import HttpBearer

from packages_app.api import errors
from packages_app.models import ApiToken

DOCUMENTATION_ROUTES = ("openapi-json", "openapi-view", "api-root")


class Bearer(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> ApiToken | None:
        if found := ApiToken.find(token):
            found.record_use()
        return found


class Api(NinjaAPI):
    """API calls need a token and no session. The documentation pages need a session."""

    @property
    def urls(self) -> tuple[list[Any], str, str]:
        patterns, app, namespace = super().urls
        patterns = [*patterns, re_path(r"", errors.unknown_route)]
        for pattern in patterns:
            if isinstance(pattern, URLPattern) and pattern.name not in DOCUMENTATION_ROUTES:
                pattern.callback = login_not_required(errors.with_json_errors(pattern.callback))
        return patterns, app, namespace


api = Api(
    title="Labelkeep",
    version="1",
    description="Register packages and fetch their labels. Make a token with `labelkeep token NAME` or in the admin.",
    urls_namespace="api",
    auth=Bearer(),
    docs=Swagger(settings={"validatorUrl": None, "defaultModelsExpandDepth": 0}),
)
errors.add_handlers(api)
