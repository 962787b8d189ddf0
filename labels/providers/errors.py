"""The five ways in which a call can fail. The one that an adapter raises decides what Labelkeep does next."""

from typing import Any, ClassVar


class ProviderError(Exception):
    outcome: ClassVar[str]


class Refused(ProviderError):
    """The provider understood, and will not do it. Sending it again cannot help."""

    outcome = "refused"


class NotOffered(Refused):
    """The provider has no such call."""


class PurchaseFailed(Refused):
    """A look-up found the purchase itself, and it ended in an error. Nothing was bought."""


class CarrierWasDown(PurchaseFailed):
    """A look-up found that the purchase ended in a carrier's outage. Nothing was bought, so it starts over."""


class AccountTrouble(ProviderError):
    """A bad key, no funds or a wrong URL: nothing is wrong with the label."""

    outcome = "account"


class Throttled(ProviderError):
    outcome = "throttled"

    def __init__(self, message: str, retry_after_s: float | None = None) -> None:
        super().__init__(message)
        self.retry_after_s = retry_after_s


class NotProcessed(ProviderError):
    """It is certain that the provider did nothing."""

    outcome = "not_processed"


class CarrierDown(NotProcessed):
    """The provider works, but a carrier that this label needs does not. Other labels need not wait."""


class FileUnusable(NotProcessed):
    """The file's host answered, but not with a label."""


class InDoubt(ProviderError):
    """The provider may or may not have carried out the request."""

    outcome = "in_doubt"


class StillWorking(InDoubt):
    """The provider is healthy, and reports that it has not finished."""


class Queued(StillWorking):
    """The provider accepted the purchase or refund and finishes it later. The next call receives `remember`."""

    def __init__(self, message: str, remember: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.remember = remember or {}
