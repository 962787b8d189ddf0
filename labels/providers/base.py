"""What an adapter is: a translator for one kind of provider, with no retry, state or guard logic."""

from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from typing import Any, ClassVar

from labels.models import Provider, TrackingStage
from labels.providers.download import download
from labels.providers.errors import NotOffered, Refused
from labels.providers.settings import AdapterSettings
from labels.providers.transport import Transport
from labels.rates import Rate
from labels.shipment import CHEAPEST, FASTEST, Address, Shipment


@dataclass(frozen=True, kw_only=True)
class Traits:
    """What can be done about a purchase whose reply was lost."""

    free: bool = False
    repeatable: bool = False
    askable: bool = False
    no_is_final: bool = False
    route: str = ""  # How a key reaches the provider. On another route, neither a repeat nor a "no" means anything.
    key_lifetime_s: float
    settle_s: float


@dataclass(frozen=True, kw_only=True)
class PurchaseRequest:
    key: str
    shipment: Shipment
    draft: dict[str, Any] = field(default_factory=dict)

    @property
    def rate(self) -> Rate | None:
        """The one that was chosen from the draft's."""
        return Rate.from_json(self.draft["rate"]) if "rate" in self.draft else None


@dataclass(frozen=True, kw_only=True)
class Draft:
    rates: list[Rate]
    remember: dict[str, Any] = field(default_factory=dict)  # Committed, and comes back in `order.draft`.
    remarks: str = ""  # Why some carriers gave no rate.
    unpriced: bool = False  # It has no rates, and sells all the same.


@dataclass(frozen=True, kw_only=True)
class Purchase:
    """With neither `file` nor `file_url`, Labelkeep draws the label."""

    tracking_number: str
    carrier: str = ""
    service: str = ""
    purchase_id: str = ""
    file: bytes | None = None
    file_url: str = ""
    forms: tuple[bytes, ...] = ()  # Customs papers.
    form_urls: tuple[str, ...] = ()  # Only beside a `file_url`.
    price: Decimal | None = None  # Where the reply gives it; otherwise the chosen rate's stands.
    currency: str = ""
    test: bool = False
    sscc: bool = False


@dataclass(frozen=True, kw_only=True)
class CarrierScan:
    at: datetime | None
    description: str
    place: str = ""


@dataclass(frozen=True, kw_only=True)
class TrackingInfo:
    stage: TrackingStage
    scans: list[CarrierScan]


@dataclass(frozen=True, kw_only=True)
class AddressAdvice:
    deliverable: bool
    remarks: str = ""
    suggestion: Address | None = None


def has_cap(provider: Provider) -> bool:
    return not provider.adapter.offline and (provider.max_price, provider.max_daily_spend) != (None, None)


class Adapter:
    """One instance serves one call. Each method returns, or raises one of `labels.providers.errors`."""

    title: ClassVar[str]
    default_url: ClassVar[str] = ""
    offline: ClassVar[bool] = False  # It has `issue` in place of the calls.
    looks_up_by_key: ClassVar[bool] = False  # Otherwise a look-up needs the label's draft.
    own_settings: ClassVar[tuple[str, ...]] = ()  # Optional `Provider` columns that the admin shows for this kind.
    settings_model: ClassVar[type[AdapterSettings]] = AdapterSettings
    refund_days: ClassVar[int | None] = None  # How long an unused label can safely be left before voiding it.
    may_draw: ClassVar[bool] = False  # It may give a number with no file.

    def __init__(self, provider: Provider, url: str, transport: Transport) -> None:
        self.provider = provider
        self.url = url
        self.transport = transport

    @classmethod
    def settings_for(cls, provider: Provider) -> Any:
        """The provider's `adapter_settings`, as an instance of `settings_model`."""
        return cls.settings_model.model_validate(provider.adapter_settings)

    @classmethod
    def check_settings(cls, provider: Provider) -> dict[str, str]:
        """Problems by field name."""
        return {} if cls.offline or provider.url or cls.default_url else {"url": "This kind of provider needs a URL."}

    @classmethod
    def is_test_key(cls, key: str) -> bool | None:
        """None where the key does not show it."""
        return None

    @classmethod
    def check_shipment(cls, shipment: Shipment) -> dict[str, str]:
        """What this provider is known to refuse, by field such as `recipient.street1`. Makes no call."""
        return {}

    @classmethod
    def needs_draft(cls, provider: Provider, shipment: Shipment) -> bool:
        """Wherever a price matters. A cap asks for a draft whatever this says."""
        return not cls.offline and (
            has_cap(provider) or shipment.quoted is not None or shipment.service in (CHEAPEST, FASTEST)
        )

    @classmethod
    def declares_rates(cls, provider: Provider) -> bool:
        """Whether the provider's settings say that it gives rates, even if a purchase does not need them."""
        return False

    @classmethod
    def look_up_interval_s(cls, provider: Provider) -> float:
        """Above zero where look-ups have a limit of their own. Reaching it does not pause purchases."""
        return 0

    @classmethod
    def traits(cls, provider: Provider) -> Traits:
        return Traits(free=provider.free, key_lifetime_s=provider.key_lifetime_s, settle_s=provider.settle_s)

    @classmethod
    def issue(cls, provider: Provider, count: int) -> list[Purchase]:
        """Make labels with no network, inside the caller's transaction."""
        raise NotImplementedError

    @classmethod
    def purchase_id(cls, order: PurchaseRequest) -> str:
        """The provider's name for this order's purchase, where that is known without its reply."""
        return ""

    def credentials(self) -> dict[str, str]:
        """The headers that carry the key."""
        return {}

    def probe(self) -> None:
        """A read that costs nothing and shows whether the provider and the key work."""
        raise NotImplementedError

    def draft(self, shipment: Shipment) -> Draft:
        """Get live rates, and prepare a purchase at no cost."""
        return Draft(rates=[], unpriced=True)

    def rates(self, shipment: Shipment) -> list[Rate]:
        """For showing prices. Nothing is bought from these."""
        return self.draft(shipment).rates

    def buy(self, order: PurchaseRequest) -> Purchase:
        raise NotImplementedError

    def look_up(self, order: PurchaseRequest) -> Purchase | None:
        """What the provider sold for this order, or None if it says that it has nothing."""
        raise NotImplementedError

    def fetch(self, order: PurchaseRequest, purchase_id: str, file_url: str) -> bytes:
        if not file_url:
            raise Refused("The provider gave no address for the file.")
        return self.download(file_url)

    def download(self, url: str) -> bytes:
        return download(self.transport, url, own_urls=self.provider.urls, credentials=self.credentials())

    def void(self, purchase_id: str, remembered: dict[str, Any]) -> None:
        """Called again after any failure, and after `Queued`, until it returns or refuses."""
        raise NotOffered("This kind of provider cannot void labels.")

    def track(self, tracking_number: str, carrier: str, purchase_id: str) -> TrackingInfo:
        raise NotOffered("This provider has no tracking.")

    def check_address(self, address: Address) -> AddressAdvice:
        raise NotOffered("This provider does not check addresses.")
