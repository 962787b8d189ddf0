from django.urls import path

from packages_app.batches import views

app_name = "batches"
urlpatterns = [
    path("batches/", views.batch_list, name="list"),
    path("batches/<int:pk>/", views.detail, name="detail"),
    path("batches/<int:pk>/cancel/", views.cancel_rest, name="cancel-rest"),
    path("batches/<int:pk>/approve/", views.approve_prices, name="approve-prices"),
    path("batches/<int:pk>/results/", views.results, name="results"),
]
