"""The paths and JMESPath expressions that describe a label system with its own protocol."""

from typing import Any

from pydantic import Field

from labels.providers.settings import AdapterSettings


def _line(title: str, description: str) -> Any:
    return Field(default="", max_length=500, title=title, description=description)


class HttpSettings(AdapterSettings):
    admin_heading = "A system with its own protocol"
    admin_description = (
        "Leave all empty for Labelkeep's protocol. Otherwise it has only the calls whose paths are given. "
        "From the request on, each is a JMESPath expression."
    )

    auth_header: str = _line("auth header", "Such as X-Api-Key: {api_key}. Empty: a bearer token.")
    buy_path: str = _line("path to buy", "Such as /shipments or PUT /orders/{key}. Empty: /labels.")
    lookup_path: str = _line("path to look up", "Such as /shipments/{key}.")
    void_path: str = _line("path to void", "Such as /shipments/{id} or POST /shipments/{id}/cancel.")
    rates_path: str = _line("path for rates", "Only if it gives rates in Labelkeep's own format.")
    tracking_path: str = _line("path for tracking", "With {number}. Only if it tracks in Labelkeep's own format.")
    request_expression: str = Field(
        default="",
        title="request",
        description="Builds the body, such as {id: key, to: recipient, grams: weight_g}.",
        json_schema_extra={"multiline": True},
    )
    number_expression: str = _line("tracking number", "Empty: tracking_number.")
    tracking_url_expression: str = _line("tracking link", "Empty: tracking_url.")
    carrier_expression: str = _line("carrier", "Empty: carrier.")
    service_expression: str = _line("service", "Empty: service.")
    price_expression: str = _line("price paid", "Empty: amount.")
    currency_expression: str = _line("currency", "Empty: currency.")
    file_expression: str = _line("file in base64", "Empty: label_pdf.")
    file_url_expression: str = _line("link to the file", "Empty: label_url.")
    id_expression: str = _line("id of the purchase", "The {id} of the path to void. Empty: the key.")
    error_expression: str = _line(
        "error", "If this finds anything in a 200 with no tracking number, nothing was bought."
    )
    honored_options: str = _line(
        "options that it honors",
        "Such as signature, insurance. A package with any other is refused. This one also suits Labelkeep's protocol.",
    )
    harmless_503: bool = Field(
        default=False,
        title="a 503 means that nothing was bought",
        description="Otherwise such a purchase is in doubt.",
    )

    @property
    def option_names(self) -> frozenset[str]:
        return frozenset(self.honored_options.replace(",", " ").split())

    @property
    def has_custom_protocol(self) -> bool:
        return any(self.model_dump(exclude={"harmless_503", "honored_options"}).values())
