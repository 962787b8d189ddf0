"""The Latin spellings and new wraps that the package form offers, to accept with one press."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from django import forms

from labels.models import Provider
from labels.providers.printable import rewrites
from labels.shipment import Shipment
from packages_app.packages.forms.package import PackageForm


@dataclass(frozen=True, slots=True)
class OfferedRewrites:
    fields: list[tuple[forms.BoundField, str]]  # Each with its new text.

    @property
    def by_input(self) -> dict[str, str]:
        return {field.html_name: text for field, text in self.fields}

    @property
    def as_json(self) -> str:
        return json.dumps(self.by_input)


def offered_rewrites(form: PackageForm, shipments: Sequence[Shipment], provider: Provider) -> OfferedRewrites:
    found = {}
    for piece, shipment in enumerate(shipments, 1):
        customer, lines = "sender" if shipment.is_return else "recipient", form.lines_of_box(piece)
        for path, rewrite in rewrites(provider.adapter, shipment).items():
            match path.split("."):
                case ["customs", "lines", index, name] if int(index) < len(lines):
                    field = lines[int(index)][name]
                case [role, name] if role == customer:
                    field = form[name]
                case ["reference"]:
                    field = form["reference"]
                case _:
                    continue
            found[field.html_name] = field, rewrite.text
    return OfferedRewrites(list(found.values()))
