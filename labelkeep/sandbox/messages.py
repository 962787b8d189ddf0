"""A request and a reply, apart from the socket that carries them."""

import json
from dataclasses import dataclass, field
from email.message import Message
from typing import Any, Self


@dataclass(frozen=True, slots=True)
class Request:
    method: str
    path: str
    headers: Message
    body: bytes
    query: str = ""

    @property
    def origin(self) -> str:
        return f"http://{self.headers.get('Host', '')}"


@dataclass(frozen=True, slots=True)
class Reply:
    status: int
    body: bytes = b""
    content_type: str = "application/json"
    headers: dict[str, str] = field(default_factory=dict)

    @classmethod
    def json(cls, status: int, data: dict[str, Any], headers: dict[str, str] | None = None) -> Self:
        return cls(status, json.dumps(data).encode(), headers=headers or {})

    @classmethod
    def error(cls, status: int, message: str, headers: dict[str, str] | None = None) -> Self:
        return cls.json(status, {"message": message}, headers)

    @classmethod
    def html(cls, text: str, headers: dict[str, str] | None = None) -> Self:
        return cls(200, text.encode(errors="replace"), "text/html; charset=utf-8", headers or {})


class DropConnection(Exception):
    """Close the connection without sending a response."""
