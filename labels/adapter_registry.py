"""Find adapters through the `labelkeep.providers` entry point, so that any package can add one.

This module names no adapter, so the models can use it without depending on `labels.providers`.
"""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import TYPE_CHECKING

from django.utils.translation import gettext

if TYPE_CHECKING:
    from labels.providers.base import Adapter

AdapterClass = type["Adapter"]


@cache
def kinds() -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group="labelkeep.providers")}


@cache
def adapter_for(kind: str) -> AdapterClass:
    return kinds()[kind].load()


def kind_choices() -> list[tuple[str, str]]:
    return [(kind, gettext(adapter_for(kind).title)) for kind in sorted(kinds())]
