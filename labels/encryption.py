"""A text column that is encrypted at rest, and raises an error if read with the wrong key."""

import base64
import hashlib
from typing import Any

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.db import models


class WrongEncryptionKey(Exception):
    """The stored secrets were written under another secret key."""


def _cipher() -> Fernet:
    digest = hashlib.sha256(f"labelkeep.encryption:{settings.SECRET_KEY}".encode()).digest()
    return Fernet(base64.urlsafe_b64encode(digest))


class EncryptedTextField(models.TextField):
    def get_prep_value(self, value: Any) -> Any:
        return _cipher().encrypt(value.encode()).decode() if value else value

    def from_db_value(self, value: str | None, expression: object, connection: object) -> str | None:
        try:
            return _cipher().decrypt(value).decode() if value else value
        except InvalidToken:
            raise WrongEncryptionKey("The stored secrets were encrypted with another secret key.") from None
