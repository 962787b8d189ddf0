"""What the adapters of the postage services share: a key, a draft before each purchase, and JSON replies."""

import contextlib
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from django.utils.translation import gettext as _

from labels.models import Provider
from labels.providers.base import Adapter, PurchaseRequest, Traits
from labels.providers.errors import FileUnusable, InDoubt, ProviderError
from labels.providers.json_values import Json, as_dict
from labels.providers.transport import Reply
from labels.shipment import Shipment


class PostageApi(Adapter):
    latin_only = True
    sells_usps = True

    @classmethod
    def check_settings(cls, provider: Provider) -> dict[str, str]:
        message = _("Paste a key from your %(service)s account.") % {"service": cls.title}
        return super().check_settings(provider) | ({} if provider.api_key else {"api_key": message})

    @classmethod
    def needs_draft(cls, provider: Provider, shipment: Shipment) -> bool:
        return True

    @classmethod
    def traits(cls, provider: Provider) -> Traits:
        return replace(super().traits(provider), free=False, askable=True)

    @property
    def base_url(self) -> str:
        return self.url

    def fetch(self, request: PurchaseRequest, purchase_id: str, file_url: str) -> bytes:
        if file_url:
            with contextlib.suppress(FileUnusable):  # The link may have expired.
                return self.download(file_url)
        if link := self.file_link(purchase_id):
            return self.download(link)
        raise FileUnusable(f"{self.title} has no file for this label.")

    def file_link(self, purchase_id: str) -> str:
        raise NotImplementedError

    def error(self, reply: Reply) -> ProviderError:
        raise NotImplementedError

    def send(self, method: str, path: str, body: Any = None, **params: str) -> Reply:
        url = self.base_url + path
        return self.transport.request(method, url, headers=self.credentials(), body=body, params=params)

    def read(self, reply: Reply, expected: str = "") -> Json:
        """The JSON body of a successful reply. `expected` is a key that a proxy's error page would lack."""
        if not reply.ok:
            raise self.error(reply)
        body = as_dict(reply.json())
        if not body or (expected and expected not in body):
            raise InDoubt(f"The provider answered {reply.status}, but not as {self.title} does.")
        return body


def path_segment(value: str) -> str:
    return quote(value, safe="")
