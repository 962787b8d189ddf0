"""After a restore, no order that was bought or cancelled since the backup is open."""

import sqlite3
from contextlib import closing

from labelkeep.backup import comparison
from packages_app.batches import actions as batches
from packages_app.models import MissingPackage, Order, Package
from packages_app.orders import actions
from tests.labelkeep.backup.test_catching_up import sender, site  # noqa: F401
from tests.packages_app.orders.samples import buy, order_for, queue
from tests.packages_app.samples import details
from tests.upgrade import old_site

LOST = ("on_hold", "lost_in_restore")


def state(order):
    order.refresh_from_db()
    return order.status, order.reason


def test_orders_that_were_bought_or_cancelled_since_are_not_open(site, house):  # noqa: F811
    bought, nameless, cancelled, untouched = (
        order_for(reference, name=name) for reference, name in [("A", "Al"), ("", "Bo"), ("C", "Cy"), ("D", "Di")]
    )
    site.back_up()
    buy(bought, nameless, order_for("", name="Later"))
    number = Package.objects.get(order=bought).label.tracking_number
    actions.cancel([cancelled.pk])
    queue(batches.new_batch("olga"), details("QUEUED"))
    last_id = Order.objects.latest("pk").pk
    site.restore()

    assert [state(each) for each in (bought, nameless, cancelled, untouched)] == [
        LOST,
        LOST,
        ("cancelled", "person"),
        ("open", ""),
    ]
    assert bought.reason_note == number
    assert MissingPackage.objects.get(reference="QUEUED").recipient_fields["name"]
    later = order_for("", name="Later")
    assert (state(later), state(order_for("QUEUED"))) == (LOST, LOST)
    assert later.pk > last_id


def test_with_nothing_to_compare_every_open_order_is_held(site, house):  # noqa: F811
    orders = order_for("A"), order_for("B", state="unpaid")
    site.back_up()
    site.restore(can_read_replaced=False)
    assert [state(order) for order in orders] == [LOST, LOST]


def test_a_replaced_database_from_before_orders_is_read_for_its_staged_rows(tmp_path, db):
    old, backup = old_site.unpack(tmp_path / "old"), old_site.unpack(tmp_path / "backup")
    with closing(sqlite3.connect(backup)) as connection:
        connection.executescript(
            "DELETE FROM packages_app_batch WHERE id = 3; CREATE TABLE packages_app_queuedorder (batch_id);"
            "CREATE TABLE IF NOT EXISTS backup_restore (id, restored_at)"
        )
    assert [each.listed.reference for each in comparison.compare(old, backup).packages] == ["UNSTORED-1", "UNSTORED-2"]
