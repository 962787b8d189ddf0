from django.urls import include, path

app_name = "orders"
urlpatterns = [
    path("", include("packages_app.orders.products.urls")),
    path("", include("packages_app.orders.rules.urls")),
    path("", include("packages_app.orders.queue.urls")),
    path("", include("packages_app.orders.detail.urls")),
    path("", include("packages_app.orders.uploads.urls")),
    path("", include("packages_app.orders.steps.urls")),
]
