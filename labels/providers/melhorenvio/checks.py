"""What Melhor Envio would refuse, found without a call."""

import re
from itertools import cycle

from django.utils.translation import gettext as _

from labels.options import Signature
from labels.shipment import Shipment

CURRENCY = "BRL"
INVOICE_KEY = re.compile(r"[0-9]{6}[0-9A-Z]{12}[0-9]{26}")  # The issuer's CNPJ in it may have letters.


def invoice_key(invoice_number: str) -> str:
    """The NF-e's access key without its spacing, or an empty string if this is not one."""
    key = re.sub(r"^NFE|[ ./-]", "", invoice_number.upper())
    if not INVOICE_KEY.fullmatch(key):
        return ""
    total = sum((ord(char) - ord("0")) * weight for char, weight in zip(key[-2::-1], cycle(range(2, 10))))
    return key if int(key[-1]) == -total % 11 % 10 else ""


def shipment_problems(shipment: Shipment) -> dict[str, str]:
    if shipment.is_return:
        return {"is_return": _("Returns cannot be bought from Melhor Envio here. Make them on its own site.")}
    parties = {"sender": shipment.sender, "recipient": shipment.recipient}
    if abroad := [role for role, address in parties.items() if address.country != "BR"]:
        return {f"{abroad[-1]}.country": _("Melhor Envio ships only within Brazil.")}
    problems = {}
    if not shipment.sender.tax_id:
        problems["sender.tax_id"] = _("Melhor Envio needs the sender's CPF or CNPJ. An admin can add it.")
    if not shipment.recipient.tax_id:
        problems["recipient.tax_id"] = _("Melhor Envio needs the recipient's CPF or CNPJ.")
    if not shipment.length_mm:
        problems["length_mm"] = _("Melhor Envio needs the size of the box.")
    return problems | _paper_problems(shipment) | _option_problems(shipment)


def _paper_problems(shipment: Shipment) -> dict[str, str]:
    if not shipment.invoice_number:
        is_in_reais = not shipment.customs or shipment.customs.currency == CURRENCY
        return {} if is_in_reais else {"customs.currency": _("Melhor Envio takes values only in reais (BRL).")}
    if not invoice_key(shipment.invoice_number):
        message = _("Give the NF-e's whole access key, of 44 characters, and check it. With no NF-e, leave this empty.")
        return {"invoice_number": message}
    if not shipment.sender.state_registration:
        message = _("With an NF-e, Melhor Envio needs the sender's state registration. An admin can add it.")
        return {"sender.state_registration": message}
    return {}


def _option_problems(shipment: Shipment) -> dict[str, str]:
    options, problems = shipment.options, {}
    if options.signature == Signature.ADULT:
        problems["options.signature"] = _("Melhor Envio offers a signature, but does not check the signer's age.")
    if options.insurance and options.insurance.currency != CURRENCY:
        problems["options.insurance"] = _("Melhor Envio takes values only in reais (BRL).")
    return problems
