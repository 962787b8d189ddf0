"""A batch's progress."""

from itertools import accumulate

from django import template
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from labels.models import Status

register = template.Library()


@register.filter
def time_left(seconds: float) -> str:
    """Rounded, so that it does not flicker."""
    if seconds < 5:
        return _("A few seconds left")
    if seconds < 90:
        return _("About %(count)s seconds left") % {"count": 5 * round(seconds / 5)}
    minutes = round(seconds / 60)
    return ngettext("About %(count)s minute left", "About %(count)s minutes left", minutes) % {"count": minutes}


@register.filter
def bar_segments(counts: dict[str, int]) -> list[tuple[str, int, int]]:
    """A progress bar's status, start and width, in packages."""
    statuses = (Status.READY, Status.NEEDS_ATTENTION, Status.CANCELLED, Status.VOIDED, Status.PENDING)
    widths = [counts[status] for status in statuses]
    return list(zip(statuses, accumulate(widths, initial=0), widths, strict=False))
