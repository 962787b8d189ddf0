"""Problems with Labelkeep's own processes and disk."""

import shutil
from collections.abc import Iterator
from datetime import datetime

from django.conf import settings
from django.db import connection
from django.utils.translation import gettext as _

from fallback_worker.models import Monitoring, Role
from fallback_worker.monitoring import crashes, heartbeats
from fallback_worker.monitoring.problems.base import SiteProblem, status_url
from packages_app.templatetags.formatting import grouped


def silent_processes() -> Iterator[SiteProblem]:
    silent = heartbeats.silent_roles()
    for role, since in silent.items():
        if not settings.REDIS_URL:
            advice = _("Start or restart “labelkeep serve”, without --no-worker.")
        elif role == Role.WORKER and Role.BEAT in silent:
            advice = _(
                "Beat, which wakes it, is silent too. Check Redis, then “labelkeep beat” and “labelkeep worker”."
            )
        else:
            advice = _("Check that “labelkeep %(role)s” is running and can reach Redis.") % {"role": role}
        title = _("The worker is silent") if role == Role.WORKER else _("Beat is silent")
        yield SiteProblem(
            role,
            title,
            _("Pending labels are safe, but are not being retried. %(advice)s") % {"advice": advice},
            since,
            status_url(),
        )
    for process in heartbeats.process_statuses():
        if process.is_silent and process.role not in silent:
            title = _("The %(role)s %(name)s is silent") % {"role": process.role, "name": process.name}
            advice = _(
                "Another is doing its work. Start it again; if it is gone on purpose, it is forgotten after a day."
            )
            yield SiteProblem(f"process:{process.id}", title, advice, process.seen_at, status_url())


def repeated_crashes(now: datetime) -> Iterator[SiteProblem]:
    for crash in crashes.repeated(now):
        advice = _(
            "It has failed %(count)s times, last with %(error)s. Nothing is lost, and it is tried again. "
            "The worker’s log has the details."
        ) % {"count": grouped(crash.count), "error": crash.error}
        yield SiteProblem(
            f"crash:{crash.pk}",
            _("Labelkeep crashes in %(place)s") % {"place": crash.place},
            advice,
            crash.first_at,
            status_url(),
        )


def full_disk(limits: Monitoring) -> Iterator[SiteProblem]:
    if connection.vendor != "sqlite":  # PostgreSQL's disk cannot be seen from here.
        return
    free_mb = shutil.disk_usage(settings.DATA_DIR).free // 10**6
    if free_mb < limits.disk_free_mb:
        advice = _("Free some space on the data folder’s disk. Once it is full, no package can be registered.")
        yield SiteProblem(
            "disk",
            _("The disk is nearly full: %(free_mb)s MB left") % {"free_mb": grouped(free_mb)},
            advice,
            None,
            status_url(),
        )
