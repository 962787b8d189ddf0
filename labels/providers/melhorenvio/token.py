"""What a Melhor Envio token says about itself. It is a JWT, which is read here but not verified."""

import base64
import json
from datetime import UTC, datetime

from labels.providers.json_values import Json, as_dict, as_text


def expires_at(token: str) -> datetime | None:
    try:
        return datetime.fromtimestamp(float(_claims(token)["exp"]), UTC)
    except (KeyError, TypeError, ValueError, OverflowError, OSError):
        return None


def user_id(token: str) -> str:
    return as_text(_claims(token).get("sub"))


def _claims(token: str) -> Json:
    try:
        return as_dict(json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "==")))
    except (IndexError, ValueError):
        return {}
