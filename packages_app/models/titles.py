"""The title of an upload or a batch: the user's own words, or Labelkeep's in the reader's language."""

from django.utils.translation import gettext, gettext_noop

PASTED_ROWS = gettext_noop("Pasted rows")


def translated_title(title: str) -> str:
    return gettext(title) if title == PASTED_ROWS else title
