"""Validators that models and forms share."""

from django.core.validators import URLValidator
from django.utils.translation import gettext as _

_ORIGIN = r"^https?://(\[[0-9a-f:.]+\]|[\w.-]+)(:\d{1,5})?"


class BaseURLValidator(URLValidator):
    """An http or https URL with no credentials. Unlike Django's, it accepts a company network's one-word host names.

    Paths are appended to a base URL, so it may have no query. Pass `allow_query` for a URL that is called as it is.
    """

    schemes = ["http", "https"]

    def __init__(self, *, allow_query: bool = False) -> None:
        if allow_query:
            path = r"([/?][!-~]*)?"
            message = _("Give a URL that starts with https:// or http://, with no user name in it.")
        else:
            path = r"(/[^\s?#]*)?"
            message = _("Give a URL that starts with https:// or http://, with no password or query in it.")
        super().__init__(regex=rf"{_ORIGIN}{path}\Z", message=message)
