"""Turn problems into alerts. An alert fires, and later resolves, once the change has lasted for the grace period.

Several processes may evaluate at once. Each step is a conditional update, and only the one that succeeds sends.
"""

import logging
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import translation

from fallback_worker.models import Alert, AlertDelivery, Channel, Monitoring
from fallback_worker.monitoring import problems
from fallback_worker.monitoring.alerts.endings import Ending, ending_of
from fallback_worker.monitoring.problems.base import SiteProblem
from labels import clock

logger = logging.getLogger(__name__)

KEEP_FOR = timedelta(days=90)


def evaluate() -> None:
    now, grace = clock.now(), timedelta(seconds=Monitoring.load().grace_s)
    found = {problem.key: problem for problem in problems.current()}
    is_complete = problems.FAILED_CHECK not in found  # Otherwise a problem that is absent may only be unseen.
    for alert in Alert.objects.filter(is_open=True):
        if problem := found.pop(alert.key, None):
            _handle_present(alert, problem, now, grace)
        elif is_complete:
            _handle_absent(alert, now, grace)
    new_alerts = [
        Alert(key=problem.key, since=problem.since or now, noticed_at=now, **_text_fields(problem))
        for problem in found.values()
    ]
    Alert.objects.bulk_create(new_alerts, ignore_conflicts=True)


def delete_old() -> None:
    old = Alert.objects.filter(is_open=False, clear_since__lt=clock.now() - KEEP_FOR)
    if old.exists():
        old.delete()


def _handle_present(alert: Alert, problem: SiteProblem, now: datetime, grace: timedelta) -> None:
    row = Alert.objects.filter(pk=alert.pk, is_open=True)
    if alert.clear_since:
        row.update(clear_since=None)
    if not alert.raised_at and now - alert.noticed_at >= grace:
        wordings = _wordings(problem.key)
        with transaction.atomic():
            if row.filter(raised_at=None).update(raised_at=now, wordings=wordings, **_text_fields(problem)):
                _queue_deliveries(Channel.objects.filter(enabled=True), alert, AlertDelivery.Kind.START, now)
                logger.warning("alert=%s began: %s", alert.key, problem.title)


def _handle_absent(alert: Alert, now: datetime, grace: timedelta) -> None:
    row = Alert.objects.filter(pk=alert.pk, is_open=True)
    if not alert.raised_at:
        with transaction.atomic():
            if row.filter(raised_at=None).update(is_open=False):
                alert.delete()
    elif (ending := ending_of(alert, now)) == Ending.NOT_KNOWN:
        row.exclude(clear_since=None).update(clear_since=None)
    elif not alert.clear_since:
        row.filter(clear_since=None).update(clear_since=now)
    elif now - alert.clear_since >= grace:
        with transaction.atomic():
            if row.filter(clear_since=alert.clear_since).update(is_open=False):
                if ending == Ending.RESOLVED:
                    told = Channel.objects.filter(enabled=True, deliveries__alert=alert)
                    _queue_deliveries(told, alert, AlertDelivery.Kind.END, now)
                logger.warning("alert=%s ended", alert.key)


def _queue_deliveries(channels: QuerySet[Channel], alert: Alert, kind: str, now: datetime) -> None:
    AlertDelivery.objects.bulk_create(
        AlertDelivery(alert=alert, channel_id=pk, kind=kind, created_at=now, due_at=now)
        for pk in channels.values_list("pk", flat=True)
    )


def _wordings(key: str) -> dict[str, dict[str, str]]:
    wordings = {}
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            for problem in problems.current():
                if problem.key == key:
                    wordings[language] = {"title": problem.title, "advice": problem.advice}
    return wordings


def _text_fields(problem: SiteProblem) -> dict[str, str]:
    return {"title": problem.title, "advice": problem.advice, "url": problem.url}
