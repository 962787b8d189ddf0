from django.urls import path

from packages_app.orders.views import preview, upload

app_name = "orders"
urlpatterns = [
    path("batches/new/", upload.new_batch, name="upload"),
    path("batches/template.csv", upload.template, {"kind": "csv"}, name="template-csv"),
    path("batches/template.xlsx", upload.template, {"kind": "xlsx"}, name="template-xlsx"),
    path("batches/preview/<uuid:pk>/", preview.preview, name="preview"),
    path("batches/preview/<uuid:pk>/columns/", preview.columns, name="columns"),
    path("batches/preview/<uuid:pk>/expected/", preview.expected, name="expected"),
    path("batches/preview/<uuid:pk>/discard/", preview.discard, name="discard"),
]
