"""What Shippo would refuse. It rates such a shipment without complaint, and fails only the purchase."""

from django.utils.translation import gettext as _

from labels.providers.easypost_and_shippo import STREET_LIMIT
from labels.providers.translate import may_go_by_usps, shop_and_customer, street_problems
from labels.shipment import Shipment


def shipment_problems(shipment: Shipment) -> dict[str, str]:
    problems = street_problems(shipment, STREET_LIMIT)
    if not shipment.options.packaging and not (shipment.length_mm and shipment.width_mm and shipment.height_mm):
        problems["length_mm"] = _("Shippo needs the package's length, width and height.")
    if may_go_by_usps(shipment):
        problems |= _usps_sender_problems(shipment)
    if shipment.sender.country != shipment.recipient.country:
        if not shipment.sender.phone:
            problems["sender.phone"] = _("Shippo needs the sender's phone number to ship abroad.")
        if not shipment.sender.email:
            problems["sender.email"] = _("Shippo needs the sender's e-mail address to ship abroad.")
    return problems


def _usps_sender_problems(shipment: Shipment) -> dict[str, str]:
    """USPS asks these of the shop, even on a return."""
    shop, _customer = shop_and_customer(shipment)
    role, problems = "recipient" if shipment.is_return else "sender", {}
    if not shop.phone:
        problems[f"{role}.phone"] = _("Shippo needs the sender's phone number for USPS.")
    if not shop.email:
        problems[f"{role}.email"] = _("Shippo needs the sender's e-mail address for USPS.")
    if len((shop.name or shop.company).split()) < 2:
        problems[f"{role}.name"] = _("Shippo needs the sender's first and last name for USPS.")
    return problems
