from django.urls import path

from packages_app.reports.postage.views import postage
from packages_app.reports.tracking_files.views import tracking_file
from packages_app.reports.views import deliveries, today, unused
from packages_app.reports.views.package_export import export_packages

app_name = "reports"
urlpatterns = [
    path("", today.today, name="today"),
    path("reports/", postage, name="postage"),
    path("reports/deliveries/", deliveries.deliveries, name="deliveries"),
    path("prints/all/", today.print_all, name="print-all"),
    path("packages/tracking-file/", tracking_file, name="tracking-file"),
    path("packages/export/", export_packages, name="export-packages"),
    path("packages/unused/", unused.unused, name="unused"),
]
