"""Convert typed values to and from the JSON that is stored and sent."""

from collections.abc import Callable
from functools import cache
from typing import Any, Self

from pydantic import Field, TypeAdapter

# Cached, because building an adapter costs far more than using one.
type_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def omitted_when(default: object) -> Any:
    """Annotates a field that is left out of the JSON while it has this value."""
    return Field(exclude_if=lambda value: value == default)


class Serializable:
    """A base for dataclasses that are stored as JSON."""

    __slots__ = ()

    def to_json(self) -> dict[str, Any]:
        data: dict[str, Any] = type_adapter(self.__class__).dump_python(self, mode="json")
        return data

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        value: Self = type_adapter(cls).validate_python(data)
        return value
