import pytest
from prometheus_client.parser import text_string_to_metric_families

from labels.models import Attempt, Event, Label, Void
from labels.purchase.calls import perform
from tests.support.labels import claim, new_label, new_labels, record, run_for


@pytest.fixture
def scrape(client, settings):
    settings.METRICS_TOKEN = "t0ken"

    def run():
        families = text_string_to_metric_families(client.get("/metrics", HTTP_AUTHORIZATION="Bearer t0ken").text)
        return {
            (
                sample.name.removeprefix("labelkeep_"),
                *(value for _, value in sorted(sample.labels.items())),
            ): sample.value
            for family in families
            for sample in family.samples
        }

    return run


def test_metrics_are_off_without_a_token_and_refuse_a_wrong_one(client, settings, db):
    assert client.get("/metrics", HTTP_AUTHORIZATION="Bearer ").status_code == 404
    settings.METRICS_TOKEN = "t0ken"
    assert client.get("/metrics").status_code == 401
    assert client.get("/metrics", HTTP_AUTHORIZATION="Bearer é").status_code == 401


def test_counters_hold_when_old_rows_are_deleted(scrape, provider, clock):
    def counted():
        now = scrape()
        histogram = now["call_duration_seconds_bucket", "buy", "60.0", "acme"]
        return now["calls_total", "buy", "done", "acme"], histogram, now["label_events_total", "ready"]

    new_labels(provider, 3)
    run_for(clock, 1, provider)
    for _ in range(3):
        assert counted() == (3, 3, 3)
        clock.shift(60)
    Attempt.objects.all().delete()
    Event.objects.all().delete()
    assert counted() == (3, 3, 3)

    new_label(provider, "B-1")
    run_for(clock, 1, provider)
    assert counted() == (4, 4, 4)


def test_a_slow_call_is_counted_when_it_ends(scrape, provider, clock):
    new_label(provider)
    results = [perform(call) for call in claim(provider)]
    assert scrape()["calls_in_flight", "acme"] == 1
    clock.shift(300)
    assert ("calls_total", "buy", "done", "acme") not in scrape()
    record(provider, results)
    assert scrape()["calls_total", "buy", "done", "acme"] == 1


def test_gauges_tell_prices_to_approve_and_refunds_under_way_from_the_rest(scrape, provider):
    label = new_label(provider)
    Label.objects.update(status="needs_attention", reason_code="price", next_attempt_at=None)
    Void.objects.create(label=label, provider=provider, account=provider.account, state="refunding")

    now = scrape()
    assert [now["labels_needing_attention", reason] for reason in ("price", "refused")] == [1, 0]
    assert [now["voids_open", state] for state in ("waiting", "refunding", "by_hand")] == [0, 1, 0]


def test_gauges_describe_an_outage_under_any_name(scrape, make_provider, sandbox, clock):
    name = 'a"b\\c\nd'
    provider = make_provider(name, sandbox)
    new_labels(provider, 6)
    sandbox.switches.down = True
    run_for(clock, 10, provider)

    now = scrape()
    assert (now["labels_pending", name], now["circuit_open", name], now["findings", "circuit"]) == (6, 1, 1)
    assert now["oldest_pending_seconds", name] >= 10
    assert now["processes", "worker"] == 0
