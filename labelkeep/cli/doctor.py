"""`labelkeep doctor`: why labels are stuck, and what to do. It changes nothing and calls no provider."""

import textwrap
from collections import Counter
from collections.abc import Iterator

import click
from django.conf import settings
from django.db import connection
from django.db.models import Count, Min
from django.template.defaultfilters import pluralize
from django.utils.timezone import localtime

from fallback_worker.models import AlertDelivery, Channel, Monitoring
from fallback_worker.monitoring import heartbeats, problems
from fallback_worker.monitoring.problems.base import SiteProblem
from labelkeep.health import readiness
from labels.models import Label, Provider, Status
from labels.purchase.explain import explain

MAX_REASONS = 20


def print_report() -> bool:
    """Print the report. True if nothing is wrong."""
    _print_wrapped(f"Database: {connection.display_name}. Data folder: {settings.DATA_DIR}")
    if readiness.missing_migrations():
        advice = "Check LABELKEEP_DATA_DIR and DATABASE_URL. If they are right, “labelkeep serve” sets it up."
        _print_problem(SiteProblem("migrations", "The database is empty or out of date", advice, None, ""), "")
        return False
    for process in heartbeats.process_statuses():
        state = "silent" if process.is_silent else "alive"
        last_seen = f"{localtime(process.seen_at):%Y-%m-%d %H:%M:%S}"
        _print_wrapped(f"{process.role.capitalize()} {process.name}: {state}, last seen {last_seen}")

    monitoring = Monitoring.load()
    found = [*_redis_problems(), *problems.current(), *_configuration_problems(monitoring)]
    for problem in found:
        _print_problem(problem, monitoring.site_url)
    if reasons := list(_reasons()):
        click.secho("\nWhy labels are not ready", bold=True)
        for reason in reasons:
            _print_wrapped(reason, indent="  ")
    if not Channel.objects.filter(enabled=True).exists():
        _print_wrapped("Nobody would be told of trouble: add an alert channel under Settings.", blank_line_before=True)
    summary = f"{len(found)} problem{pluralize(found)} found." if found else "Nothing is wrong."
    _print_wrapped(summary, blank_line_before=True)
    return not found


def _redis_problems() -> Iterator[SiteProblem]:
    if readiness.redis_state() == "unavailable":
        advice = "Start it, or correct REDIS_URL. Registering still works, and the worker reconnects by itself."
        yield SiteProblem("redis", "Redis cannot be reached", advice, None, "")


def _configuration_problems(monitoring: Monitoring) -> Iterator[SiteProblem]:
    if not Provider.objects.in_use():
        yield SiteProblem("providers", "No provider takes labels", "Add one under Settings.", None, "")
    failing = AlertDelivery.objects.filter(due_at__isnull=False).exclude(last_error="").order_by("pk")
    for name, error in dict(failing.values_list("channel__name", "last_error")).items():
        yield SiteProblem("channel", f"Alerts are not reaching {name}", f"{error} Check it in Settings.", None, "")
    if monitoring.ping_error:
        yield SiteProblem("ping", "The outside monitor is not getting its ping", monitoring.ping_error, None, "")


def _reasons() -> Iterator[str]:
    """Group the stuck labels by cause, and explain one example from each group."""
    for status in (Status.NEEDS_ATTENTION, Status.PENDING):
        groups = Label.objects.filter(status=status).values_list("provider", "step", "reason_code")
        counts, examples = Counter[str](), dict[str, str]()
        for *_, count, first in groups.annotate(count=Count("pk"), first=Min("pk")).order_by("-count")[:MAX_REASONS]:
            label = Label.objects.select_related("provider__health").get(pk=first)
            why = explain(label).text
            counts[why] += count
            examples.setdefault(why, f"{label.reference} (label {first})")
        for why, count in counts.most_common():
            yield f"{count:,} × {status.label.lower()}, such as {examples[why]}: {why}"


def _print_problem(problem: SiteProblem, site_url: str) -> None:
    since = f" (since {localtime(problem.since):%Y-%m-%d %H:%M})" if problem.since else ""
    click.secho(f"\n{_printable(problem.title)}{since}", fg="red", bold=True)
    _print_wrapped(problem.advice, indent="  ")
    if problem.url:
        click.echo(f"  {site_url.rstrip('/')}{problem.url}")


def _print_wrapped(text: str, *, indent: str = "", blank_line_before: bool = False) -> None:
    lines = textwrap.fill(
        _printable(text), 100, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
    )
    click.echo("\n" * blank_line_before + lines)


def _printable(text: str) -> str:
    """Drop control characters, so that a provider's error cannot send escape codes to the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
