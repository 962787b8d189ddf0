"""From a request's JSON or file to the rows of a batch."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from django.http import HttpRequest
from ninja.errors import HttpError
from pydantic import BaseModel, ValidationError

from labels.models import Provider
from labels.shipment import Address
from packages_app import imports
from packages_app.batches.api.schemas import NewBatch, OrderFile
from packages_app.models import Sender
from packages_app.orders import remembered, services
from packages_app.orders.rows import Row
from packages_app.packages.api.packages import get_provider, get_sender
from packages_app.packages.api.schemas import BatchRow
from packages_app.packages.shipment_input import ShipmentInput
from packages_app.packages.shipments import SIZES
from packages_app.validation import Invalid, country_code

Model = TypeVar("Model", bound=BaseModel)
MAX_TEXT_LENGTH = 1000


@dataclass(frozen=True)
class BatchInput:
    rows: list[Row]
    provider: Provider
    sender: Sender
    title: str
    content: object  # What an Idempotency-Key is tied to.
    skipped: Sequence[imports.SkippedOrder] = ()


def from_json(request: HttpRequest) -> BatchInput:
    body = request.read()  # `request.body` has a small size limit; this route sets its own.
    try:
        sent = _validate(NewBatch, json.loads(body))
    except (ValueError, RecursionError):
        raise HttpError(400, "") from None
    providers = {provider.name: provider.pk for provider in Provider.objects.in_use()}
    rows = [_row_from_json(number, package, providers) for number, package in enumerate(sent.packages, 1)]
    provider = get_provider(sent.provider)
    services.assign(rows, provider, sent.service or "")
    return BatchInput(rows, provider, get_sender(sent.sender), sent.title or "", vars(sent))


def from_file(request: HttpRequest) -> BatchInput:
    form = _validate(OrderFile, {name: value for name, value in request.POST.items() if value and name != "file"})
    if (file := request.FILES.get("file")) is None:
        raise Invalid({"file": "Send the file as the multipart field `file`."})
    country = country_code(form.default_country) if form.default_country else ""
    if country is None:
        raise Invalid({"default_country": "There is no such country."})
    content = file.read()
    try:
        table = imports.read_table(content)
        mapping = remembered.mapping_for(table)
        if missing := imports.missing_targets(mapping):
            message = "No column was recognised for: {}. Rename the headers, or match them once on the batch page."
            raise imports.UnreadableFile(message.format(", ".join(map(str, missing))))
        units = {"weight_unit": form.weight_unit, "length_unit": form.length_unit}
        read = imports.read_orders(table, mapping, default_country=country, **units)
    except imports.UnreadableFile as error:
        raise Invalid({"file": str(error)}) from None
    sku_weights = remembered.weights_by_sku(read.orders)
    rows = []
    for order in read.orders:
        has_own = order.weight_g or "weight_g" in order.problems  # The default must not hide a bad weight.
        grams = None if has_own else sku_weights.get(order.row, form.default_weight_g)
        rows.append(Row.from_order(order, weight_g=grams, currency=form.default_currency))
    fingerprint = [hashlib.sha256(content).hexdigest(), vars(form)]
    provider = get_provider(form.provider)
    services.assign(rows, provider, form.service or "")
    return BatchInput(rows, provider, get_sender(form.sender), file.name or "", fingerprint, read.skipped)


def _validate(model: type[Model], value: object) -> Model:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        raise Invalid(_problems_by_field(error, "body")) from None


def _problems_by_field(error: ValidationError, root_name: str) -> dict[str, str]:
    def path(parts: Sequence[int | str]) -> str:
        return ".".join(str(part).replace(".", "_") for part in parts)[
            :100
        ]  # A dot in a key must not look like nesting.

    return {path(item["loc"]) or root_name: item["msg"] for item in error.errors()[:50]}


def _row_from_json(number: int, sent: Any, providers: dict[str, int]) -> Row:
    """Keep the usable fields of an invalid package, so that it can be fixed on its page."""
    row = Row(number=number, shipment_input=ShipmentInput())
    try:
        BatchRow.model_validate(sent)
    except ValidationError as error:
        row.problems = {name: f"{name}: {message}." for name, message in _problems_by_field(error, "package").items()}
    package = sent if isinstance(sent, dict) else {}
    recipient = package["recipient"] if isinstance(package.get("recipient"), dict) else {}

    usable: dict[str, Any] = {name: _text(package.get(name)) for name in ("reference", "service")}
    usable["recipient"] = {name: _text(recipient.get(name)) for name in Address.__slots__}
    for name in ("weight_g", *SIZES):
        value = package.get(name)
        usable[name] = value if type(value) is int else None
        if name in row.problems and _text(value):
            row.typed[name] = f"{_text(value)} {name.rpartition('_')[2]}"
    # A problem with the whole package means that its customs were not type-checked.
    if not any(name.partition(".")[0] in ("customs", "package") for name in row.problems):
        usable["customs"] = package.get("customs")
    row.shipment_input = ShipmentInput.from_json(usable)
    row.allow_duplicate = package.get("allow_duplicate") is True
    if name := _text(package.get("provider")):
        row.provider_id = providers.get(name)
        if row.provider_id is None:
            row.problems["provider"] = "There is no such provider."
    return row


def _text(value: object) -> str:
    return str(value)[:MAX_TEXT_LENGTH] if isinstance(value, str | int | float) else ""
