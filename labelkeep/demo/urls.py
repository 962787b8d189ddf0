"""The site's URLs plus the demo's sign-in link, which a real site does not have."""

from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.crypto import constant_time_compare

from labelkeep import urls
from labelkeep.demo import seed
from labelkeep.urls import handler400, handler403, handler404, handler500  # noqa: F401


@login_not_required
def sign_in(request: HttpRequest, token: str) -> HttpResponse:
    if not constant_time_compare(token, seed.token()):
        raise Http404
    login(request, seed.demo_user())
    return redirect("packages:list")


urlpatterns = [path("demo/<str:token>/", sign_in, name="demo-sign-in"), *urls.urlpatterns]
