"""EasyPost's and Shippo's own fee for a label. It depends on the account's plan, and neither's rates include it."""

from dataclasses import replace
from decimal import Decimal
from typing import Any

from django.utils.translation import gettext_noop
from pydantic import Field

from labels.models import Provider
from labels.providers.base import Draft


def label_fee_field(list_price: float) -> Any:
    return Field(
        default=list_price,
        ge=0,
        le=100,
        title=gettext_noop("fee for a label (USD)"),
        description=gettext_noop("What your plan charges on top of postage. Prices and caps include it."),
    )


def with_label_fee(draft: Draft, provider: Provider) -> Draft:
    """A test label has no fee. A price has one currency, so a rate in another is left as it is."""
    if provider.test:
        return draft
    fee = Decimal(f"{provider.adapter.settings_for(provider).label_fee:.2f}")
    rates = [replace(rate, amount=rate.amount + fee) if rate.currency == "USD" else rate for rate in draft.rates]
    return replace(draft, rates=rates)
