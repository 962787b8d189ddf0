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

PAGES = ("openapi-json", "openapi-view", "api-root")


class Bearer(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> ApiToken | None:
        if found := ApiToken.find(token):
            found.record_use()
        return found


class Api(NinjaAPI):
    """The calls need a token instead of a sign-in. The pages that describe them need a sign-in."""

    @property
    def urls(self) -> tuple[list[Any], str, str]:
        patterns, app, namespace = super().urls
        patterns = [*patterns, re_path(r"", errors.no_such_call)]
        for pattern in patterns:
            if isinstance(pattern, URLPattern) and pattern.name not in PAGES:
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
