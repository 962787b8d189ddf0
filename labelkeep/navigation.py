"""The links in every page's header: the day's work in the row, and the rest under More."""

from dataclasses import dataclass

from django.http import HttpRequest
from django.urls import reverse
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _


@dataclass(frozen=True)
class Place:
    title: Promise
    url_name: str
    key: str = ""  # Its shortcut.
    row_from: str = ""  # The narrowest screen whose row has room for it: phone, tablet or laptop. Empty: none has.
    for_admins: bool = False


@dataclass(frozen=True)
class Link:
    place: Place
    url: str
    is_current: bool


PLACES = [
    Place(_("Today"), "reports:today", "d", "phone"),
    Place(_("Orders"), "orders:list", "o", "phone"),
    Place(_("Scan"), "bench:scan", "s", "phone"),
    Place(_("Packages"), "packages:list", "/", "phone"),
    Place(_("Register"), "packages:register", "n", "tablet"),
    Place(_("Handovers"), "handovers:list", "h", "tablet"),
    Place(_("Batches"), "batches:list", "b", "laptop"),
    Place(_("Deliveries"), "reports:deliveries"),
    Place(_("Reports"), "reports:postage"),
    Place(_("Products"), "orders:products"),
    Place(_("Rules"), "orders:rules"),
    Place(_("Status"), "status:overview", row_from="laptop", for_admins=True),
    Place(_("Settings"), "admin:index", row_from="laptop", for_admins=True),
]


def links(request: HttpRequest) -> list[Link]:
    urls = {place: reverse(place.url_name) for place in PLACES if request.user.is_staff or not place.for_admins}
    path = request.path
    if request.resolver_match and "orders" in request.resolver_match.namespaces:
        # An upload's pages belong to Orders, although some of their URLs are under /batches/.
        path = path if path.startswith(reverse("orders:list")) or path in urls.values() else reverse("orders:list")
    above = [url for url in urls.values() if url == path or (url != "/" and path.startswith(url))]
    current = max(above, key=len, default=None)
    return [Link(place, url, url == current) for place, url in urls.items()]
