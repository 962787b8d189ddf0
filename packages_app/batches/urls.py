from django.urls import path

from packages_app.batches.views import batches, buy

app_name = "batches"
urlpatterns = [
    path("batches/", batches.batch_list, name="list"),
    path("batches/buy/", buy.buy, name="buy"),
    path("batches/<int:pk>/", batches.detail, name="detail"),
    path("batches/<int:pk>/cancel/", batches.cancel_rest, name="cancel-rest"),
    path("batches/<int:pk>/approve/", batches.approve_prices, name="approve-prices"),
    path("batches/<int:pk>/results/", batches.results, name="results"),
]
