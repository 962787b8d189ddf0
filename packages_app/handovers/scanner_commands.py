"""Opening and closing a handover with a scanner alone."""

from datetime import timedelta

from django.contrib.sessions.backends.base import SessionBase
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from packages_app.bench.commands import Command
from packages_app.handovers import loading, manifests
from packages_app.handovers.scan_to_load import LoadResult
from packages_app.models import Handover
from packages_app.packages import filters

SESSION_KEY = "closing"
CONFIRM_WITHIN = timedelta(minutes=1)


def next_open(after: Handover | None) -> Handover | None:
    """The newest open handover. From one of them, each scan moves on to the next."""
    open_ones = Handover.objects.filter(closed_at=None).order_by("-pk")
    return (open_ones.filter(pk__lt=after.pk).first() if after else None) or open_ones.first()


def answer(session: SessionBase, handover: Handover, command: Command | None, actor: str) -> LoadResult | None:
    """Call for every scan: Confirm closes only as the very next scan after Close. None if it was no command."""
    asked_about, expires = session.pop(SESSION_KEY, (None, 0))
    now, state = timezone.now(), [handover.pk, handover.count]
    if command is None:
        return None
    if handover.closed_at:
        return LoadResult(_("Closed"), _("This handover is closed, so it cannot be changed."))
    if command == Command.CLOSE:
        session[SESSION_KEY] = [state, (now + CONFIRM_WITHIN).timestamp()]
        return LoadResult(_("Close this handover?"), _question(handover), tone="warning")
    if command == Command.CONFIRM and asked_about == state and now.timestamp() < expires:
        try:
            loading.close(handover, actor)
        except loading.HandoverRefused as error:
            return LoadResult(_("Not closed"), str(error))
        manifests.wait_briefly(handover)  # They are printed with the list to sign.
        return LoadResult(_("Closed"), _("Its boxes now count as shipped."), tone="success")
    return LoadResult(_("Not closed"), _("To close it, scan “Close the handover” and then “Confirm”."), tone="warning")


def _question(handover: Handover) -> str:
    advice = _("Scan “Confirm” to close it. This cannot be undone. Any other scan keeps it open.")
    if not (missing := filters.capped_count(filters.ready_to_load(handover.carrier))):
        return advice
    warning = ngettext("%(count)s box is not on the truck.", "%(count)s boxes are not on the truck.", missing.number)
    return f"{warning % {'count': missing}} {advice}"
