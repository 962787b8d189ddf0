from django.contrib import admin
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.urls import include, path

from labelkeep import views
from labelkeep.access.views import ChangePassword, SignIn
from labelkeep.first_run.views import set_up
from labelkeep.health.metrics import metrics
from labelkeep.health.readiness import readyz

urlpatterns = [
    path("healthz", views.healthz, name="healthz"),
    path("readyz", readyz, name="readyz"),
    path("metrics", metrics, name="metrics"),
    path("sign-in/", SignIn.as_view(), name="sign-in"),
    path("password/", ChangePassword.as_view(), name="password"),
    path("sign-out/", login_not_required(LogoutView.as_view()), name="sign-out"),
    path("set-up/<str:token>/", set_up, name="set-up"),
    path("practice-carrier/", views.switch_sandbox, name="practice-carrier"),
    path("admin/", admin.site.urls),
    path("", include("packages_app.urls")),
    path("", include("labelkeep.status.urls")),
]

handler400 = views.bad_request
handler403 = views.forbidden
handler404 = views.not_found
handler500 = views.server_error
