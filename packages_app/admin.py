"""Django looks here for the app's admin pages. Each feature has its own."""

import packages_app.api.admin
import packages_app.bench.admin
import packages_app.packages.admin
import packages_app.shops.admin  # noqa: F401
