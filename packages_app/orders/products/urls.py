from django.urls import path

from packages_app.orders.products import views

urlpatterns = [
    path("orders/products/", views.product_list, name="products"),
    path("orders/products/edit/", views.edit_product, name="product"),
    path("orders/products/delete/", views.delete_product, name="delete-product"),
    path("orders/products/import/", views.import_products, name="import-products"),
    path("orders/products/export.csv", views.export_products, {"kind": "csv"}, name="products-csv"),
    path("orders/products/export.xlsx", views.export_products, {"kind": "xlsx"}, name="products-xlsx"),
]
