"""What a label adds to the totals."""

from dataclasses import dataclass, fields
from decimal import Decimal

from packages_app.models import PostageEntry


def amount_of(cents: int) -> Decimal:
    return Decimal(cents).scaleb(-2)


@dataclass(slots=True)
class Figures:
    """The columns of `PostageTotal`. Amounts are in cents, since SQLite would add decimals as floats."""

    labels: int = 0
    voided: int = 0
    rescued: int = 0
    unpriced: int = 0
    unused_returns: int = 0
    not_postage: int = 0
    charged_cents: int = 0
    refunded_cents: int = 0
    refund_due_cents: int = 0

    @classmethod
    def of(cls, entry: PostageEntry) -> "Figures":
        is_postage = entry.kind == PostageEntry.Kind.POSTAGE
        cents = (entry.cents or 0) if is_postage else 0
        return cls(
            labels=1,
            voided=int(entry.voided),
            rescued=int(entry.rescued),
            unpriced=int(is_postage and entry.cents is None),
            unused_returns=int(entry.kind == PostageEntry.Kind.UNUSED_RETURN and not entry.voided),
            not_postage=int(entry.kind == PostageEntry.Kind.NOT_POSTAGE),
            charged_cents=cents,
            refunded_cents=cents if entry.voided and not entry.awaits_refund else 0,
            refund_due_cents=cents if entry.awaits_refund else 0,
        )

    def add(self, other: "Figures", times: int = 1) -> None:
        for name in COLUMNS:
            setattr(self, name, getattr(self, name) + times * getattr(other, name))

    @property
    def charged(self) -> Decimal:
        return amount_of(self.charged_cents)

    @property
    def refunded(self) -> Decimal:
        return amount_of(self.refunded_cents)

    @property
    def refund_due(self) -> Decimal:
        return amount_of(self.refund_due_cents)

    @property
    def spent(self) -> Decimal:
        """A void counts as spent until its refund is paid."""
        return amount_of(self.charged_cents - self.refunded_cents)


COLUMNS = tuple(field.name for field in fields(Figures))
