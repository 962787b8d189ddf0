"""Spending limits: whether a priced label may be bought without a person's approval."""

from datetime import datetime, timedelta
from decimal import Decimal
from functools import cached_property
from statistics import median_low
from typing import Any

from django.db.models import Sum
from django.utils import timezone
from django.utils.formats import number_format
from django.utils.translation import gettext as _

from labels.models import Label, Provider
from labels.money import Money
from labels.providers.connection import safe_message
from labels.providers.errors import CarrierDown
from labels.purchase import queue

MIN_PRICE_RISE = Decimal(1)  # A smaller rise over the quote never needs approval, whatever its percentage.
MAX_TIMES_USUAL = 2  # For a price that nobody has seen.
MAX_WITH_NO_USUAL_PRICE = Decimal(25)  # In any currency.
MAX_WAIT_FOR_CARRIER = timedelta(minutes=15)
OUTAGE_KEY = "outage"  # Stored in the drafts of pending labels.


def wait_or_note_outage(outage: str, label: Label, provider: Provider, now: datetime) -> dict[str, Any]:
    """The best rate may be that of a carrier that is down, so the label waits for it, and then a person approves.

    Raises CarrierDown while it waits. Returns what to add to its draft.
    """
    if not outage:
        return {}
    down_since = label.unsettled_since or now
    if label.approved_price is None and now - down_since < MAX_WAIT_FOR_CARRIER:
        raise CarrierDown(outage)
    return {OUTAGE_KEY: safe_message(CarrierDown(outage), provider)}


def _format_amount(number: Decimal) -> str:
    return number_format(f"{number:.2f}")


class Budget:
    """Use it within one dispatch cycle: the cycle's lock makes the daily cap exact across processes."""

    def __init__(self, provider: Provider, now: datetime) -> None:
        self.provider = provider
        self.today = timezone.localdate(now, timezone.get_default_timezone())

    @cached_property
    def spent(self) -> Decimal:
        """Purchases in doubt count, and so do voided ones: a refund takes days."""
        today = Label.objects.filter(provider=self.provider, spent_on=self.today)
        return today.aggregate(total=Sum("price"))["total"] or Decimal(0)

    def approval_reason(self, label: Label) -> str:
        """Why the price needs approval, or an empty string if it does not."""
        provider, price = self.provider, label.price
        if price is None or (label.approved_price is not None and price <= label.approved_price):
            return ""
        amounts = {"price": f"{_format_amount(price)} {label.currency}"}
        if provider.max_price is not None and price > provider.max_price:
            message = _("It costs %(price)s, and the cap for one label is %(cap)s.")
            return message % (amounts | {"cap": _format_amount(provider.max_price)})
        if (quote := label.shipment.quoted) and self._exceeds_quote(label, price, quote):
            message = _("It costs %(price)s, but was quoted at %(quote)s.")
            return message % (amounts | {"quote": f"{_format_amount(quote.amount)} {quote.currency}"})
        if (highest := label.shipment.highest_shown) and all(
            self._exceeds_quote(label, price, each) for each in highest
        ):
            shown = next((each for each in highest if each.currency == label.currency), highest[0])
            message = _("It costs %(price)s, but the total for its batch assumed at most %(highest)s.")
            return message % (amounts | {"highest": f"{_format_amount(shown.amount)} {shown.currency}"})
        if label.shipment.price_unseen and (reason := self._unusual_price(label, price)):
            return reason
        if outage := label.draft.get(OUTAGE_KEY):
            message = _("It costs %(price)s, but a carrier that may have a better offer is still down. %(outage)s")
            return message % (amounts | {"outage": outage})
        if (
            not label.pay_on_use
            and provider.max_daily_spend is not None
            and self.spent + price > provider.max_daily_spend
        ):
            message = _("At %(price)s it would take the day's spend over the cap of %(cap)s.")
            return message % (amounts | {"cap": _format_amount(provider.max_daily_spend)})
        return ""

    def _exceeds_quote(self, label: Label, price: Decimal, quote: Money) -> bool:
        allowed = max(MIN_PRICE_RISE, quote.amount * self.provider.quote_tolerance_percent / 100)
        return quote.currency != label.currency or price - quote.amount > allowed

    def _unusual_price(self, label: Label, price: Decimal) -> str:
        amounts = {"price": f"{_format_amount(price)} {label.currency}"}
        if (usual := self._usual_price(label)) is None:
            message = _("It costs %(price)s, and there is no earlier label to compare that with.")
            return message % amounts if price > MAX_WITH_NO_USUAL_PRICE else ""
        if price <= max(usual * MAX_TIMES_USUAL, usual + MIN_PRICE_RISE):
            return ""
        message = _("It costs %(price)s, and a label usually costs %(usual)s.")
        return message % (amounts | {"usual": f"{_format_amount(usual)} {label.currency}"})

    def _usual_price(self, label: Label) -> Decimal | None:
        """The median of the provider's latest labels: those of the same service, if there are any."""
        service = label.draft.get("rate", {}).get("service")
        latest = [(each, price) for each, currency, price in self._latest_prices if currency == label.currency]
        prices = [price for each, price in latest if each == service] or [price for _each, price in latest]
        return median_low(prices) if prices else None

    @cached_property
    def _latest_prices(self) -> list[tuple[str, str, Decimal]]:
        rows = queue.latest_bought(self.provider.pk, "service", "currency", "price")
        return [(service, currency, price) for service, currency, price in rows if price]

    def spend(self, label: Label) -> None:
        if label.pay_on_use:
            return
        label.spent_on = self.today
        if self.provider.max_daily_spend is not None:
            self.spent += label.price or 0
