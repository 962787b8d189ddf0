"""Gives every template the browser's bench and the operator's units. Nothing is looked up until a template asks."""

from typing import Any

from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject

from packages_app.bench import jobs
from packages_app.bench.auto_print import SESSION_KEY
from packages_app.bench.current import bench_of
from packages_app.bench.options import next_place
from packages_app.models import PrintRun
from packages_app.packages.autofill import preferences


def bench(request: HttpRequest) -> dict[str, Any]:
    def printer_needs_attention() -> bool:
        printer = bench_of(request).printer
        return printer is not None and jobs.needs_attention(printer)

    return {
        "bench": SimpleLazyObject(lambda: bench_of(request)),
        "last_choices": SimpleLazyObject(
            lambda: {"weight_unit": "", "size_unit": ""} | preferences.for_user(request).choices
        ),
        "print_sorts": PrintRun.Sort.choices,
        "next_place": lambda: next_place(request),
        "printer_needs_attention": printer_needs_attention,
        "has_auto_print": lambda: SESSION_KEY in request.session,
    }
