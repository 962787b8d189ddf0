"""A price for a service, and the choice between several."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated

from labels.money import Money
from labels.serialization import Serializable, omitted_when
from labels.shipment import CHEAPEST, FASTEST

UNKNOWN_DAYS = 10_000


@dataclass(frozen=True, slots=True, kw_only=True)
class Rate(Serializable):
    carrier: str
    service: str  # In words, such as "Priority Mail".
    amount: Decimal
    currency: str
    days: int | None = None
    code: str = ""  # The provider's permanent code for the service, where it has one.
    id: str = ""  # The provider's id for this one quote, used to buy it.
    # It is only for certain contents or packaging, such as Media Mail, and so is sold only by name.
    restricted: Annotated[bool, omitted_when(False)] = False
    # A return label that is charged only if the carrier scans it. Buying it spends nothing.
    pay_on_use: Annotated[bool, omitted_when(False)] = False

    @property
    def name(self) -> str:
        """The value of a shipment's `service` that selects exactly this rate."""
        return (
            self.service if self.service.casefold().startswith(self.carrier.casefold()) else self._carrier_and_service
        )

    @property
    def _carrier_and_service(self) -> str:
        return f"{self.carrier} {self.service}".strip()

    @property
    def price(self) -> Money:
        return Money(self.amount, self.currency)


def choose(rates: Sequence[Rate], service: str) -> Rate | None:
    """An empty `service` means the cheapest. Returns None if a named service is not offered; no other replaces it."""
    if service not in ("", CHEAPEST, FASTEST):
        rates = _matching_name(rates, service.casefold())
    else:
        rates = [rate for rate in rates if not rate.restricted]
    if service == FASTEST:
        rates = [rate for rate in rates if rate.days]  # Providers give 0 days where they do not know.
    if not rates:
        return None
    currencies = [rate.currency for rate in rates]
    main_currency = max(currencies, key=currencies.count)  # Amounts in different currencies cannot be compared.
    comparable = [rate for rate in rates if rate.currency == main_currency]
    if service == FASTEST:
        return min(comparable, key=lambda rate: (rate.days, rate.amount))
    return min(comparable, key=lambda rate: (rate.amount, rate.days or UNKNOWN_DAYS))


def _matching_name(rates: Sequence[Rate], name: str) -> list[Rate]:
    if exact := [rate for rate in rates if name in (rate.name.casefold(), rate.code.casefold())]:
        return exact
    by_service = [rate for rate in rates if name == rate.service.casefold()]
    return by_service if len({rate.carrier for rate in by_service}) == 1 else []
