"""What the pages of orders show of shops."""

from django import template

from packages_app.shops import health
from packages_app.shops.pages.order_link import link_of

register = template.Library()
register.simple_tag(health.of_all_shops, name="shops_health")
register.filter("shop_link", link_of)
