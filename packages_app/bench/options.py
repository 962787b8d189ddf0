"""The options of one press of a Print button, and the next free place on a sheet of labels."""

import uuid
from dataclasses import dataclass, field
from typing import Self

from django.http import HttpRequest

from packages_app.bench.current import bench_of, is_kiosk, set_next_place
from packages_app.common.idempotency import IdempotencyKey
from packages_app.models import Bench, PrintRun


@dataclass(frozen=True, slots=True)
class PrintOptions:
    bench: Bench
    actor: str
    start: int = 1  # The first free place on the sheet.
    slips: bool = False
    sort: str = PrintRun.Sort.ROW
    may_be_cancelled: bool = False  # With no printer, the browser shows a dialog.
    key: uuid.UUID = field(default_factory=uuid.uuid4)  # The same for both requests of a double click.

    @classmethod
    def of(cls, request: HttpRequest) -> Self:
        """Options that the request does not give come from the bench."""
        bench, params = bench_of(request), request.POST if request.method == "POST" else request.GET
        places = {str(place): place for place in bench.places}
        return cls(
            bench,
            request.user.get_username(),
            start=places.get(params.get("start", "")) or next_place(request),
            slips=params["slips"] == "1" if "slips" in params else bench.slips,
            sort=params["sort"] if params.get("sort") in PrintRun.Sort.values else PrintRun.Sort.ROW,
            may_be_cancelled=not is_kiosk(request),
            key=IdempotencyKey.of([request.path, dict(params.lists())], None).key
            if params.get("token")
            else uuid.uuid4(),
        )

    @property
    def query(self) -> dict[str, int | str]:
        """The query string that asks for a PDF with this layout."""
        query: dict[str, int | str] = {"start": self.start} if self.bench.places else {}
        if self.slips != self.bench.slips:
            query["slips"] = int(self.slips)
        if self.sort != PrintRun.Sort.ROW:
            query["sort"] = self.sort
        return query


def next_place(request: HttpRequest) -> int:
    bench = bench_of(request)
    return bench.next_place if bench.next_place in bench.places else 1


def advance_next_place(request: HttpRequest, options: PrintOptions, count: int) -> None:
    if count and (places := options.bench.places):
        set_next_place(request, (options.start - 1 + count) % len(places) + 1)
