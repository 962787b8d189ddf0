"""What the worker and the people in the warehouse do, one step at a time."""

from labelkeep.sandbox import Fault
from labels import clock
from packages_app.bench import printouts
from packages_app.bench.options import PrintOptions
from packages_app.models import Bench, Order, Package, ShopSync, TrackingNotice
from packages_app.orders.following import follow_ups
from packages_app.shops import notifying, syncing
from tests.packages_app.orders.samples import buy


def sync(*, fails=False):
    """A round for each shop."""
    ShopSync.objects.update(due_at=clock.now())
    syncing.sync_due()
    errors = list(ShopSync.objects.exclude(last_error="").values_list("last_error", flat=True))
    assert bool(errors) == fails, errors


def tell():
    """Run each notice that waits, without its backoff."""
    follow_ups.follow_up_due()
    TrackingNotice.objects.filter(due_at__isnull=False, lease=None).update(due_at=clock.now())
    notifying.send_due()


def order(reference):
    return Order.objects.filter(reference=reference).earliest("pk")


def statuses():
    return dict(Order.objects.values_list("reference", "status"))


def bought(*references, **options):
    return list(buy(*map(order, references), **options).packages.with_label().order_by("pk"))


def print_labels(*packages):
    options = PrintOptions(bench=Bench(), actor="olga")
    printouts.print_papers("label", [package.pk for package in packages], options)


def printed(*references):
    packages = bought(*references)
    print_labels(*packages)
    return packages


def number(package):
    return Package.objects.get(pk=package.pk).label.tracking_number


def once(stand_in, call, outcome, *, skip=0):
    """Meet one such call with a fault, or with a function that changes the shop. Returns the calls that were seen."""
    seen = []

    def on_call(each):
        seen.append(each)
        if each is not call or seen.count(call) != skip + 1:
            return Fault.NONE
        return outcome if isinstance(outcome, Fault) else outcome() or Fault.NONE

    stand_in.on_call = on_call
    return seen
