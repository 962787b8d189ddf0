"""Recognizing a repeated request, so that it creates nothing a second time."""

import hashlib
import json
import uuid
from dataclasses import dataclass
from typing import Self, TypeVar

from packages_app.models import Batch, Package

Created = TypeVar("Created", Package, Batch)


class KeyReused(Exception):
    """The request's key was used before, with different content."""


def _digest(value: object) -> str:
    # Digests are stored, so a change here would make repeats of earlier requests look new.
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()


@dataclass(frozen=True, slots=True)
class IdempotencyKey:
    """A request's key, and a digest of the content that was sent with it."""

    key: uuid.UUID
    digest: str

    @classmethod
    def of(cls, key: object, content: object) -> Self:
        return cls(uuid.UUID(_digest(key)[:32]), _digest(content))

    def find_existing(self, model: type[Created]) -> Created | None:
        """What an earlier request with this key created. Raises KeyReused if its content was different."""
        found = model._default_manager.filter(request_key=self.key).first()
        if found and found.request_digest != self.digest:
            raise KeyReused
        return found
