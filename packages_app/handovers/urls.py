from django.urls import path

from packages_app.handovers import views

app_name = "handovers"
urlpatterns = [
    path("handovers/", views.handover_list, name="list"),
    path("handovers/by-scanner/", views.open_by_scanner, name="by-scanner"),
    path("handovers/<int:pk>/", views.detail, name="detail"),
    path("handovers/<int:pk>/take-all/", views.take_all, name="take-all"),
    path("handovers/<int:pk>/close/", views.close, name="close"),
    path("handovers/<int:pk>/discard/", views.discard, name="discard"),
    path("handovers/<int:pk>/list.pdf", views.list_pdf, name="pdf"),
    path("handovers/<int:pk>/manifests/<int:manifest_id>.pdf", views.manifest_pdf, name="manifest-pdf"),
    path("handovers/<int:pk>/manifests/<int:manifest_id>/retry/", views.retry_manifest, name="retry-manifest"),
    path("handovers/<int:pk>/manifests/<int:manifest_id>/skip/", views.skip_manifest, name="skip-manifest"),
]
