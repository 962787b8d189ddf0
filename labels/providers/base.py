"""The adapter interface. An adapter translates calls for one kind of provider, and has no retry or state logic."""

from dataclasses import dataclass, field
from datetime import date, datetime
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
    """What a provider guarantees, which decides how a purchase is resolved after a lost reply.

    Each attempt stores these by field name, so renaming one needs a data migration.
    """

    free: bool = False  # A duplicate label costs nothing.
    repeatable: bool = False  # Sending the same request again never buys twice.
    askable: bool = False  # `look_up` finds what was bought.
    no_is_final: bool = False  # If `look_up` finds nothing, nothing was bought.
    route: str = ""  # How the key is sent. If it changes, repeats and look-ups no longer cover earlier attempts.
    key_lifetime_s: float  # How long after the first attempt the guarantees hold.
    settle_s: float  # How long after an attempt an empty look-up can be trusted.


@dataclass(frozen=True, kw_only=True)
class PurchaseRequest:
    """One label to buy. `key` is its idempotency key, and `draft` holds `Draft.remember` and the chosen rate."""

    key: str
    shipment: Shipment
    draft: dict[str, Any] = field(default_factory=dict)

    @property
    def rate(self) -> Rate | None:
        """The rate that was chosen from the draft, if there was one."""
        return Rate.from_json(self.draft["rate"]) if "rate" in self.draft else None


@dataclass(frozen=True, kw_only=True)
class Draft:
    """A shipment's rates, and whatever the provider prepared for buying one of them."""

    rates: list[Rate]
    remember: dict[str, Any] = field(default_factory=dict)  # Saved before buying; see `PurchaseRequest.draft`.
    remarks: str = ""  # Why some carriers gave no rate.
    outage: str = ""  # What was said of carriers that are down for now, and that might have had a better rate.
    unpriced: bool = False  # The provider gives no rates, but can still sell the label.


@dataclass(frozen=True, kw_only=True)
class Reservation:
    """The chosen rate, set aside at no cost: an item in a cart, for example."""

    rate: Rate  # At the price that will be charged, which is the one that caps are checked against.
    remember: dict[str, Any] = field(default_factory=dict)  # Added to `Draft.remember`.


@dataclass(frozen=True, kw_only=True)
class Purchase:
    """A label that was bought. If it has neither `file` nor `file_url`, Labelkeep draws it."""

    tracking_number: str  # Empty while it is paid but not made; see `Adapter.complete`.
    carrier: str = ""
    service: str = ""
    purchase_id: str = ""
    file: bytes | None = None
    file_url: str = ""
    forms: tuple[bytes, ...] = ()  # Customs forms.
    form_urls: tuple[str, ...] = ()  # Used only together with `file_url`.
    price: Decimal | None = None  # None: the chosen rate's price is recorded.
    currency: str = ""
    tracking_url: str = ""  # A page that the buyer can open.
    test: bool = False
    sscc: bool = False


@dataclass(frozen=True, kw_only=True)
class ManifestLabel:
    purchase_id: str
    tracking_number: str
    rate: Rate | None


@dataclass(frozen=True, kw_only=True)
class ManifestRequest:
    """Labels of one carrier, from one address. `key` stays the same on every try."""

    key: str
    carrier: str
    sender: Address
    ship_date: date
    labels: tuple[ManifestLabel, ...]
    manifest_id: str = ""  # Known once the provider has answered.


@dataclass(frozen=True, kw_only=True)
class CarrierManifest:
    """A carrier's list of what it takes, such as the USPS SCAN form. With no files, it is still being made."""

    id: str
    files: tuple[bytes, ...] = ()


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
    residential: bool | None = None  # None if the provider does not say.


def has_cap(provider: Provider) -> bool:
    return not provider.adapter.offline and (provider.max_price, provider.max_daily_spend) != (None, None)


