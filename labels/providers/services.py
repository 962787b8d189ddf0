"""Which services are only for certain contents or packaging, and so are sold only by name."""

import re

_WORD_BOUNDARY = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_RESTRICTED = re.compile(
    r"\b(media|library|bound printed|(dhl)?bpm|flat ?rate|regional rate|cubic|flats?|letters?|letterpost|envelope"
    r"|(?<!non )doc|documents?)\b"
    # First-Class Mail takes letters and flats, but First-Class Package takes any small parcel.
    r"|\bfirst class mail\b|^usps first$"
)


def is_restricted(*names: str) -> bool:
    """`names` are a service's name and codes in any style, such as `usps_media_mail` or `USPS MediaMail`."""
    return any(_RESTRICTED.search(" ".join(_WORD_BOUNDARY.sub(" ", name).casefold().split())) for name in names)
