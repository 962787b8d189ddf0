"""The order notes that carry tracking numbers. A note is HTML, in the site's language."""

import re
from collections.abc import Iterable, Sequence

from django.conf import settings
from django.utils import translation
from django.utils.html import escape, format_html
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from labels.providers.json_values import Json
from packages_app.shops.connectors.base import Parcel
from packages_app.shops.connectors.woocommerce.texts import plain


def tracking_note(parcels: Sequence[Parcel]) -> str:
    with translation.override(settings.LANGUAGE_CODE):
        heading = ngettext(
            "Your order is on its way. Tracking number:", "Your order is on its way. Tracking numbers:", len(parcels)
        )
    return "\n".join([heading, *map(_line, parcels)])


def voided_note(number: str) -> str:
    with translation.override(settings.LANGUAGE_CODE):
        return _("The label with tracking number %(number)s was voided in Labelkeep.") % {"number": escape(number)}


def numbers_in(notes: Iterable[Json], numbers: Iterable[str]) -> set[str]:
    """WordPress alters a note's text, so only the number is looked for. Part of a longer number does not count."""
    text = " ".join(plain(note.get("note")) for note in notes)
    return {number for number in numbers if re.search(rf"(?<!\w){re.escape(plain(number))}(?!\w)", text)}


def _line(parcel: Parcel) -> str:
    number = escape(parcel.tracking_number)
    link = format_html('<a href="{}">{}</a>', parcel.tracking_url, number) if parcel.tracking_url else number
    return format_html("{} ({})", link, parcel.carrier) if parcel.carrier else link
