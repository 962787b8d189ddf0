"""Signing a request to WooCommerce, and telling what its reply means."""

import base64
import uuid
from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode, urlsplit

from django.utils.translation import gettext as _
from oauthlib import oauth1

from labels.providers.errors import AccountTrouble, InDoubt, NotProcessed, ProviderError, Refused
from labels.providers.json_values import Json, as_dict, as_dicts, as_text
from labels.providers.statuses import error_for
from labels.providers.transport import Reply
from packages_app.models import Shop
from packages_app.shops.connectors.woocommerce.texts import from_html

PER_PAGE = 100  # The most that WooCommerce allows.


class Deleted(Refused):
    """WooCommerce itself says that there is no such order or product. Any other 404 means a wrong URL."""


class Client:
    def __init__(self, shop: Shop, request: Callable[..., Reply]) -> None:
        self._shop = shop
        self._request = request

    def get(self, path: str, **query: object) -> Json:
        found = self._read(path, query)
        if not as_dict(found).get("id"):
            raise NotProcessed(_not_woocommerce())
        return as_dict(found)

    def get_list(self, path: str, **query: object) -> list[Json]:
        found = self._read(path, {"per_page": PER_PAGE} | query)
        if not isinstance(found, list):
            raise NotProcessed(_not_woocommerce())
        return as_dicts(found)

    def write(self, method: str, path: str, body: Json) -> Json:
        written = as_dict(self._call(method, path, {}, body))
        if not written.get("id"):
            raise InDoubt(_not_woocommerce())
        return written

    def _read(self, path: str, query: dict[str, object]) -> Any:
        try:
            # A URL that never repeats gets past the caches that hosts put in front of WordPress.
            return self._call("GET", path, query | {"_": uuid.uuid4().hex})
        except InDoubt as error:
            raise NotProcessed(str(error)) from error

    def _call(self, method: str, path: str, query: dict[str, object], body: Json | None = None) -> Any:
        url = f"{self._shop.url.rstrip('/')}/wp-json/wc/v3/{path}" + (f"?{urlencode(query)}" if query else "")
        url, headers = self._signed(method, url)
        reply = self._request(method, url, headers=headers, body=body)
        if not reply.ok:
            raise _error(reply, is_signed_read=method == "GET" and not headers)
        return reply.json()

    def _signed(self, method: str, url: str) -> tuple[str, dict[str, str]]:
        key, secret = self._shop.key, self._shop.secret
        if urlsplit(url).scheme == "https":
            return url, {"Authorization": f"Basic {base64.b64encode(f'{key}:{secret}'.encode()).decode()}"}
        signer = oauth1.Client(
            key, secret, signature_method=oauth1.SIGNATURE_HMAC_SHA256, signature_type=oauth1.SIGNATURE_TYPE_QUERY
        )
        return signer.sign(url, method)[0], {}


def _error(reply: Reply, *, is_signed_read: bool) -> ProviderError:
    body = as_dict(reply.json())
    code, message = as_text(body.get("code")), from_html(body.get("message"))
    words = _("The shop answered %(status)s.") % {"status": reply.status}
    if message:
        words = _("WooCommerce says: “%(message)s”") % {"message": message}
    if is_signed_read and code == "woocommerce_rest_authentication_error":
        # WooCommerce checks a signature against its own address, so another name for the site looks like a bad secret.
        words += " " + _("Check the key and secret, and that the URL is exactly WordPress’s Site Address.")
    if reply.status == 404 and code.startswith("woocommerce_rest_") and "invalid" in code:
        return Deleted(words)
    if 300 <= reply.status < 400:
        target = reply.headers.get("Location", "").partition("?")[0].partition("/wp-json")[0]
        return AccountTrouble(_("The shop redirects to %(url)s. Use its final URL.") % {"url": target})
    return error_for(reply, f"{words} {_advice(reply.status, code)}".rstrip())


def _advice(status: int, code: str) -> str:
    if code == "woocommerce_rest_cannot_view":
        return _(
            "Check the consumer key, and that its user may manage the shop. If both are right, the web server hides "
            "the Authorization header or HTTPS from WordPress."
        )
    if status == 404:
        return _("Check the URL, that WooCommerce is active, and that Settings > Permalinks is not set to Plain.")
    if status == 403 and not code:
        return _("A firewall or a security plug-in may be blocking Labelkeep.")
    return ""


def _not_woocommerce() -> str:
    return _("The reply did not come from WooCommerce’s API. Check the URL, and that the shop is not in maintenance.")
