"""What one press of a Print button asks for."""

import uuid
from dataclasses import dataclass, field
from typing import Self

from django.http import HttpRequest

from packages_app.bench.choice import bench_of
from packages_app.models import Bench
from packages_app.packages.registration import Once

NEXT_PLACE = "next_place"


@dataclass(frozen=True, slots=True)
class PrintOrder:
    bench: Bench
    actor: str
    start: int = 1  # The first free place on the sheet.
    slips: bool = False
    key: uuid.UUID = field(default_factory=uuid.uuid4)  # The same for both halves of a double click.

    @classmethod
    def of(cls, request: HttpRequest) -> Self:
        """What the request leaves unsaid comes from the bench."""
        bench, asked = bench_of(request), request.POST if request.method == "POST" else request.GET
        places = {str(place): place for place in bench.places}
        return cls(
            bench,
            request.user.get_username(),
            start=places.get(asked.get("start", "")) or next_place(request),
            slips=asked["slips"] == "1" if "slips" in asked else bench.slips,
            key=Once.of([request.path, dict(asked.lists())], None).key if asked.get("token") else uuid.uuid4(),
        )

    @property
    def query(self) -> dict[str, int]:
        """Asks for the same layout in the address of a PDF."""
        sheet = {"start": self.start} if self.bench.places else {}
        return sheet | ({"slips": int(self.slips)} if self.slips != self.bench.slips else {})


def next_place(request: HttpRequest) -> int:
    places = bench_of(request).places
    place: int = request.session.get(NEXT_PLACE, 1) if places else 1
    return place if place in places else 1


def use_places(request: HttpRequest, order: PrintOrder, count: int) -> None:
    if count and (places := order.bench.places):
        request.session[NEXT_PLACE] = (order.start - 1 + count) % len(places) + 1
