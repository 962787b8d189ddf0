"""Read JSON values without raising, so that one malformed field cannot hide a completed purchase."""

import base64
from typing import Any

Json = dict[str, Any]


def as_dict(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def as_dicts(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def as_text(value: object) -> str:
    """A string or an integer as text. Anything else gives an empty string."""
    return str(value).strip() if isinstance(value, str | int) and not isinstance(value, bool) else ""


def as_int(value: object) -> int | None:
    return int(as_text(value)) if as_text(value).isdecimal() else None


def decode_base64(encoded: Any) -> bytes:
    """Invalid base64 gives an empty file, which Labelkeep then fetches again."""
    try:
        return base64.b64decode(encoded)
    except (ValueError, TypeError):
        return b""


def without_empty(**fields: Any) -> Json:
    """Drop the empty values, for APIs that reject an empty field but accept a missing one."""
    return {name: value for name, value in fields.items() if value}
