"""The package form's initial values for a stored package."""

from collections.abc import Iterable
from typing import Any

from labels.options import NO_OPTIONS
from packages_app.models import BoxPreset, Package
from packages_app.packages import quotes
from packages_app.packages.address_check import residential_token
from packages_app.packages.autofill.units import size_text, weight_text
from packages_app.packages.forms.customs import customs_initial
from packages_app.packages.forms.options import options_initial
from packages_app.packages.shipments import SIZES

FORM_FIELD_BY_PATH = {"weight_g": "weight"} | {size: size.removesuffix("_mm") for size in SIZES}


def form_field_of(path: str) -> str:
    return FORM_FIELD_BY_PATH.get(
        path, path.removeprefix("recipient.").removeprefix("customs.").removeprefix("options.")
    )


def parcel_initial(package: Package, presets: Iterable[BoxPreset], weight_unit: str, size_unit: str) -> dict[str, str]:
    sizes = {size: getattr(package, size) for size in SIZES}
    preset = next((str(preset.pk) for preset in presets if preset.sizes == sizes), "")
    return {
        "weight": weight_text(package.weight_g, weight_unit) if package.weight_g else "",
        "preset": preset,
        **{
            FORM_FIELD_BY_PATH[size]: size_text(mm, size_unit) if mm and not preset else ""
            for size, mm in sizes.items()
        },
    }


def package_initial(package: Package, presets: Iterable[BoxPreset], weight_unit: str, size_unit: str) -> dict[str, Any]:
    initial: dict[str, Any] = {
        **package.recipient_fields,
        **customs_initial(package.customs),
        **options_initial(package.options or NO_OPTIONS),
        **parcel_initial(package, presets, weight_unit, size_unit),
        "reference": package.reference,
        "service": package.service,
        "is_return": package.is_return,
        "label_id": package.label_id,
        "provider": package.label.provider_id if package.label else package.batch and package.batch.provider_id,
        "sender": package.sender_id,
    }
    if (label := package.label) and (shipment := label.readable_shipment):
        initial |= {"invoice_number": shipment.invoice_number, "notes": "\n".join(shipment.notes)}
        initial["residential"] = residential_token(shipment.residential, package.recipient)
        if shipment.quoted:
            initial["quote"] = quotes.sign(shipment, label.provider_id, shipment.service, shipment.quoted)
    if package.raw_values:
        # Clear the unit, so that a file's number without one is not read in this operator's default unit.
        initial |= {form_field_of(path): cell for path, cell in package.raw_values.items()}
        initial |= {"weight_unit": ""} if "weight_g" in package.raw_values else {}
    return initial
