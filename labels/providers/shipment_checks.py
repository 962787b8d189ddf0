"""Check, without making a call, that a provider can make a printable label for a shipment."""

from collections.abc import Set

from django.utils.translation import gettext as _

from labels import documents
from labels.models import Provider
from labels.options import OPTION_TITLES
from labels.providers.printable import rewrites
from labels.providers.translate import may_go_by_usps
from labels.shipment import Address, Shipment

COMMERCIAL_CONTENTS = ("merchandise", "sample", "returned_goods")
US_POSTAL_AREA = ("US", "AS", "FM", "GU", "MH", "MP", "PR", "PW", "VI")


def shipment_problems(provider: Provider, shipment: Shipment) -> dict[str, str]:
    """Error messages by field, such as `recipient.street1`."""
    adapter = provider.adapter
    return (
        (documents.check_fits(shipment) if adapter.may_draw else _tax_number_problems(shipment))
        | (_tariff_code_problems(shipment) if adapter.sells_usps else {})
        | adapter.check_shipment(shipment)
        | {path: rewrite.problem for path, rewrite in rewrites(adapter, shipment).items() if rewrite.problem}
        | option_problems(provider, shipment.options.in_use)
    )


def option_problems(provider: Provider, in_use: Set[str]) -> dict[str, str]:
    unsupported = in_use and in_use - provider.adapter.supported_options(provider)
    return {
        f"options.{name}": _("%(provider)s does not offer this option: %(option)s.")
        % {"provider": provider.name, "option": OPTION_TITLES[name]}
        for name in sorted(unsupported)
    }


def _tax_number_problems(shipment: Shipment) -> dict[str, str]:
    message = _("It was registered without the sender's tax numbers, which customs needs. Fix the package instead.")
    return {"customs": message} if shipment.lacks_tax_numbers else {}


def _tariff_code_problems(shipment: Shipment) -> dict[str, str]:
    customs = shipment.customs
    if not customs or customs.contents not in COMMERCIAL_CONTENTS:
        return {}
    if shipment.recipient.country in US_POSTAL_AREA or not may_go_by_usps(shipment):
        return {}
    message = _("USPS needs a tariff code of at least six digits for goods that go abroad.")
    return {f"customs.lines.{index}.hs_code": message for index, line in enumerate(customs.lines) if not line.hs_code}


def sender_problems(provider: Provider, sender: Address) -> list[str]:
    """What would stop an ordinary domestic package from this sender."""
    problems = shipment_problems(provider, Shipment(reference="", sender=sender, recipient=sender, weight_g=1))
    return [message for field, message in problems.items() if field.startswith("sender.")]
