import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.exceptions import ValidationError
from django.db import connection
from stdnum import ean

from labels.models import Provider, Serial, Status
from labels.providers.house import make_sscc
from labels.purchase.provider_changes import save_provider
from tests.support.labels import fresh, new_label, new_labels, one_round


def test_a_house_label_is_ready_in_the_transaction_that_stores_it(house):
    label = fresh(new_label(house))
    assert (label.status, label.tracking_number, label.drawn) == (Status.READY, "LK000000000017", True)
    assert [event.kind for event in label.events.all()] == ["ready"]


def test_a_gs1_prefix_makes_ssccs(make_provider):
    Serial.objects.create(series="9521234", last=11)
    label = new_label(make_provider("own", gs1_prefix="9521234"))
    assert (label.tracking_number, label.sscc) == ("095212340000000129", True)


def test_fresh_installs_with_one_prefix_issue_different_ssccs(make_provider, monkeypatch):
    monkeypatch.setattr("secrets.randbelow", random.Random(1).randrange)
    provider, numbers = make_provider("own", gs1_prefix="9521234"), set()
    for _ in range(5):
        Serial.objects.all().delete()
        numbers |= {label.tracking_number for label in new_labels(provider, 10)}
    assert len(numbers) == 50
    assert make_sscc("9521234", 10**9 - 1) < min(numbers) < max(numbers) < make_sscc("9521234", 5 * 10**9 + 10)


def test_the_first_serial_moves_a_series_forward_and_never_back(make_provider):
    issued = [
        new_label(make_provider(str(first), gs1_prefix="9521234", adapter_settings={"first_serial": first}))
        for first in (12, 5_000_000_000, 1)
    ]
    serials = (12, 5_000_000_000, 5_000_000_001)
    assert [label.tracking_number for label in issued] == [make_sscc("9521234", serial) for serial in serials]


def test_the_serial_carries_into_the_extension_digit_and_a_full_series_holds_the_provider(make_provider):
    provider = make_provider("own", gs1_prefix="952123400000")
    Serial.objects.create(series="952123400000", last=99_998)
    last, waiting = new_label(provider), new_label(provider, "A-2")
    one_round(provider)
    assert last.tracking_number == "99521234000009999" + ean.calc_check_digit("99521234000009999")
    assert (fresh(waiting).status, waiting.reason_code) == (Status.PENDING, "account")


def test_numbers_are_unique_across_connections_and_providers(make_provider):
    providers = [make_provider("one"), make_provider("two")]

    def issue(number):
        try:
            return [label.tracking_number for label in new_labels(providers[number % 2], 5)]
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        assert len({number for numbers in pool.map(issue, range(24)) for number in numbers}) == 120


def test_a_paused_house_provider_issues_labels_when_resumed(make_provider):
    house = make_provider("own", paused=True)
    label = new_label(house)
    one_round(house)
    assert fresh(label).status == Status.PENDING
    house.paused = False
    save_provider(house)
    one_round(house)
    assert fresh(label).status == Status.READY


def test_a_first_serial_beyond_the_series_is_refused(db):
    provider = Provider(name="own", kind="house", gs1_prefix="061414112345")
    for first, problem in ((100_000, "end at 99999"), ("many", "integer")):
        provider.adapter_settings = {"first_serial": first}
        with pytest.raises(ValidationError, match=problem):
            provider.full_clean()
    provider.adapter_settings = {"first_serial": 99_999}
    provider.full_clean()
