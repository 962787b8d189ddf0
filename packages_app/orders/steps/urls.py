from django.urls import path

from packages_app.orders.steps import views

urlpatterns = [
    path("orders/weights/", views.weights_step, name="weights"),
    path("orders/services/", views.services_step, name="services"),
    path("orders/services/providers/<int:provider_id>/", views.more_services, name="more-services"),
]
