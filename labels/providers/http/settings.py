"""The paths and JMESPath expressions that describe a label system with its own protocol."""

from typing import Any

from django.utils.translation import gettext_noop as _
from pydantic import Field

from labels.providers.settings import AdapterSettings


def _line(title: str, description: str) -> Any:
    return Field(default="", max_length=500, title=title, description=description)


class HttpSettings(AdapterSettings):
    admin_heading = _("A system with its own protocol")
    admin_description = _(
        "Leave all empty for Labelkeep's protocol. Otherwise it has only the calls whose paths are given. "
        "From the request on, each is a JMESPath expression."
    )

    auth_header: str = _line(_("auth header"), _("Such as X-Api-Key: {api_key}. Empty: a bearer token."))
    buy_path: str = _line(_("path to buy"), _("Such as /shipments or PUT /orders/{key}. Empty: /labels."))
    lookup_path: str = _line(_("path to look up"), _("Such as /shipments/{key}."))
    void_path: str = _line(_("path to void"), _("Such as /shipments/{id} or POST /shipments/{id}/cancel."))
    rates_path: str = _line(_("path for rates"), _("Only if it gives rates in Labelkeep's own format."))
    tracking_path: str = _line(_("path for tracking"), _("With {number}. Only if it tracks in Labelkeep's own format."))
    request_expression: str = Field(
        default="",
        title=_("request"),
        description=_("Builds the body, such as {id: key, to: recipient, grams: weight_g}."),
        json_schema_extra={"multiline": True},
    )
    number_expression: str = _line(_("tracking number"), _("Empty: tracking_number."))
    tracking_url_expression: str = _line(_("tracking link"), _("Empty: tracking_url."))
    carrier_expression: str = _line(_("carrier"), _("Empty: carrier."))
    service_expression: str = _line(_("service"), _("Empty: service."))
    price_expression: str = _line(_("price paid"), _("Empty: amount."))
    currency_expression: str = _line(_("currency"), _("Empty: currency."))
    file_expression: str = _line(_("file in base64"), _("Empty: label_pdf."))
    file_url_expression: str = _line(_("link to the file"), _("Empty: label_url."))
    id_expression: str = _line(_("id of the purchase"), _("The {id} of the path to void. Empty: the key."))
    error_expression: str = _line(
        _("error"), _("If this finds anything in a 200 with no tracking number, nothing was bought.")
    )
    honored_options: str = _line(
        _("options that it honors"),
        _(
            "Such as signature, insurance. A package with any other is refused. "
            "This one also suits Labelkeep's protocol."
        ),
    )
    harmless_503: bool = Field(
        default=False,
        title=_("a 503 means that nothing was bought"),
        description=_("Otherwise such a purchase is in doubt."),
    )

    @property
    def option_names(self) -> frozenset[str]:
        return frozenset(self.honored_options.replace(",", " ").split())

    @property
    def has_custom_protocol(self) -> bool:
        return any(self.model_dump(exclude={"harmless_503", "honored_options"}).values())
