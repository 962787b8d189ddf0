"""An order's options, in the reader's language."""

from datetime import date
from typing import Any

from django.utils.formats import date_format
from django.utils.translation import gettext_lazy as _

from labels.money import Money
from labels.options import NO_OPTION, DutyPayer, Packaging, Signature
from packages_app.packages.measures import money

# Each leaves out the empty choice, which lets the rules decide.
OPTION_CHOICES: dict[str, list[tuple[str, Any]]] = {
    "signature": [(NO_OPTION, _("No signature")), *Signature.choices],
    "packaging": [(NO_OPTION, _("Our own")), *Packaging.choices],
    "duties_paid_by": [*DutyPayer.choices],
}


def option_text(value: object) -> str:
    match value:
        case Signature() | Packaging() | DutyPayer():
            return str(value.label)
        case Money(amount, currency) if amount:
            return money(amount, currency)
        case date():
            return date_format(value, str(_("M j, Y")))
    return str(_("None")) if value else ""
