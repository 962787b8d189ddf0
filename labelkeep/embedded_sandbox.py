"""The practice carrier, run inside `serve` for the demo and for a site that chose it at set-up."""

import threading
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from django.conf import settings
from django.utils.crypto import salted_hmac

from labels.models import Provider, Status
from labels.purchase.provider_changes import save_provider

if TYPE_CHECKING:
    from labelkeep.sandbox import Sandbox


def _api_key() -> str:
    """The key also identifies the sandbox's provider, even after an admin has renamed it."""
    return "practice-" + salted_hmac("labelkeep.practice", "api key", algorithm="sha256").hexdigest()[:32]


class EmbeddedSandbox:
    def __init__(self) -> None:
        self.sandbox: Sandbox | None = None
        self._lock = threading.Lock()

    @property
    def is_available(self) -> bool:
        """The sandbox listens on loopback, where workers on other machines cannot reach it."""
        return not settings.REDIS_URL

    def provider(self) -> Provider | None:
        return next((found for found in Provider.objects.filter(test=True) if found.api_key == _api_key()), None)

    def new_provider(self) -> Provider:
        """An unsaved provider, with the carrier running behind it."""
        return Provider(
            name="Practice carrier",
            kind="http",
            is_default=True,
            url=self._start(port=0),
            api_key=_api_key(),
            test=True,
            idempotent=True,
            lookup=True,
            settle_s=5,
            timeout_s=20,
        )

    def resume(self) -> None:
        """Start the sandbox if a provider uses it. If its old port is taken, move the provider to a new one."""
        provider = self.provider()
        if not provider or (provider.archived and not provider.labels.filter(status=Status.PENDING).exists()):
            return
        try:
            url = self._start(urlsplit(provider.url).port or 0)
        except OSError:
            url = self._start(port=0)
        if url != provider.url:
            provider.url = url
            save_provider(provider, same_account=True)

    def stop(self) -> None:
        with self._lock:
            if self.sandbox:
                self.sandbox.stop()
                self.sandbox = None

    def _start(self, port: int) -> str:
        from labelkeep.sandbox import Sandbox

        with self._lock:
            if not self.sandbox:
                sandbox = Sandbox(port, api_key=_api_key(), ledger_path=settings.DATA_DIR / "sandbox-ledger")
                sandbox.start()
                self.sandbox = sandbox
            return self.sandbox.url


embedded_sandbox = EmbeddedSandbox()
