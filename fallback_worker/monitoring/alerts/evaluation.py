"""Turn findings into alerts: one message when trouble has lasted, and one when it has stayed away.

Any number of processes may review at once. Each step is a conditional write, and only its winner sends.
"""

import logging
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet

from fallback_worker.models import Alert, Channel, Delivery, Monitoring
from fallback_worker.monitoring import problems
from fallback_worker.monitoring.problems import Finding
from labels import clock

logger = logging.getLogger(__name__)

KEEP = timedelta(days=90)


def review() -> None:
    now, grace = clock.now(), timedelta(seconds=Monitoring.load().grace_s)
    found = {finding.key: finding for finding in problems.current()}
    for alert in Alert.objects.filter(is_open=True):
        if finding := found.pop(alert.key, None):
            _still_there(alert, finding, now, grace)
        else:
            _not_seen(alert, now, grace)
    fresh = [
        Alert(key=finding.key, since=finding.since or now, noticed_at=now, **_words(finding))
        for finding in found.values()
    ]
    Alert.objects.bulk_create(fresh, ignore_conflicts=True)


def forget_old() -> None:
    old = Alert.objects.filter(is_open=False, clear_since__lt=clock.now() - KEEP)
    if old.exists():
        old.delete()


def _still_there(alert: Alert, finding: Finding, now: datetime, grace: timedelta) -> None:
    row = Alert.objects.filter(pk=alert.pk, is_open=True)
    if alert.clear_since:
        row.update(clear_since=None)
    if not alert.raised_at and now - alert.noticed_at >= grace:
        with transaction.atomic():
            if row.filter(raised_at=None).update(raised_at=now, **_words(finding)):
                _tell(Channel.objects.filter(enabled=True), alert, Delivery.News.START, now)
                logger.warning("alert=%s began: %s", alert.key, finding.title)


def _not_seen(alert: Alert, now: datetime, grace: timedelta) -> None:
    row = Alert.objects.filter(pk=alert.pk, is_open=True)
    if not alert.raised_at:
        with transaction.atomic():
            if row.filter(raised_at=None).update(is_open=False):
                alert.delete()
    elif not alert.clear_since:
        row.filter(clear_since=None).update(clear_since=now)
    elif now - alert.clear_since >= grace:
        with transaction.atomic():
            if row.filter(clear_since=alert.clear_since).update(is_open=False):
                _tell(Channel.objects.filter(enabled=True, deliveries__alert=alert), alert, Delivery.News.END, now)
                logger.warning("alert=%s ended", alert.key)


def _tell(channels: QuerySet[Channel], alert: Alert, news: str, now: datetime) -> None:
    Delivery.objects.bulk_create(
        Delivery(alert=alert, channel_id=pk, news=news, created_at=now, due_at=now)
        for pk in channels.values_list("pk", flat=True)
    )


def _words(finding: Finding) -> dict[str, str]:
    return {"title": finding.title, "advice": finding.advice, "url": finding.url}
