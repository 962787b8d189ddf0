"""What pages show of packages whose order changed after their label was bought."""

from django import template

from packages_app.models import Package
from packages_app.orders.following.package_warnings import Difference, difference_of

register = template.Library()


@register.filter
def difference(package: Package) -> Difference | None:
    return difference_of(package) if package.order_id and not package.erased_at else None
