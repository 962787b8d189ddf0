"""`/metrics` for Prometheus. Every figure comes from the database, so any web process gives the same answer."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric

from fallback_worker.models import AlertDelivery, Role
from fallback_worker.monitoring import counters, heartbeats, problems
from fallback_worker.monitoring.problems import providers as provider_problems
from fallback_worker.monitoring.problems.base import Backlog
from fallback_worker.monitoring.problems.voids import voids_under_way
from labelkeep.status import dead_letters
from labels import clock
from labels.models import Event, Health, Label, Provider, Reason, Status, Void
from labels.purchase import queue
from packages_app.shops import health as shop_health


@login_not_required
@require_safe
@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        raise Http404
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not constant_time_compare(token, settings.METRICS_TOKEN):
        headers = {"WWW-Authenticate": "Bearer", "Content-Type": "text/plain"}
        return HttpResponse("Send LABELKEEP_METRICS_TOKEN as a bearer token.\n", status=401, headers=headers)
    return HttpResponse(generate_latest(SiteCollector()), content_type=CONTENT_TYPE_PLAIN_0_0_4)


class SiteCollector:
    def collect(self) -> list[Metric]:
        return [*_totals(), *_providers(), *_shops(), *_problems()]


def _totals() -> Iterator[Metric]:
    calls, events = counters.read()
    names = dict(Provider.objects.values_list("pk", "name"))
    by_kind = CounterMetricFamily("labelkeep_label_events", "What has happened to labels.", labels=["kind"])
    for kind in Event.Kind.values:
        by_kind.add_metric([kind], events.get(kind, 0))

    counts = CounterMetricFamily("labelkeep_calls", "Calls that have ended.", labels=["provider", "call", "outcome"])
    by_provider_and_call = defaultdict(list)
    for each in calls:
        if name := names.get(each.provider_id):
            counts.add_metric([name, each.call, each.outcome], each.count)
            by_provider_and_call[name, each.call].append(each)

    times = HistogramMetricFamily(
        "labelkeep_call_duration_seconds", "How long calls took.", labels=["provider", "call"]
    )
    for labels, group in by_provider_and_call.items():
        buckets = [(str(ms / 1000), sum(each.within[i] for each in group)) for i, ms in enumerate(counters.BUCKETS_MS)]
        buckets.append(("+Inf", sum(each.count for each in group)))
        times.add_metric(labels, buckets, sum(each.total_ms for each in group) / 1000)
    yield from (by_kind, counts, times)


def _providers() -> Iterator[Metric]:
    now, waiting = clock.now(), provider_problems.backlogs()
    rows = {health.provider.name: health for health in Health.objects.select_related("provider")}
    backlogs = {name: waiting.get(health.pk, Backlog(0, now)) for name, health in rows.items()}
    ages = {name: max(0, (now - backlog.since).total_seconds()) for name, backlog in backlogs.items()}
    in_flight = {
        name: health.provider.calls_under_way(queue.in_flight(health.pk, now).count()) for name, health in rows.items()
    }
    for metric, help_text, values in (
        ("labels_pending", "Labels that are waiting.", {name: backlog.count for name, backlog in backlogs.items()}),
        ("oldest_pending_seconds", "How long the oldest has waited.", ages),
        ("calls_in_flight", "Calls under way in all processes.", in_flight),
        ("circuit_open", "1 until a probe passes.", {name: health.is_down for name, health in rows.items()}),
        ("provider_paused", "1 if an admin paused it.", {name: h.provider.paused for name, h in rows.items()}),
    ):
        yield _gauge(metric, help_text, "provider", values)


def _shops() -> Iterator[Metric]:
    shops = {each.shop.name: each for each in shop_health.of_all_shops()}
    synced = {name: at.timestamp() if (at := each.sync.succeeded_at) else 0 for name, each in shops.items()}
    for metric, help_text, values in (
        ("shop_failing", "1 while its syncs fail.", {name: each.is_failing for name, each in shops.items()}),
        ("shop_paused", "1 if it is paused.", {name: each.is_paused for name, each in shops.items()}),
        ("shop_last_sync_timestamp_seconds", "When it last synced, or 0.", synced),
        (
            "shop_tracking_unsent",
            "Orders whose tracking waits or was refused.",
            {n: s.unsent for n, s in shops.items()},
        ),
    ):
        yield _gauge(metric, help_text, "shop", values)


def _problems() -> Iterator[Metric]:
    found = Counter(problem.kind for problem in problems.current())
    yield _gauge("findings", "What is wrong now.", "kind", {kind: found[kind] for kind in problems.KINDS})
    alive = Counter(process.role for process in heartbeats.process_statuses() if not process.is_silent)
    yield _gauge("processes", "Processes with a fresh heartbeat.", "role", {role: alive[role] for role in Role.values})
    stuck = Label.objects.filter(status=Status.NEEDS_ATTENTION).values_list("reason_code").annotate(Count("pk"))
    reasons = {reason: 0 for reason in dead_letters.TITLES if reason != Reason.INVALID} | dict(stuck)
    yield _gauge("labels_needing_attention", "Labels that wait for a person.", "reason", reasons)
    voids: dict[str, int] = {Void.State.WAITING: 0, Void.State.REFUNDING: 0}
    voids |= {state: backlog.count for state, backlog in voids_under_way().items()}
    voids[Void.State.BY_HAND] = Void.objects.filter(state=Void.State.BY_HAND).count()
    yield _gauge("voids_open", "Voids that are not done yet.", "state", voids)
    unsent = AlertDelivery.objects.filter(due_at__isnull=False).count()
    yield GaugeMetricFamily("labelkeep_alerts_unsent", "Alert messages still being tried.", unsent)


def _gauge(name: str, help_text: str, label: str, values: Mapping[str, float]) -> Metric:
    gauge = GaugeMetricFamily(f"labelkeep_{name}", help_text, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge
