"""Whether a parcel passes customs on its way."""

from labels.shipment import Address

EU = "AT BE BG CY CZ DE DK EE ES FI FR GR HR HU IE IT LT LU LV MC MT NL PL PT RO SE SI SK"
CUSTOMS_UNIONS = dict.fromkeys(EU.split(), "EU") | {"PR": "US", "LI": "CH", "IM": "GB"}
US_MILITARY = ("AA", "AE", "AP")
US_OVERSEAS = ("AS", "FM", "GU", "MH", "MP", "PW", "VI")
# Places that share a country's code but not its customs or VAT area, by the start of their postcodes.
SPECIAL_TERRITORIES = {
    "DE": ("27498", "78266"),  # Heligoland, Büsingen
    "DK": ("39",),  # Greenland
    "ES": ("35", "38", "51", "52"),  # Canary Islands, Ceuta, Melilla
    "FI": ("22",),  # Åland
    "FR": ("971", "972", "973", "974", "975", "976", "977", "978", "984", "986", "987", "988"),  # Overseas
    "GB": ("GY", "JE", "GX"),  # Channel Islands, Gibraltar
    "GR": ("63086", "63087"),  # Mount Athos
    "IT": ("22061", "23041", "4789", "00120"),  # Campione d'Italia, Livigno, San Marino, the Vatican
}


def crosses_border(sender: Address, recipient: Address) -> bool:
    return bool(sender.country and recipient.country) and _customs_areas(sender).isdisjoint(_customs_areas(recipient))


def is_in_eu(address: Address) -> bool:
    return "EU" in _customs_areas(address)


def _customs_areas(address: Address) -> set[str]:
    country, postcode = address.country, address.postal_code.replace(" ", "").upper()
    if country == "US" and address.state in US_MILITARY + US_OVERSEAS:
        return {address.state if address.state in US_OVERSEAS else f"US {address.state}"}
    if prefix := next((prefix for prefix in SPECIAL_TERRITORIES.get(country, ()) if postcode.startswith(prefix)), ""):
        return {f"{country} {prefix}".replace("ES 38", "ES 35")}  # The Canary Islands are two provinces.
    if country == "GB" and postcode.startswith("BT"):  # Northern Ireland is in both for goods.
        return {"GB", "EU"}
    return {CUSTOMS_UNIONS.get(country, country)}
