from django.urls import path

from packages_app.orders.uploads import preview, views

urlpatterns = [
    path("batches/new/", views.new_batch, name="upload"),
    path("batches/template.csv", views.template, {"kind": "csv"}, name="template-csv"),
    path("batches/template.xlsx", views.template, {"kind": "xlsx"}, name="template-xlsx"),
    path("batches/preview/<uuid:pk>/", preview.preview, name="preview"),
    path("batches/preview/<uuid:pk>/rows/", preview.rows, name="upload-rows"),
    path("batches/preview/<uuid:pk>/again/", preview.ship_row_again, name="ship-again"),
    path("batches/preview/<uuid:pk>/columns/", views.columns, name="columns"),
    path("batches/preview/<uuid:pk>/discard/", views.discard, name="discard"),
]
