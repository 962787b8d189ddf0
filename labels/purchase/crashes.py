"""Keep a label that cannot be processed, through its stored data or an adapter's bug, from stopping the others."""

import contextlib
import logging
import traceback
from collections.abc import Iterator

from django.db import Error as DatabaseError
from django.utils.translation import gettext as _

from labels.models import Label, Reason, Step
from labels.purchase.changes import Changes

logger = logging.getLogger(__name__)

REASONS: dict[str, Reason] = {Step.BUY_SENT: Reason.IN_DOUBT, Step.BOUGHT: Reason.FILE_MISSING}


def log_crash(error: Exception, subject: str) -> None:
    where = "".join(traceback.format_tb(error.__traceback__))  # Not the message: it may hold a key or an address.
    logger.error("%s failed with %s\n%s", subject, type(error).__name__, where)


@contextlib.contextmanager
def attention_on_crash(changes: Changes, *labels: Label) -> Iterator[None]:
    """If the block raises, these locked labels need attention. Each keeps its step, so a doubt stays a doubt."""
    try:
        yield
    except DatabaseError:
        raise
    except Exception as error:
        log_crash(error, f"label={','.join(str(label.pk) for label in labels)}")
        for label in labels:
            if label.is_unfinished:
                if label.is_unbought:
                    label.spent_on = None
                changes.mark_needs_attention(label, REASONS.get(label.step, Reason.CRASHED), _message(label, error))


def _message(label: Label, error: Exception) -> str:
    if label.readable_shipment is None:
        return _("Its stored shipment cannot be read.")
    return _("The error was %(error)s. An admin can find the details in the log.") % {"error": type(error).__name__}
