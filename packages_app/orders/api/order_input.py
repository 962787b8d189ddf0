"""From a request's JSON or file to incoming orders."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from django.http import HttpRequest
from ninja.errors import HttpError
from pydantic import BaseModel, TypeAdapter, ValidationError

from labels.models import Provider
from labels.shipment import Address
from packages_app import imports
from packages_app.common.idempotency import IdempotencyKey
from packages_app.models import OrderReason
from packages_app.models.order_details import OrderDetails
from packages_app.orders import saved_layouts
from packages_app.orders.api.schemas import OrderFile
from packages_app.orders.intake.incoming import IncomingOrder, orders_in
from packages_app.orders.resolving.resolver import Defaults
from packages_app.packages.api.packages import get_provider, get_sender
from packages_app.packages.api.schemas import BatchRow, Customs, Items, Metadata, Options, cleaned_json
from packages_app.packages.shipments import SIZES
from packages_app.validation import Invalid, clean_text, country_code

Model = TypeVar("Model", bound=BaseModel)
MAX_TEXT_LENGTH = 1000
PARTS: dict[str, TypeAdapter[Any]] = {
    "customs": TypeAdapter(Customs),
    "items": TypeAdapter(Items),
    "metadata": TypeAdapter(Metadata),
}
# A program that lists a package again asks for it. A file that comes again may only be the morning's export.
PACKAGE_RELEASES = (OrderReason.LABEL_CANCELLED, OrderReason.LABEL_VOIDED)
FILE_RELEASES = (OrderReason.LABEL_CANCELLED,)


@dataclass(frozen=True)
class SentFile:
    name: str
    orders: Iterable[IncomingOrder]
    skipped: Sequence[imports.SkippedOrder]  # Rows that are no orders.
    defaults: Defaults
    content: object  # What an Idempotency-Key is tied to.


def read_json(request: HttpRequest, model: type[Model]) -> Model:
    body = request.read()  # `request.body` has a small size limit; these routes set their own.
    try:
        return _validate(model, json.loads(body))
    except (ValueError, RecursionError):
        raise HttpError(400, "") from None


def from_packages(packages: Sequence[Any], idempotency_key: IdempotencyKey | None) -> list[IncomingOrder]:
    providers = {provider.name: provider.pk for provider in Provider.objects.in_use()}
    orders = []
    for row, sent in enumerate(packages, 1):
        is_on_purpose = isinstance(sent, dict) and sent.get("allow_duplicate") is True
        # Nothing else would tell a repeat of this request from one more duplicate on purpose.
        key = f"request:{idempotency_key.key}:{row}" if idempotency_key and is_on_purpose else ""
        orders.append(
            IncomingOrder(
                details=_details(sent, providers),
                row=row,
                allow_duplicate=is_on_purpose,
                source_key=key,
                may_readdress=False,
            )
        )
    return orders


def read_file(request: HttpRequest) -> SentFile:
    form = _validate(OrderFile, {name: value for name, value in request.POST.items() if value and name != "file"})
    if (file := request.FILES.get("file")) is None:
        raise Invalid({"file": "Send the file as the multipart field `file`."})
    country = country_code(form.default_country) if form.default_country else ""
    if country is None:
        raise Invalid({"default_country": "There is no such country."})
    sender, digest = get_sender(form.sender), hashlib.file_digest(file, "sha256").hexdigest()
    file.seek(0)
    try:
        table = imports.read_table(file.read(), country=sender.address.country)
        mapping = saved_layouts.mapping_for(table)
        if missing := imports.missing_targets(mapping):
            message = "No column was recognized for: {}. Rename the headers, or match them once on the batch page."
            raise imports.UnreadableFile(message.format(", ".join(map(str, missing))))
        read = imports.read_orders(
            table,
            mapping,
            default_country=country,
            weight_unit=form.weight_unit,
            length_unit=form.length_unit,
            confirmed=saved_layouts.is_confirmed(table),
        )
    except imports.UnreadableFile as error:
        raise Invalid({"file": str(error)}) from None
    defaults = Defaults(
        provider=get_provider(form.provider),
        sender=sender,
        service=clean_text(form.service or ""),
        weight_g=form.default_weight_g,
    )
    orders, skipped = orders_in(read, currency=form.default_currency)
    return SentFile(file.name or "", orders, skipped, defaults, [digest, vars(form)])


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


def _details(sent: Any, providers: dict[str, int]) -> OrderDetails:
    """Keep the usable fields of an invalid package, so that it can be fixed on its page."""
    problems, raw_values = {}, {}
    try:
        BatchRow.model_validate(sent)
    except ValidationError as error:
        found = _problems_by_field(error, "package").items()
        problems = {_text(name): _text(f"{name}: {message}.") for name, message in found}
    package = sent if isinstance(sent, dict) else {}
    recipient = package["recipient"] if isinstance(package.get("recipient"), dict) else {}

    usable: dict[str, Any] = {name: _text(package.get(name)) for name in ("reference", "service")}
    usable["recipient"] = {name: _text(value) for name, value in recipient.items() if name in Address.__slots__}
    for name in ("weight_g", *SIZES):
        value = package.get(name)
        usable[name] = value if type(value) is int and abs(value) < 2**53 else None
        if name in problems and _text(value):
            raw_values[name] = f"{_text(value)} {name.rpartition('_')[2]}"
    for name in PARTS:
        with suppress(ValidationError):
            usable |= _checked_part(name, package.get(name))
    for name, value in package["options"].items() if isinstance(package.get("options"), dict) else ():
        with suppress(ValidationError):
            usable |= Options.model_validate({name: value}).model_dump(exclude_none=True)
    if isinstance(package.get("residential"), bool):
        usable["residential"] = package["residential"]
    if name := _text(package.get("provider")):
        usable["provider_id"] = providers.get(name)
        if name not in providers:
            problems["provider"] = "There is no such provider."
    return OrderDetails.from_json(usable | {"problems": problems, "raw_values": raw_values})


def _checked_part(name: str, value: Any) -> dict[str, Any]:
    """One field of a row, validated alone. Empty if it was left out."""
    if value is None:
        return {}
    adapter = PARTS[name]
    part = adapter.dump_python(adapter.validate_python(value, strict=True), exclude_none=True)
    return {name: part if name == "metadata" else cleaned_json(part)}


def _text(value: object) -> str:
    return clean_text(str(value)[:MAX_TEXT_LENGTH]) if isinstance(value, str | int | float) else ""
