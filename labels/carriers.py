"""The well-known carriers: recognizing one from a provider's name for it, and its public tracking page."""

import re
from enum import StrEnum
from functools import lru_cache
from urllib.parse import quote


class Carrier(StrEnum):
    USPS = "USPS"
    UPS = "UPS"
    FEDEX = "FedEx"
    DHL = "DHL"
    DHL_ECOMMERCE = "DHL eCommerce"
    ONTRAC = "OnTrac"
    CANADA_POST = "Canada Post"
    PUROLATOR = "Purolator"
    ROYAL_MAIL = "Royal Mail"
    PARCELFORCE = "Parcelforce"
    AUSTRALIA_POST = "Australia Post"
    LA_POSTE = "La Poste"
    CORREIOS = "Correios"
    JADLOG = "Jadlog"


OTHER_NAMES = {
    "United States Postal Service": Carrier.USPS,
    "US Postal Service": Carrier.USPS,
    "Stamps.com": Carrier.USPS,
    "Endicia": Carrier.USPS,
    "United Parcel Service": Carrier.UPS,
    "UPSDAP": Carrier.UPS,
    "Federal Express": Carrier.FEDEX,
    "DHL eCS": Carrier.DHL_ECOMMERCE,
    "DHL Global Mail": Carrier.DHL_ECOMMERCE,
    "Postes Canada": Carrier.CANADA_POST,
    "AusPost": Carrier.AUSTRALIA_POST,
    "Colissimo": Carrier.LA_POSTE,
}
_DHL_PAGE = "https://www.dhl.com/us-en/home/tracking.html?submit=1&tracking-id="
# Each is followed by the tracking number.
TRACKING_PAGES = {
    Carrier.USPS: "https://tools.usps.com/go/TrackConfirmAction?tLabels=",
    Carrier.UPS: "https://www.ups.com/track?tracknum=",
    Carrier.FEDEX: "https://www.fedex.com/fedextrack/?trknbr=",
    Carrier.DHL: _DHL_PAGE,
    Carrier.DHL_ECOMMERCE: _DHL_PAGE,
    Carrier.ONTRAC: "https://www.ontrac.com/tracking/?number=",
    Carrier.CANADA_POST: "https://www.canadapost-postescanada.ca/track-reperage/en#/search?searchFor=",
    Carrier.PUROLATOR: "https://www.purolator.com/en/shipping/tracker?pin=",
    Carrier.ROYAL_MAIL: "https://www.royalmail.com/track-your-item#/tracking-results/",
    Carrier.PARCELFORCE: "https://www.parcelforce.com/track-trace?trackNumber=",
    Carrier.AUSTRALIA_POST: "https://auspost.com.au/mypost/track/details/",
    Carrier.LA_POSTE: "https://www.laposte.fr/outils/suivre-vos-envois?code=",
    Carrier.CORREIOS: "https://rastreamento.correios.com.br/app/index.php?objetos=",
    Carrier.JADLOG: "https://www.jadlog.com.br/tracking?cte=",
}
_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def carrier_key(name: str) -> str:
    """The same for `DHL Express`, `DHLExpress` and `dhl_express`."""
    return re.sub(r"[\W_]", "", name).casefold()


_BY_KEY = {carrier_key(name): each for name, each in ({each.value: each for each in Carrier} | OTHER_NAMES).items()}


@lru_cache(maxsize=256)
def recognize(name: str) -> Carrier | None:
    """By its first whole words, so `FedExDefault` and `ups_walleted` are known, and `Upstate Couriers` is not."""
    words = _WORD_BREAK.split(name)
    starts = (carrier_key("".join(words[:count])) for count in range(len(words), 0, -1))
    return next((_BY_KEY[key] for key in starts if key in _BY_KEY), None)


def tracking_link(tracking_url: str, carrier: str, tracking_number: str, test: bool) -> str:
    """The provider's link, or else the carrier's page, or else empty. No carrier knows a test label's number."""
    if tracking_url or test or not tracking_number:
        return tracking_url
    known = recognize(carrier)
    return TRACKING_PAGES[known] + quote(tracking_number.replace(" ", ""), safe="") if known else ""
