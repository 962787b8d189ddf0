"""Signing in to Shopify, staying within its rate limit, and telling what its errors mean."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

from django.utils.html import strip_tags
from django.utils.translation import gettext as _
from pydantic import BaseModel, ValidationError

from labels.providers.errors import AccountTrouble, InDoubt, NotProcessed, ProviderError, Refused, Throttled
from labels.providers.statuses import error_for
from labels.providers.transport import Reply
from packages_app.models import Shop
from packages_app.shops.connectors.shopify.operations import API_VERSION
from packages_app.shops.connectors.shopify.replies import Cost, Envelope, Error, Token, Written
from packages_app.validation.text import clean_text

Model = TypeVar("Model", bound=BaseModel)

RENEW_EARLY_S = 300
MAX_WAIT_S = 10
TRIES_WHEN_THROTTLED = 3
# A round leaves this share of the shop's points to the reads before buying, which cannot wait.
RESERVED_SHARE = 0.75
# A redirect or 404 is a wrong address, 402 an unpaid shop, 403 an IP allowlist, and 423 a locked shop.
ACCOUNT_STATUSES = (*range(300, 405), 423)

_tokens: dict[tuple[str, str, str], tuple[str, float]] = {}  # With the time at which each is to be renewed.


class Client:
    def __init__(self, shop: Shop, request: Callable[..., Reply], seconds_left: Callable[[], float]) -> None:
        self._shop, self._request, self._seconds_left = shop, request, seconds_left
        self._url = shop.url.rstrip("/")
        self._cost: Cost | None = None
        self.served_version = API_VERSION

    def read(self, query: str, shape: type[Model], **variables: Any) -> Model:
        """A reply with any error is dropped whole, since a field that failed looks like one that is empty."""
        try:
            envelope = self._post_patiently(query, variables)
            if envelope.errors:
                raise self._error_for(envelope)
            return _parse(shape, envelope.data)
        except InDoubt as error:
            raise NotProcessed(str(error)) from error

    def write(self, mutation: str, **variables: Any) -> None:
        envelope = self._post(mutation, variables)
        written = _parse(Written, envelope.data or {})
        if written.user_errors:
            raise Refused(_words(written.user_errors))
        if not written.fulfillment:
            # An error inside the mutation's reply comes after the mutation has run.
            has_run = any(len(error.path or ()) > 1 for error in envelope.errors)
            raise InDoubt(_words(envelope.errors)) if has_run else self._error_for(envelope)

    def let_points_recover(self) -> None:
        if cost := self._cost:
            time.sleep(min(cost.seconds_until(cost.capacity * RESERVED_SHARE), MAX_WAIT_S))

    def _post_patiently(self, query: str, variables: dict[str, Any]) -> Envelope:
        """Throttling is routine in a long round, which would never end if it began again each time."""
        for _try in range(TRIES_WHEN_THROTTLED - 1):
            envelope = self._post(query, variables)
            error = self._error_for(envelope) if envelope.errors else None
            if not isinstance(error, Throttled):
                return envelope
            if error.retry_after_s is None or error.retry_after_s > min(MAX_WAIT_S, self._seconds_left()):
                raise error
            time.sleep(error.retry_after_s)
        return self._post(query, variables)

    def _post(self, query: str, variables: dict[str, Any]) -> Envelope:
        def send(token: str) -> Reply:
            url = f"{self._url}/admin/api/{API_VERSION}/graphql.json"
            body = {"query": query, "variables": variables}
            return self._request("POST", url, headers={"X-Shopify-Access-Token": token}, body=body)

        reply = send(self._token())
        if reply.status == 401 and self._shop.key:
            reply = send(self._token(renew=True))
        if not reply.ok:
            raise _http_error(reply)
        envelope = _parse(Envelope, reply.json())
        self._cost = envelope.cost
        self.served_version = reply.headers.get("X-Shopify-API-Version", API_VERSION)
        return envelope

    def _token(self, *, renew: bool = False) -> str:
        shop = self._shop
        if not shop.key:
            return str(shop.secret)
        account = self._url, shop.key, shop.secret
        token, renew_at = _tokens.get(account, ("", 0))
        if renew or time.time() >= renew_at:
            form = {"grant_type": "client_credentials", "client_id": shop.key, "client_secret": shop.secret}
            try:
                reply = self._request("POST", f"{self._url}/admin/oauth/access_token", form=form)
                if not reply.ok:
                    raise _http_error(reply)
                granted = _parse(Token, reply.json())
            except InDoubt as error:
                raise NotProcessed(str(error)) from error
            token = granted.access_token
            _tokens[account] = token, time.time() + granted.expires_in - RENEW_EARLY_S
        return token

    @staticmethod
    def _error_for(envelope: Envelope) -> ProviderError:
        codes, words, cost = {error.code for error in envelope.errors}, _words(envelope.errors), envelope.cost
        if "THROTTLED" in codes:
            return Throttled(words, cost.seconds_until(cost.requested) if cost else None)
        if codes & {"ACCESS_DENIED", "SHOP_INACTIVE"}:
            return AccountTrouble(words)
        return InDoubt(words)


def _parse(shape: type[Model], data: Any) -> Model:
    try:
        return shape.model_validate(data)
    except ValidationError:  # Its message would quote the buyer's details.
        raise InDoubt(_words([])) from None


def _words(errors: list[Error]) -> str:
    messages = dict.fromkeys(clean_text(error.message) for error in errors)
    return " ".join(messages) or _("Shopify’s reply could not be read.")


def _http_error(reply: Reply) -> ProviderError:
    body = reply.json()
    if isinstance(body, dict):
        words = ": ".join(str(body[name]) for name in ("errors", "error", "error_description") if name in body)
    else:  # A refused sign-in can be a web page, whose title gives the reason.
        page = reply.body[:5000].decode(errors="replace")
        words = strip_tags(page.partition("<title>")[2].partition("</title>")[0])
    message = _("Shopify answered %(status)s. %(words)s") % {"status": reply.status, "words": words}
    return error_for(reply, clean_text(message), refusals=(), account=ACCOUNT_STATUSES)
