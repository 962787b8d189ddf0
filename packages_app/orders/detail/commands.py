"""What the buttons of an order's form do, after what was typed has been saved. Each returns what to tell the person."""

from collections.abc import Callable, Mapping

from django.utils.translation import gettext as _

from labels.purchase.actions import NotPossible
from packages_app.common.fields import whole_number
from packages_app.common.views import version_of
from packages_app.models import Order, OrderStatus
from packages_app.models.order_details import paths_that_mend
from packages_app.orders import actions, address_checks
from packages_app.orders.detail.origins import paths_of

# These rest on what the page showed, so they are refused once the order has changed.
NEED_CURRENT_PAGE = {"release", "reopen", "keep", "undo", "accept", "suggestion", "rewrite", "combine", "separate"}


def state_of(order: Order) -> str:
    return version_of(
        order.version, order.status, order.reason, order.reason_note, order.source_details, order.address_check
    )


def run(name: str, argument: str, order: Order, posted: Mapping[str, str]) -> str:
    """Raises NotPossible."""
    ids, paths = [order.pk], paths_of(argument)
    commands: dict[str, tuple[Callable[[], object], str]] = {
        "hold": (
            lambda: actions.hold(ids, " ".join(posted.get("hold_note", "").replace("\0", "").split())),
            _("The order is on hold."),
        ),
        "release": (lambda: actions.release(ids), _("The hold was released.")),
        "cancel": (
            lambda: actions.cancel(ids),
            _("The order was cancelled in Labelkeep only, not where it came from."),
        ),
        "reopen": (lambda: actions.reopen(ids), _("The order was reopened.")),
        "keep": (lambda: _keep(order, paths), _("The value that was typed here stays.")),
        "undo": (lambda: actions.edit(ids, {}, undo=paths), _("The change was undone.")),
        "accept": (lambda: _accept(order, argument), _("The value stays as it is.")),
        "suggestion": (lambda: address_checks.use_suggestion(order.pk), _("The address was corrected.")),
        "combine": (lambda: actions.combine([*ids, whole_number(argument) or 0]), _("The orders now go in one box.")),
        "separate": (lambda: actions.separate(order.combined_into_id or order.pk), _("The orders were separated.")),
    }
    command, message = commands.get(name, (bool, ""))
    if not command():
        raise NotPossible(_("That is no longer possible. This is the order as it is now."))
    order.refresh_from_db()
    if name == "release" and order.status == OrderStatus.ON_HOLD:
        return _("That hold was released, but another applies.")
    return message


def _keep(order: Order, paths: tuple[str, ...]) -> int:
    kept = {path: order.edits[path] for path in paths if path in order.edits}
    return actions.edit([order.pk], kept) if kept else 0


def _accept(order: Order, problem_path: str) -> int:
    """Editing a field ends the problem that its source reported, also when the value stays the same."""
    if problem_path not in order.details.problems:
        return 0
    values = order.details.by_path()
    path = next((path for path in paths_that_mend(problem_path) if path in values), problem_path.partition(".")[0])
    return actions.edit([order.pk], {path: values.get(path)})
