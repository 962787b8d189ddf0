from django.urls import include, path

from packages_app.api.root import api
from packages_app.batches import urls as batches_urls
from packages_app.batches.api import batches, warnings
from packages_app.bench import urls as bench_urls
from packages_app.bench.api import batches as batch_papers
from packages_app.bench.api import packages as package_papers
from packages_app.handovers import urls as handovers_urls
from packages_app.handovers.api import handovers, manifests
from packages_app.orders import urls as orders_urls
from packages_app.orders.api import orders
from packages_app.packages import urls as packages_urls
from packages_app.packages.api import actions, lookups, packages, replacements
from packages_app.reports import urls as reports_urls
from packages_app.shops.pages import urls as shops_urls

for calls in (
    packages,
    package_papers,
    actions,
    replacements,
    warnings,
    lookups,
    orders,
    batches,
    batch_papers,
    handovers,
    manifests,
):
    api.add_router("", calls.router)

urlpatterns = [
    path("api/v1/", api.urls),
    path("", include(reports_urls)),
    path("", include(packages_urls)),
    path("", include(orders_urls)),
    path("", include(batches_urls)),
    path("", include(bench_urls)),
    path("", include(handovers_urls)),
    path("", include(shops_urls)),
]
