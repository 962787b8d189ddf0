from django.urls import path

from packages_app.orders.queue import bulk, summary, views

urlpatterns = [
    path("orders/", views.order_list, name="list"),
    path("orders/arrivals/", views.arrivals, name="arrivals"),
    path("orders/<int:pk>/row/", views.row, name="row"),
    path("orders/selected/counts/", summary.counts, name="counts"),
    path("orders/selected/prices/", summary.prices, name="prices"),
    path("orders/selected/weight/", bulk.change, {"form_class": bulk.WeightForm}, name="set-weight"),
    path("orders/selected/box/", bulk.change, {"form_class": bulk.BoxForm}, name="set-box"),
    path("orders/selected/service/", bulk.change, {"form_class": bulk.ServiceForm}, name="set-service"),
    path("orders/selected/provider/", bulk.change, {"form_class": bulk.ProviderForm}, name="set-provider"),
    path("orders/selected/sender/", bulk.change, {"form_class": bulk.SenderForm}, name="set-sender"),
    path("orders/selected/options/", bulk.change, {"form_class": bulk.OptionsForm}, name="set-options"),
    path("orders/selected/addresses/", bulk.check_addresses, name="check-addresses"),
    path("orders/selected/hold/", bulk.hold, name="hold-selected"),
    path("orders/selected/release/", bulk.release, name="release-selected"),
    path("orders/selected/cancel/", bulk.cancel, name="cancel-selected"),
    path("orders/selected/reopen/", bulk.reopen, name="reopen-selected"),
    path("orders/selected/combine/", bulk.combine, name="combine-selected"),
]
