"""WooCommerce takes a key as Basic credentials only over HTTPS, and otherwise wants an OAuth 1.0a signature."""

import base64
import hmac
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, quote

from labelkeep.sandbox.messages import Request
from labelkeep.sandbox.woocommerce.api import ApiError

MAX_CLOCK_ERROR_S = 900


@dataclass(slots=True)
class ApiKey:
    key: str
    secret: str
    may_write: bool = True
    _nonces: dict[str, float] = field(default_factory=dict)

    def check(self, request: Request, now: float) -> None:
        query = dict(parse_qsl(request.query, keep_blank_values=True))
        if "oauth_signature" in query:
            self._check_signature(request, query, now)
        else:
            self._check_basic(request)
        if request.method != "GET" and not self.may_write:
            raise _refusal("The API key provided does not have write permissions.")

    def _check_basic(self, request: Request) -> None:
        credentials = base64.b64decode(request.headers.get("Authorization", "").removeprefix("Basic "))
        key, _, secret = credentials.decode(errors="replace").partition(":")
        if request.headers.get("X-Forwarded-Proto") != "https" or key != self.key:
            raise ApiError(401, "woocommerce_rest_cannot_view", "Sorry, you cannot list resources.")
        if secret != self.secret:
            raise _refusal("Consumer secret is invalid.")

    def _check_signature(self, request: Request, query: dict[str, str], now: float) -> None:
        if query.get("oauth_consumer_key") != self.key:
            raise _refusal("Consumer key is invalid.")
        signature, nonce = query.pop("oauth_signature"), query.get("oauth_nonce", "")
        pairs = "&".join(f"{quote(name, safe='')}={quote(value, safe='')}" for name, value in sorted(query.items()))
        signed = "&".join(quote(part, safe="") for part in (request.method, request.origin + request.path, pairs))
        if signature != base64.b64encode(hmac.digest(f"{self.secret}&".encode(), signed.encode(), "sha256")).decode():
            raise _refusal("Invalid signature - provided signature does not match.")
        if abs(int(query["oauth_timestamp"]) - now) > MAX_CLOCK_ERROR_S:
            raise _refusal("Invalid timestamp.")
        if nonce in self._nonces:
            raise _refusal("Invalid nonce - nonce has already been used.")
        self._nonces[nonce] = now
        while self._nonces[oldest := next(iter(self._nonces))] < now - MAX_CLOCK_ERROR_S:
            del self._nonces[oldest]


def _refusal(message: str) -> ApiError:
    return ApiError(401, "woocommerce_rest_authentication_error", message)
