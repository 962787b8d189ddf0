"""Detect what is wrong with the site. Alerts, `labelkeep doctor`, `/metrics` and the status page all use this.

Problems are sent to outside services in alerts, so they never quote a provider's error, which may hold an address.
"""

import logging
from collections.abc import Callable, Iterator

from django.db import InterfaceError, OperationalError
from django.utils.translation import gettext as _

from fallback_worker.models import Monitoring
from fallback_worker.monitoring.problems import attention, providers, shops, system, voids, webhooks
from fallback_worker.monitoring.problems.base import SiteProblem, status_url
from labels import clock

logger = logging.getLogger(__name__)

FAILED_CHECK = "crash:checks"
KINDS = [
    "restore",
    "beat",
    "worker",
    "process",
    "crash",
    "disk",
    "circuit",
    "key",
    "account",
    "paused",
    "backlog",
    "attention",
    "manifests",
    "voids",
    "refunds",
    "spares",
    "shop",
    "tracking",
    "backup",
    "webhook",
]
EXTRA_CHECKS: list[Callable[[], Iterator[SiteProblem]]] = []  # Apps in upper layers append theirs.


def current() -> list[SiteProblem]:
    """Sorted in the order of `KINDS`, which lists causes before their effects."""
    now, limits = clock.now(), Monitoring.load()
    checks = [
        system.silent_processes(),
        system.repeated_crashes(now),
        system.full_disk(limits),
        providers.outages_and_backlogs(now, limits),
        providers.expiring_keys(now),
        attention.labels_needing_attention(),
        attention.refused_or_late_manifests(now),
        voids.voids_to_check(now),
        voids.overdue_refunds(now),
        shops.failing_shops(now, limits),
        webhooks.failing_webhooks(now),
        *(check() for check in EXTRA_CHECKS),
    ]
    found = {problem.key: problem for check in checks for problem in _guarded(check)}.values()
    return sorted(found, key=lambda problem: KINDS.index(problem.kind))


def _guarded(check: Iterator[SiteProblem]) -> Iterator[SiteProblem]:
    """A row that breaks one check must not silence the others."""
    try:
        yield from check
    except (OperationalError, InterfaceError):
        raise
    except Exception as error:
        logger.exception("A check for problems crashed.")
        advice = _("It failed with %(error)s, so other trouble may go unseen. The log has the details.") % {
            "error": type(error).__name__
        }
        yield SiteProblem(FAILED_CHECK, _("A check for problems crashes"), advice, None, status_url())
