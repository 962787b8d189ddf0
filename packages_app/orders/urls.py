from django.urls import include, path

from packages_app.orders.views import upload

app_name = "orders"
urlpatterns = [
    path("", include("packages_app.orders.products.urls")),
    path("", include("packages_app.orders.rules.urls")),
    path("", include("packages_app.orders.queue.urls")),
    path("", include("packages_app.orders.detail.urls")),
    path("batches/new/", upload.new_batch, name="upload"),
    path("batches/template.csv", upload.template, {"kind": "csv"}, name="template-csv"),
    path("batches/template.xlsx", upload.template, {"kind": "xlsx"}, name="template-xlsx"),
]
