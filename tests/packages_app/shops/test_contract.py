"""The ways in which shop syncs have failed, and the engine's guarantees, against every connector."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from labelkeep.sandbox import Fault
from labels.models import Label, Provider
from labels.providers.errors import NotProcessed
from labels.purchase import restoring
from packages_app.handovers import loading
from packages_app.models import Handover, Order, Package, ShopSync, TrackingNotice
from packages_app.orders import actions as order_actions
from packages_app.orders.following import follow_ups, package_warnings
from packages_app.packages import actions
from packages_app.privacy import erasing
from packages_app.shops import importing, last_look, notifying, syncing
from packages_app.shops.connectors import registry
from tests.packages_app.shops.stand_ins.base import Call
from tests.packages_app.shops.steps import bought, number, once, order, print_labels, printed, statuses, sync, tell

pytestmark = pytest.mark.usefixtures("transactional_db", "house")
SETTLE_S = 60


class Killed(BaseException):
    """No handler catches it, so nothing more is saved, as when the process dies."""


def die(*args, **options):
    raise Killed


@pytest.fixture
def shop(stand_in, connect):
    return connect(stand_in, settle_s=SETTLE_S)


@pytest.fixture
def reference(stand_in, shop):
    """An order that has arrived."""
    reference = stand_in.place()
    sync()
    return reference


@pytest.fixture
def full_page(stand_in, shop):
    """More orders than one page holds, all with one stamp."""
    at = datetime.now(UTC)
    return [stand_in.place(at=at) for _ in range(stand_in.page_size + 3)]


def told_once(stand_in, reference, *packages):
    [text] = stand_in.told(reference)
    return all(number(each) in text for each in packages) and stand_in.is_shipped(reference)


def warning(package):
    return Package.objects.get(pk=package.pk).warning


class TestNoOrderIsLost:
    def test_an_order_arrives_ready_to_buy(self, reference):
        arrived = order(reference)
        assert (arrived.status, arrived.weight_g, arrived.problem_fields) == ("open", 1000, "")
        assert not Package.objects.exists()

    def test_between_two_rounds_or_in_one_that_fails(self, stand_in, shop):
        placed = []
        once(stand_in, Call.LIST, lambda: placed.append(stand_in.place()) or Fault.ERROR)
        sync(fails=True)
        placed.append(stand_in.place())
        sync()
        placed.append(stand_in.place(at=ShopSync.objects.get().succeeded_at))
        sync()
        assert statuses() == dict.fromkeys(placed, "open")

    def test_whatever_the_shops_zone_and_clock(self, stand_in, shop):
        placed = []
        for utc_offset_h, error_s in [(2, 600), (-1, 0), (-11, -600), (13, 0)]:
            stand_in.set_clock(utc_offset_h=utc_offset_h, error_s=error_s)
            placed.append(stand_in.place())
            sync()
            assert statuses() == dict.fromkeys(placed, "open")

    def test_one_that_is_paid_later_with_an_old_stamp(self, stand_in, shop):
        reference = stand_in.place(paid=False, at=datetime.now(UTC) - timedelta(days=4))
        sync()
        assert (order(reference).status, order(reference).reason) == ("on_hold", "unpaid")
        stand_in.pay(reference)
        sync()
        assert statuses() == {reference: "open"}

    def test_with_ties_and_a_list_that_shifts_between_pages(self, stand_in, full_page):
        once(stand_in, Call.LIST, lambda: stand_in.ship_by_hand(full_page[0]), skip=1)
        sync()
        once(stand_in, Call.LIST, lambda: stand_in.ship_by_hand(full_page[1]), skip=1)
        sync()
        assert "cancelled" not in statuses().values()
        sync()
        assert statuses() == dict.fromkeys(full_page, "open") | dict.fromkeys(full_page[:2], "shipped")

    def test_a_throttled_page_is_not_an_empty_one(self, stand_in, full_page):
        seen = []
        stand_in.on_call = lambda call: (
            Fault.THROTTLED if seen.append(call) or seen.count(Call.LIST) > 1 else Fault.NONE
        )
        sync(fails=True)
        assert ShopSync.objects.get().succeeded_at is None
        stand_in.on_call = lambda call: Fault.NONE
        sync()
        assert statuses() == dict.fromkeys(full_page, "open")

    def test_one_that_is_cancelled_after_its_import_was_cut_off(self, stand_in, shop, monkeypatch):
        reference = stand_in.place()
        with monkeypatch.context() as patch:
            patch.setattr(importing.outbox, "on_orders_linked", die)
            with pytest.raises(Killed):
                syncing.sync(shop, registry.connector_for(shop.kind)(shop))
        assert statuses() == {reference: "open"}
        stand_in.cancel(reference)
        sync()
        assert statuses() == {reference: "cancelled"}

    def test_a_round_with_no_change_only_reads_its_digests(self, stand_in, shop, full_page):
        sync()
        with CaptureQueriesContext(connection) as queries:
            syncing.sync(shop, registry.connector_for(shop.kind)(shop))
        assert [query["sql"].split()[0] for query in queries] == ["SELECT"]


class TestEditsArrive:
    def test_a_label_that_waits_takes_the_new_address_and_stops_at_a_hold(self, stand_in, reference):
        Provider.objects.update(paused=True)
        [package] = bought(reference, wait=0)
        stand_in.move(reference, "77 Moved St")
        sync()
        assert Package.objects.get(pk=package.pk).label.shipment.recipient.street1 == "77 Moved St"
        stand_in.hold(reference)
        sync()
        assert (order(reference).status, Package.objects.get().status) == ("on_hold", "cancelled")

    def test_a_new_address_after_buying_stops_the_box_until_a_person_decides(self, stand_in, reference):
        [package] = printed(reference)
        stand_in.move(reference, "77 Moved St")
        tell()
        assert (warning(package), stand_in.told(reference)) == ("changed_after_label", [])
        assert (bought(reference), Label.objects.count()) == ([], 1)
        package_warnings.ship_anyway(package, "olga")
        tell()
        assert told_once(stand_in, reference, package)

    def test_a_buyers_second_order_keeps_its_own_address(self, stand_in, reference):
        second = stand_in.place(street="2 Other St")
        sync()
        assert [each.recipient.street1 for each in bought(reference, second)] == ["90 Church St", "2 Other St"]

    def test_an_item_that_is_added_later_is_shipped_too(self, stand_in, reference):
        stand_in.add_item(reference)
        sync()
        assert sum(Order.objects.filter(status="open").values_list("weight_g", flat=True)) == 1400
        if Order.objects.count() > 1:
            order_actions.combine(list(Order.objects.order_by("pk").values_list("pk", flat=True)))
        [package] = printed(reference)
        tell()
        assert stand_in.is_shipped(reference)
        assert stand_in.shows(reference, number(package))

    def test_a_slow_round_does_not_undo_a_later_reading(self, stand_in, shop, reference, monkeypatch):
        connector, receive = registry.connector_for(shop.kind)(shop), importing.receive

        def overtaken(*args, **options):
            monkeypatch.setattr(importing, "receive", receive)
            stand_in.move(reference, "3 Last St")
            last_look.read_again([order(reference).pk])
            return receive(*args, **options)

        stand_in.move(reference, "2 Middle St")
        monkeypatch.setattr(importing, "receive", overtaken)
        syncing.sync(shop, connector)
        sync()
        assert order(reference).details.recipient.street1 == "3 Last St"

    def test_an_erased_address_does_not_come_back(self, stand_in, reference):
        assert erasing.erase_recipient([], "admin", order_ids=[order(reference).pk]).orders == 1
        stand_in.move(reference, "77 Moved St")
        sync()
        stored = repr(list(Order.objects.values()))
        assert (Order.objects.count(), "Moved" in stored, "Church" in stored) == (1, False, False)


class TestNothingCancelledIsShipped:
    @pytest.mark.parametrize("is_noticed_by", ["a round", "buying"])
    def test_an_order_that_leaves_the_list_leaves_the_queue(self, stand_in, shop, is_noticed_by):
        kept, *ended = (stand_in.place() for _ in range(4))
        sync()
        stand_in.cancel(ended[0]), stand_in.delete(ended[1]), stand_in.ship_by_hand(ended[2])
        expected = dict(zip(ended, ["cancelled", "cancelled", "shipped"], strict=True))
        if is_noticed_by == "a round":
            sync()
            assert statuses() == expected | {kept: "open"}
        assert [package.reference for package in bought(kept, *ended)] == [kept]
        assert statuses() == expected | {kept: "labelled"}

    def test_cancelled_between_printing_and_telling(self, stand_in, reference):
        [package] = printed(reference)
        stand_in.cancel(reference)
        tell()
        assert (stand_in.told(reference), stand_in.is_shipped(reference)) == ([], False)
        assert (warning(package), TrackingNotice.objects.get().state) == ("cancelled_after_label", "not_sent")

    def test_cancelled_while_the_shop_is_being_told(self, stand_in, reference):
        printed(reference)
        once(stand_in, Call.TELL, lambda: stand_in.cancel(reference))
        tell()
        sync()
        assert not stand_in.is_shipped(reference)


class TestEachBuyerIsToldOnce:
    @pytest.mark.parametrize("notify_on", ["bought", "printed", "shipped"])
    def test_at_the_chosen_step(self, stand_in, connect, notify_on):
        connect(stand_in, notify_on=notify_on)
        reference, counts = stand_in.place(), {}
        sync()
        [package] = bought(reference)
        handover = Handover.objects.create(name="Noon truck")
        steps = {
            "bought": lambda: None,
            "printed": lambda: print_labels(package),
            "shipped": lambda: (loading.load(handover, [package.pk], "olga"), loading.close(handover, "olga")),
        }
        for name, step in steps.items():
            step(), tell(), sync()
            counts[name] = len(stand_in.told(reference))
        assert next(name for name, count in counts.items() if count) == notify_on
        assert told_once(stand_in, reference, package)
        assert (warning(package), TrackingNotice.objects.get().state) == ("", "sent")

    @pytest.mark.parametrize("fault", [Fault.LOSE_REPLY, Fault.GARBLED])
    def test_after_an_error_although_it_worked(self, stand_in, reference, fault):
        [package] = printed(reference)
        once(stand_in, Call.TELL, fault)
        tell(), tell()
        assert told_once(stand_in, reference, package)
        assert TrackingNotice.objects.get().state == "sent"

    @pytest.mark.parametrize("fault", [Fault.ERROR, Fault.DROP, Fault.HANG])
    def test_not_there_counts_only_once_the_settle_time_has_really_passed(self, clock, stand_in, reference, fault):
        [package] = printed(reference)
        seen = once(stand_in, Call.TELL, fault)
        tell()
        clock.step(10 * SETTLE_S), tell()
        clock.shift(SETTLE_S - 20), tell()
        assert (seen.count(Call.TELL), stand_in.told(reference)) == (1, [])
        for write in stand_in.late:
            write()
        clock.shift(21), tell()
        assert told_once(stand_in, reference, package)

    def test_a_throttled_write_needs_no_settle_time(self, stand_in, reference):
        [package] = printed(reference)
        stand_in.on_call = lambda call: Fault.THROTTLED if call is Call.TELL else Fault.NONE
        tell()
        stand_in.on_call = lambda call: Fault.NONE
        tell()
        assert told_once(stand_in, reference, package)

    @pytest.mark.parametrize("step", ["numbers_sent", "send_tracking", "complete", "_finish"])
    def test_when_the_process_dies_before_a_step(self, clock, stand_in, shop, reference, monkeypatch, step):
        [package] = printed(reference)
        with monkeypatch.context() as patch:
            if step == "_finish":
                patch.setattr("labels.jobs.runner._finish", die)
            else:
                patch.setattr(registry.connector_for(shop.kind), step, die)
            with pytest.raises(Killed):
                tell()
        clock.shift(SETTLE_S + 60), tell()
        assert told_once(stand_in, reference, package)

    def test_several_boxes_go_in_one_message_once_all_are_printed(self, stand_in, reference):
        order_actions.edit([order(reference).pk], {"extra_boxes": [{"weight_g": 500}]})
        first, second = bought(reference)
        print_labels(first), tell()
        assert stand_in.told(reference) == []
        print_labels(second), tell()
        assert told_once(stand_in, reference, first, second)

    def test_each_order_in_a_combined_box_gets_its_number(self, stand_in, reference):
        other = stand_in.place()
        sync()
        lead = order_actions.combine([order(reference).pk, order(other).pk])
        [package] = printed(lead.reference)
        tell(), sync()
        assert told_once(stand_in, reference, package)
        assert told_once(stand_in, other, package)
        assert warning(package) == ""

    @pytest.mark.parametrize("is_test_shop", [False, True])
    def test_a_test_label_goes_only_to_a_test_shop(self, stand_in, connect, is_test_shop):
        connect(stand_in, test=is_test_shop)
        reference = stand_in.place()
        sync()
        printed(reference)
        Label.objects.update(test=True)
        tell()
        assert (len(stand_in.told(reference)), stand_in.is_shipped(reference)) == (is_test_shop, is_test_shop)

    def test_a_backlog_goes_a_few_at_once(self, stand_in, shop):
        references = [stand_in.place() for _ in range(2 * notifying.NOTICES_AT_ONCE)]
        sync()
        packages = printed(*references)
        together = threading.Barrier(notifying.NOTICES_AT_ONCE, timeout=15)

        def on_call(call):
            if call is Call.TELL:
                together.wait()
            return Fault.NONE

        stand_in.on_call = on_call
        tell()
        assert all(told_once(stand_in, package.reference, package) for package in packages)


class TestVoids:
    @pytest.mark.parametrize("a_round_comes_first", [False, True])
    def test_a_void_is_withdrawn_and_the_next_label_is_told(self, stand_in, reference, a_round_comes_first):
        [first] = printed(reference)
        tell()
        if a_round_comes_first:
            sync()
        actions.void(first, "olga")
        tell(), sync()
        assert (stand_in.shows(reference, number(first)), stand_in.is_shipped(reference)) == (False, False)
        assert (len(stand_in.told(reference)), statuses()) == (1, {reference: "on_hold"})
        order_actions.release([order(reference).pk])
        [second] = printed(reference)
        tell()
        assert [number(second) in text for text in stand_in.told(reference)] == [False, True]
        assert stand_in.is_shipped(reference)

    def test_an_order_is_not_lost_if_a_round_comes_between_the_void_and_its_withdrawal(self, stand_in, reference):
        [package] = printed(reference)
        tell()
        actions.void(package, "olga")
        follow_ups.follow_up_due()
        sync(), tell(), sync()
        assert statuses() == {reference: "on_hold"}

    def test_one_box_of_two(self, stand_in, reference):
        order_actions.edit([order(reference).pk], {"extra_boxes": [{"weight_g": 500}]})
        first, second = printed(reference)
        tell()
        actions.void(second, "olga")
        tell()
        assert [stand_in.shows(reference, number(each)) for each in (first, second)] == [True, False]
        assert told_once(stand_in, reference, first)

    def test_a_void_waits_for_a_write_that_may_still_land(self, clock, stand_in, reference):
        [package] = printed(reference)
        once(stand_in, Call.TELL, Fault.HANG)
        tell()
        actions.void(package, "olga")
        tell()
        stand_in.late[0]()
        clock.shift(SETTLE_S + 1), tell()
        assert (stand_in.shows(reference, number(package)), stand_in.is_shipped(reference)) == (False, False)


class TestASickShop:
    def test_delays_no_other_shop_and_no_label(self, stand_in, reference, woo, connect, monkeypatch):
        monkeypatch.setattr(last_look, "DEADLINE_S", 0.1)
        connect(woo, "healthy")
        woo.place(street="5 Healthy St")
        recovered = threading.Event()
        stand_in.on_call = lambda call: recovered.wait(30) and Fault.ERROR
        with ThreadPoolExecutor(1) as pool:
            round_ = pool.submit(lambda: (sync(fails=True), connection.close()))
            deadline = time.monotonic() + 15
            while Order.objects.count() < 2 and time.monotonic() < deadline:
                time.sleep(0.02)
            seen = Order.objects.count(), bought(reference)[0].status, round_.done()
            recovered.set()
            round_.result()
        assert seen == (2, "ready", False)

    def test_keeps_its_tracking_until_it_recovers(self, stand_in, reference):
        stand_in.on_call = lambda call: Fault.ERROR
        [package] = printed(reference)
        sync(fails=True), tell()
        assert (TrackingNotice.objects.get().state, TrackingNotice.objects.get().tries) == ("waiting", 0)
        stand_in.on_call = lambda call: Fault.NONE
        sync(), tell()
        assert told_once(stand_in, reference, package)

    def test_its_tracking_does_not_wait_for_the_end_of_a_long_round(self, stand_in, shop, reference, monkeypatch):
        [package] = printed(reference)
        stand_in.on_call = lambda call: Fault.ERROR
        sync(fails=True)
        stand_in.on_call = lambda call: Fault.NONE
        monkeypatch.setattr(syncing, "CATCH_UP_EVERY_S", 0)
        connector = registry.connector_for(shop.kind)
        open_orders = connector.open_orders

        def then_tell_and_fail(self):
            yield from open_orders(self)
            tell()
            raise NotProcessed("The last page failed.")

        monkeypatch.setattr(connector, "open_orders", then_tell_and_fail)
        sync(fails=True)
        assert told_once(stand_in, reference, package)
        assert (ShopSync.objects.get().tries, bool(ShopSync.objects.get().failing_since)) == (2, True)

    def test_a_wrong_secret_is_explained_and_not_repeated(self, stand_in, connect):
        shop = connect(stand_in, secret="cs_wrong-secret")
        sync(fails=True)
        job = ShopSync.objects.get()
        assert job.failing_since
        assert shop.secret not in job.last_error
        assert "Labelkeep failed" not in job.last_error


def test_after_a_restore_nothing_is_read_or_sent_and_then_nobody_is_told_again(stand_in, reference):
    [package] = printed(reference)
    backup = TrackingNotice.objects.get()
    tell()
    backup.save()
    restoring.pause()
    seen = once(stand_in, Call.LIST, Fault.NONE)
    sync(), tell(), last_look.read_again([order(reference).pk])
    assert seen == []
    restoring.resume()
    tell()
    assert told_once(stand_in, reference, package)
    assert TrackingNotice.objects.get().state == "sent"
