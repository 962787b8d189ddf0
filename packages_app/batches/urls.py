from django.urls import path

from packages_app.batches.views import batches, buy, warnings

app_name = "batches"
urlpatterns = [
    path("batches/", batches.batch_list, name="list"),
    path("batches/buy/", buy.buy, name="buy"),
    path("batches/<int:pk>/", batches.detail, name="detail"),
    path("batches/<int:pk>/cancel/", batches.cancel_rest, name="cancel-rest"),
    path("batches/<int:pk>/approve/", batches.approve_prices, name="approve-prices"),
    path("packages/<int:pk>/ship-anyway/", warnings.ship_anyway, name="ship-anyway"),
    path("packages/<int:pk>/rebuy/", warnings.rebuy, name="rebuy"),
    path("batches/<int:pk>/results/<int:number>.<kind>", batches.earlier_results, name="earlier-results"),
    path("batches/<int:pk>/results/", batches.results, name="results"),
]