class Adapter:
    """One instance serves one call. Each method returns, or raises one of `labels.providers.errors`."""

    title: ClassVar[str]
    default_url: ClassVar[str] = ""
    offline: ClassVar[bool] = False  # It makes labels with `issue`, and makes no network calls.
    looks_up_by_key: ClassVar[bool] = False  # Otherwise a look-up needs the label's draft.
    own_settings: ClassVar[tuple[str, ...]] = ()  # Optional `Provider` columns that the admin shows for this kind.
    settings_model: ClassVar[type[AdapterSettings]] = AdapterSettings
    refund_days: ClassVar[int | None] = None  # How long an unused label can safely be left before voiding it.
    street_limit: ClassVar[int | None] = None  # Characters on each of two street lines; see `translate.street_lines`.
    manifest_limit: ClassVar[int] = 500  # Labels on one manifest. This is ShipEngine's limit, the lowest known.
    latin_only: ClassVar[bool] = False  # Its carriers print other scripts, and emoji, as question marks.
    sells_usps: ClassVar[bool] = False  # Goods that leave the US then need tariff codes.
    usual_services: ClassVar[tuple[str, ...]] = ()  # Listed until the provider's first quote tells its own.
    may_draw: ClassVar[bool] = False  # A purchase may have no file, in which case Labelkeep draws the label.
    pays_first: ClassVar[bool] = False  # A purchase may have an id but no number yet, which `complete` then gets.

    def __init__(self, provider: Provider, url: str, transport: Transport) -> None:
        self.provider = provider
        self.url = url
        self.transport = transport

    @classmethod
    def settings_for(cls, provider: Provider) -> Any:
        """The provider's `adapter_settings`, as a `settings_model`. They are validated when saved, not here."""
        return cls.settings_model.model_construct(**provider.adapter_settings)

    @classmethod
    def check_settings(cls, provider: Provider) -> dict[str, str]:
        """Error messages by setting name."""
        return {} if cls.offline or provider.url or cls.default_url else {"url": "This kind of provider needs a URL."}

    @classmethod
    def is_test_key(cls, key: str) -> bool | None:
        """None if the key's format does not tell."""
        return None

    @classmethod
    def key_expires_at(cls, provider: Provider) -> datetime | None:
        """When the API key stops working, if it tells. Admins are warned beforehand."""
        return None

    @classmethod
    def is_same_account(cls, old_key: str, new_key: str) -> bool:
        """Whether the keys themselves show that one renews the other."""
        return False

    @classmethod
    def needs_contents(cls, invoice_number: str) -> bool:
        """Whether a domestic parcel must list its contents, in `Shipment.customs`, for a content declaration."""
        return False

    @classmethod
    def check_shipment(cls, shipment: Shipment) -> dict[str, str]:
        """Error messages for what the provider would refuse, by field such as `recipient.street1`. Makes no call."""
        return {}

    @classmethod
    def supported_options(cls, provider: Provider) -> frozenset[str]:
        """The fields of `ShipmentOptions` that it honors. A shipment with any other is refused before buying."""
        return frozenset()

    @classmethod
    def has_manifests(cls, carrier: str) -> bool:
        return False

    @classmethod
    def needs_draft(cls, provider: Provider, shipment: Shipment) -> bool:
        """Whether to get rates before buying. A provider with a cap always does, whatever this returns."""
        is_limited = has_cap(provider) or shipment.has_price_limit
        return not cls.offline and (is_limited or shipment.service in (CHEAPEST, FASTEST))

    @classmethod
    def declares_rates(cls, provider: Provider) -> bool:
        """Whether the provider's settings say that it gives rates, even if a purchase does not need them."""
        return False

    @classmethod
    def look_up_interval_s(cls, provider: Provider) -> float:
        """The minimum time between look-ups, if they have their own rate limit. It does not delay purchases."""
        return 0

    @classmethod
    def traits(cls, provider: Provider) -> Traits:
        return Traits(free=provider.free, key_lifetime_s=provider.key_lifetime_s, settle_s=provider.settle_s)

    @classmethod
    def issue(cls, provider: Provider, count: int) -> list[Purchase]:
        """Make labels with no network, inside the caller's transaction."""
        raise NotImplementedError

    @classmethod
    def purchase_id(cls, request: PurchaseRequest) -> str:
        """The provider's id for this purchase, if it is known without the provider's reply."""
        return ""

    def credentials(self) -> dict[str, str]:
        """The headers that carry the key."""
        return {}

    def probe(self) -> None:
        """A read that costs nothing and shows whether the provider and the key work."""
        raise NotImplementedError

    def paths_not_found(self) -> list[str]:
        """For a probe that a wrong path can pass: the paths that the provider shows no sign of. It buys nothing."""
        return []

    def draft(self, shipment: Shipment) -> Draft:
        """Get live rates, and prepare a purchase at no cost."""
        return Draft(rates=[], unpriced=True)

    def rates(self, shipment: Shipment) -> list[Rate]:
        """Rates for display only. They are never used to buy."""
        return self.draft(shipment).rates

    def reserve(self, request: PurchaseRequest, earlier: PurchaseRequest | None) -> Reservation | None:
        """Set `request.rate` aside at no cost. The result is committed before `buy`; a lost one is never paid.

        `earlier` is the label's last draft on this account, which Labelkeep has not paid and now replaces.
        """
        return None

    def buy(self, request: PurchaseRequest) -> Purchase:
        raise NotImplementedError

    def complete(self, request: PurchaseRequest, purchase_id: str) -> Purchase:
        """Have a paid label made, or raise `StillWorking`. It is called until it gives a number, and must never pay."""
        raise NotImplementedError

    def look_up(self, request: PurchaseRequest) -> Purchase | None:
        """The label that the provider sold for this request, or None if it reports none."""
        raise NotImplementedError

    def fetch(self, request: PurchaseRequest, purchase_id: str, file_url: str) -> bytes:
        """Get the file of a label that is already bought."""
        if not file_url:
            raise Refused("The provider gave no address for the file.")
        return self.download(file_url)

    def fetch_forms(self, request: PurchaseRequest, purchase_id: str, form_urls: list[str]) -> list[bytes]:
        """Get the papers that travel with the parcel. It is called right after `fetch`."""
        return [self.download(url) for url in form_urls]

    def download(self, url: str) -> bytes:
        return download(self.transport, url, own_urls=self.provider.urls, credentials=self.credentials())

    def void(self, purchase_id: str, remembered: dict[str, Any]) -> None:
        """Called again after any failure, and after `Queued`, until it returns or refuses."""
        raise NotOffered("This kind of provider cannot void labels.")

    def track(self, tracking_number: str, carrier: str, purchase_id: str) -> TrackingInfo:
        raise NotOffered("This provider has no tracking.")

    def check_address(self, address: Address) -> AddressAdvice:
        raise NotOffered("This provider does not check addresses.")

    def create_manifest(self, request: ManifestRequest) -> CarrierManifest:
        raise NotOffered("This provider has no manifests.")

    def find_manifest(self, request: ManifestRequest) -> CarrierManifest | None:
        """The manifest that an earlier call made for these labels, or None if the provider reports none."""
        raise NotOffered("This provider has no manifests.")
