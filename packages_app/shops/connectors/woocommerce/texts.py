"""WordPress escapes some texts for HTML when it stores them, and a few hold markup."""

import html

from django.utils.html import strip_tags

from labels.providers.json_values import as_text
from packages_app.imports.cells import unescape
from packages_app.validation import clean_text

MAX_MARKUP_LENGTH = 2000


def plain(value: object) -> str:
    return clean_text(unescape(as_text(value)))


def from_html(value: object) -> str:
    text = as_text(value)[:MAX_MARKUP_LENGTH]
    return clean_text(html.unescape(strip_tags(text.replace("<br", " <br")) if "<" in text else text))
