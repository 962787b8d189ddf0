"""Webhook endpoints that keep failing."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from django.db.models import Q
from django.urls import reverse
from django.utils.translation import gettext as _

from fallback_worker.models import Endpoint
from fallback_worker.monitoring.problems.base import SiteProblem

WEBHOOK_FAILS_FOR = timedelta(minutes=30)


def failing_webhooks(now: datetime) -> Iterator[SiteProblem]:
    gone = Q(enabled=False, failing_since__isnull=False)  # Switched off by a 410. An admin's save clears the failure.
    failing = Endpoint.objects.filter(gone | Q(failing_since__lte=now - WEBHOOK_FAILS_FOR))
    for pk, name, enabled, since, error in failing.values_list("pk", "name", "enabled", "failing_since", "last_error"):
        remedy = (
            _("Repair the receiver, or switch the endpoint off.")
            if enabled
            else _("No more events are kept for it. Switch the endpoint on again, or save it to leave it off.")
        )
        url = reverse("admin:fallback_worker_endpoint_change", args=[pk])
        advice = _("%(error)s Labels are not affected. %(remedy)s") % {"error": error, "remedy": remedy}
        yield SiteProblem(f"webhook:{pk}", _("Webhooks to %(name)s are failing") % {"name": name}, advice, since, url)
