from django.urls import path

from packages_app.orders.detail import views

urlpatterns = [path("orders/<int:pk>/", views.detail, name="detail")]
