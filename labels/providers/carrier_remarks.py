"""What carriers say through a provider, and whether it means that the wanted carrier is down."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from labels.carriers import Carrier, carrier_key, recognize
from labels.providers.errors import AccountTrouble, CarrierDown
from labels.rates import Rate, choose
from labels.shipment import Shipment

MAJOR_CARRIERS = (Carrier.USPS, Carrier.UPS, Carrier.FEDEX)
OUTAGE_CODE = re.compile(r"^(10429|429)$|time_?out", re.I)  # 10429 is UPS's rate limit.
# Most remarks have no code. "Try again" is no sign of an outage: carriers end their refusals with it too.
OUTAGE_WORDS = re.compile(
    r"too many requests|\btimed? ?out|not respond|no response"
    r"|(service|system|server|temporarily) (is )?(currently )?unavailable(?! (between|for|from|in|to|with)\b)",
    re.I,
)
NAMES_A_FIELD = re.compile(r"\b(address_(from|to|return)|(from|to)_address|parcels?\.\w|customs_\w)")
LOGIN_FAILED = re.compile(r"credential|authenticat|unauthori[sz]ed|access token|log ?in failed", re.I)


@dataclass(frozen=True, slots=True)
class Remark:
    source: str  # A carrier, the provider itself, or a field of the request.
    text: str
    code: str = ""

    def __str__(self) -> str:
        return f"{self.source}: {self.text}" if self.source else self.text

    @property
    def names_a_field(self) -> bool:
        return bool(NAMES_A_FIELD.search(str(self)))

    @property
    def is_outage(self) -> bool:
        return bool(OUTAGE_CODE.search(self.code) or (OUTAGE_WORDS.search(self.text) and not self.names_a_field))

    @property
    def carrier(self) -> str:
        """Shippo gives itself as the source of "UPS API did not respond"."""
        silent = re.match(r"(?:The )?(.+?) API did not respond", self.text)
        return silent[1] if silent else self.source


def major_carrier(name: str) -> str:
    """`ups` for the account `UPSDAP` and for the service `UPS Ground`. Empty for any other carrier."""
    return carrier_key(known) if (known := recognize(name)) and known in MAJOR_CARRIERS else ""


def join_sentences(remarks: list[str]) -> str:
    return " ".join(dict.fromkeys(f"{remark.rstrip('.')}." for remark in remarks if remark))


def join_remarks(remarks: list[Remark]) -> str:
    return join_sentences([str(remark) for remark in remarks if remark.text])


def outage_among(down: list[Remark], rates: list[Rate], shipment: Shipment, others: Sequence[Remark] = ()) -> str:
    """For `Draft.outage`: what was said of the carriers that are down and might have had the rate to buy.

    Raises CarrierDown, to retry, if they leave no rate to buy at all. `others` tell which further carriers exist.
    """
    chosen = choose(rates, shipment.service)
    if chosen and shipment.named_service:
        return ""
    answered = {carrier_key(rate.carrier) for rate in rates}
    carriers = answered | {carrier_key(remark.carrier) for remark in (*down, *others)}
    silent = [remark for remark in down if carrier_key(remark.carrier) not in answered]
    outage = join_remarks([remark for remark in silent if _is_wanted(remark.carrier, shipment, carriers)])
    if outage and not chosen:
        raise CarrierDown(outage)
    return outage


def raise_if_no_login_works(rates: list[Rate], remarks: list[Remark]) -> None:
    if not rates and remarks and all(LOGIN_FAILED.search(remark.text) for remark in remarks):
        raise AccountTrouble(join_remarks(remarks))


def _is_wanted(carrier: str, shipment: Shipment, carriers: set[str]) -> bool:
    """Any carrier is, unless the packaging or the service's name belongs to another one."""
    if carrier_key(carrier) in ("", "shippo", "easypost"):
        return True
    packaging, service = shipment.options.packaging, carrier_key(shipment.named_service)
    if wanted := packaging.carrier if packaging else major_carrier(shipment.named_service):
        return major_carrier(carrier) == wanted
    named = {each for each in carriers if each and service.startswith(each)}
    return not named or carrier_key(carrier) in named
