"""`labelkeep doctor`: why labels are stuck, and what to do. It changes nothing and calls no provider."""

import textwrap
from collections import Counter
from collections.abc import Iterator

import click
from django.conf import settings
from django.db import connection
from django.db.models import Count, Min
from django.utils.timezone import localtime

from fallback_worker.models import Channel, Delivery, Monitoring
from fallback_worker.monitoring import heartbeats, problems
from fallback_worker.monitoring.problems import Finding
from labelkeep.health import readiness
from labels.models import Label, Provider, Status
from labels.purchase.explain import explain

MOST_REASONS = 20


def examine() -> bool:
    """Print the report. True if nothing is wrong."""
    _say(f"Database: {connection.display_name}. Data folder: {settings.DATA_DIR}")
    if readiness.missing_migrations():
        advice = "Check LABELKEEP_DATA_DIR and DATABASE_URL. If they are right, “labelkeep serve” sets it up."
        _show(Finding("migrations", "The database is empty or out of date", advice, None, ""), "")
        return False
    for pulse in heartbeats.pulses():
        state = "silent" if pulse.is_silent else "alive"
        _say(f"{pulse.role.capitalize()} {pulse.name}: {state}, last seen {localtime(pulse.seen_at):%Y-%m-%d %H:%M:%S}")

    monitoring = Monitoring.load()
    found = [*_redis(), *problems.current(), *_set_up(monitoring)]
    for problem in found:
        _show(problem, monitoring.site_url)
    if reasons := list(_reasons()):
        click.secho("\nWhy labels are not ready", bold=True)
        for reason in reasons:
            _say(reason, indent="  ")
    if not Channel.objects.filter(enabled=True).exists():
        _say("Nobody would be told of trouble: add an alert channel in the admin.", gap=True)
    _say(f"{len(found)} problem(s) found." if found else "Nothing is wrong.", gap=True)
    return not found


def _redis() -> Iterator[Finding]:
    if readiness.redis_state() == "unavailable":
        advice = "Start it, or correct REDIS_URL. Registering still works, and the worker reconnects by itself."
        yield Finding("redis", "Redis cannot be reached", advice, None, "")


def _set_up(monitoring: Monitoring) -> Iterator[Finding]:
    if not Provider.objects.in_use():
        yield Finding("providers", "No provider takes labels", "Add one in the admin.", None, "")
    failing = Delivery.objects.filter(due_at__isnull=False).exclude(last_error="").order_by("pk")
    for name, error in dict(failing.values_list("channel__name", "last_error")).items():
        yield Finding("channel", f"Alerts are not reaching {name}", f"{error} Check it in the admin.", None, "")
    if monitoring.ping_error:
        yield Finding("ping", "The outside monitor is not getting its ping", monitoring.ping_error, None, "")


def _reasons() -> Iterator[str]:
    """One label speaks for all that are stuck in the same way."""
    for status in (Status.NEEDS_ATTENTION, Status.PENDING):
        alike = Label.objects.filter(status=status).values_list("provider", "step", "reason_code")
        counts, examples = Counter[str](), dict[str, str]()
        for *_, count, first in alike.annotate(count=Count("pk"), first=Min("pk")).order_by("-count")[:MOST_REASONS]:
            label = Label.objects.select_related("provider__health").get(pk=first)
            why = explain(label).text
            counts[why] += count
            examples.setdefault(why, f"{label.reference} (label {first})")
        for why, count in counts.most_common():
            yield f"{count:,} × {status.label.lower()}, such as {examples[why]}: {why}"


def _show(problem: Finding, site_url: str) -> None:
    since = f" (since {localtime(problem.since):%Y-%m-%d %H:%M})" if problem.since else ""
    click.secho(f"\n{_printable(problem.title)}{since}", fg="red", bold=True)
    _say(problem.advice, indent="  ")
    if problem.url:
        click.echo(f"  {site_url.rstrip('/')}{problem.url}")


def _say(text: str, *, indent: str = "", gap: bool = False) -> None:
    lines = textwrap.fill(
        _printable(text), 100, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
    )
    click.echo("\n" * gap + lines)


def _printable(text: str) -> str:
    """A provider's words must not steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
