"""What a check reports."""

from dataclasses import dataclass
from datetime import datetime

from django.urls import reverse


@dataclass(frozen=True)
class SiteProblem:
    key: str  # Stable while the problem lasts: its kind, then ":" and an id for a provider, shop or endpoint.
    title: str
    advice: str
    since: datetime | None  # None where it is not known.
    url: str  # The path of the page that helps, or empty.

    @property
    def kind(self) -> str:
        return self.key.partition(":")[0]


@dataclass(frozen=True)
class Backlog:
    count: int
    since: datetime


def status_url(part: str = "") -> str:
    return reverse("status:overview") + part
