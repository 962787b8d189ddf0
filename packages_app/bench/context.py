"""Gives every template the browser's bench. Nothing is looked up until a template asks."""

from typing import Any

from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject

from packages_app.bench import jobs
from packages_app.bench.auto_print import SESSION_KEY
from packages_app.bench.current import bench_of
from packages_app.bench.options import next_place
from packages_app.bench.questions import questions_for
from packages_app.models import PrintRun


def bench(request: HttpRequest) -> dict[str, Any]:
    def printer_needs_attention() -> bool:
        printer = bench_of(request).printer
        return printer is not None and jobs.needs_attention(printer)

    return {
        "bench": SimpleLazyObject(lambda: bench_of(request)),
        "print_sorts": PrintRun.Sort.choices,
        "next_place": lambda: next_place(request),
        "printer_needs_attention": printer_needs_attention,
        "print_questions": lambda: questions_for(request.user.get_username()),
        "has_auto_print": lambda: SESSION_KEY in request.session,
    }
