"""Notice that the wall clock was set back, and move the stored times that work waits for back with it.

A step forward needs no repair: work only comes due early, and what must not be early waits on `labels.real_time`.
"""

import logging
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.apps import apps
from django.db import transaction
from django.db.models import F, Max, QuerySet, Value
from django.db.models.functions import Greatest, Least

from fallback_worker.models import Alert, Endpoint, Heartbeat
from labels import clock, real_time
from labels.jobs.lease import LEASE
from labels.jobs.wake_up import wake_worker
from labels.models import Attempt, ClockCheck, Health, Job, Label

logger = logging.getLogger(__name__)

SMALLEST_STEP = timedelta(seconds=5)  # A smaller one is waited out.
RUNNING_JOB_GRACE = timedelta(seconds=45)


@transaction.atomic
def repair_step_back() -> None:
    last = ClockCheck.objects.select_for_update().first()
    # Pending labels also show a step that came and went between two checks, or while no worker ran.
    reached = list(_pending_labels().aggregate(Max("waiting_since"), Max("called_at")).values())
    if last:
        reached.append(last.at + timedelta(seconds=real_time.elapsed_s(last.timer)))
    now, timer = clock.now(), real_time.start()
    size = max(filter(None, reached), default=now) - now
    if size > SMALLEST_STEP:
        logger.warning("The clock went back by %d s. Waiting work is moved back with it.", size.total_seconds())
        _move_stored_times(StepBack(now, size))
        wake_worker()
    ClockCheck(pk=1, at=now, timer=timer).save()


@dataclass(frozen=True)
class StepBack:
    now: datetime
    size: timedelta

    def move_deadlines(self, rows: QuerySet, *fields: str, grace: timedelta = timedelta(0)) -> None:
        """Each keeps the wait that it had left. `grace` protects a lease that was taken after the step."""
        earliest = self.now + grace
        for field in fields:
            moved = Greatest(F(field) - self.size, Value(earliest))
            rows.filter(**{f"{field}__gt": earliest}).update(**{field: moved})

    def move_past_times(self, rows: QuerySet, *fields: str) -> None:
        """For the times that ages are counted from. One that lies in the future was written before the step."""
        for field in fields:
            moved = Least(F(field) - self.size, Value(self.now))
            rows.filter(**{f"{field}__gt": self.now + SMALLEST_STEP}).update(**{field: moved})


def _pending_labels() -> QuerySet[Label]:
    return Label.objects.filter(provider__in=Health.objects.values("pk"), next_attempt_at__isnull=False)


def _move_stored_times(step: StepBack) -> None:
    guards, labels = Health.objects.all(), _pending_labels()
    list(guards.select_for_update().order_by("pk"))  # No dispatch cycle runs meanwhile.
    step.move_deadlines(guards, "probe_at", "held_until", "throttled_until", "look_up_at")
    step.move_past_times(guards, "tokens_at", "down_since", "held_since", "served_at", "prompt_at")

    step.move_deadlines(labels, "next_attempt_at")
    step.move_deadlines(labels, "lease_until", grace=LEASE)
    step.move_past_times(labels, "waiting_since", "called_at", "unsettled_since", "drafted_at")
    in_doubt = Attempt.objects.filter(unsettled=True, started_at__gt=step.now + SMALLEST_STEP)
    in_doubt.update(**{field: F(field) - step.size for field in ("started_at", "deadline", "ended_at")})

    for model in apps.get_models():
        if issubclass(model, Job):
            jobs = model._default_manager
            step.move_deadlines(jobs.filter(lease=None), "due_at")
            step.move_deadlines(jobs.exclude(lease=None), "due_at", grace=RUNNING_JOB_GRACE)
    step.move_deadlines(Endpoint.objects.all(), "paused_until")
    step.move_past_times(Heartbeat.objects.all(), "seen_at")
    step.move_past_times(Alert.objects.filter(is_open=True), "since", "noticed_at", "clear_since")
