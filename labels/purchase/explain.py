"""Why a label is not ready, in an operator's words.

A provider's trouble is read from its guards, so that an outage does not have to be written to every label.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from labels import clock
from labels.models import Health, Label, Reason, Status, Step
from labels.resilience.guards import Guards

PENDING_MESSAGES = {
    Reason.WORKING: gettext_lazy("%(provider)s is making the label."),
    Reason.QUEUED: gettext_lazy("Waiting for its turn at %(provider)s."),
    Reason.UNAVAILABLE: gettext_lazy("%(provider)s is unavailable. The label will be made automatically."),
    Reason.THROTTLED: gettext_lazy("%(provider)s asked for a pause. The label will be made automatically."),
    Reason.PAUSED: gettext_lazy("An admin has paused %(provider)s. The label will be made when it is resumed."),
    Reason.ACCOUNT: gettext_lazy("The account at %(provider)s needs an admin. The label will then be made."),
    Reason.IN_DOUBT: gettext_lazy("The reply from %(provider)s was lost. Labelkeep is finding out what happened."),
    Reason.FILE_MISSING: gettext_lazy("The label is bought, and its file is being fetched from %(provider)s."),
}
RESTORE_MESSAGES = {
    Reason.PAUSED: gettext_lazy("Labelkeep was restored from a backup. Labels wait until an admin has checked it."),
}
ATTENTION_MESSAGES = {
    Reason.INVALID: gettext_lazy("It must be fixed before its label can be bought."),
    Reason.REFUSED: gettext_lazy("%(provider)s refused it."),
    Reason.IN_DOUBT: gettext_lazy("It may have been bought at %(provider)s. Someone must check there."),
    Reason.FILE_MISSING: gettext_lazy("The label is bought, but its file could not be downloaded from %(provider)s."),
    Reason.KEEPS_FAILING: gettext_lazy("This label keeps failing, although other labels from %(provider)s work."),
    Reason.PRICE: gettext_lazy("Its price at %(provider)s needs approval."),
    Reason.TOO_OLD: gettext_lazy("It has waited for %(provider)s longer than the admin allows."),
    Reason.CRASHED: gettext_lazy("Labelkeep could not prepare it for %(provider)s, and nothing was bought."),
}
NO_NUMBER_MESSAGES = {
    Status.PENDING: gettext_lazy("The label is paid, and %(provider)s is making it."),
    Status.NEEDS_ATTENTION: gettext_lazy(
        "The label is paid, but %(provider)s has not made it. A retry never pays again."
    ),
}


@dataclass(frozen=True)
class Explanation:
    code: str = ""
    text: str = ""
    next_attempt_at: datetime | None = None


def explain(label: Label) -> Explanation:
    """Load the label with `select_related("provider__health")`, or this makes two queries."""
    if not label.is_unfinished:
        return Explanation()
    if label.status == Status.NEEDS_ATTENTION:
        return _explanation(label, ATTENTION_MESSAGES, Reason(label.reason_code), label.last_error, None)

    now, due_at = timezone.now(), label.next_attempt_at
    if label.lease_until and label.lease_until > now:
        return _explanation(label, PENDING_MESSAGES, Reason.WORKING, "", None)
    step_reason = {Step.BUY_SENT: Reason.IN_DOUBT, Step.BOUGHT: Reason.FILE_MISSING}.get(Step(label.step))
    guards = Guards(label.provider.health, now)
    if guards.health.awaits_restore:
        return _explanation(label, RESTORE_MESSAGES, Reason.PAUSED, "", None)
    if block := guards.block:
        if block.reason == Reason.PAUSED:  # Even a doubt or a missing file is not worked on.
            return _explanation(label, PENDING_MESSAGES, Reason.PAUSED, "", None)
        next_at = block.until and max(block.until, now)
        return _explanation(label, PENDING_MESSAGES, step_reason or block.reason, guards.health.last_error, next_at)
    reason = step_reason or Reason(label.reason_code or Reason.QUEUED)
    return _explanation(label, PENDING_MESSAGES, reason, label.last_error, due_at and max(due_at, now))


def why_not_tried_now(provider_ids: Iterable[int]) -> str:
    """What keeps these providers' labels waiting after a request to retry. Empty if they are tried at once."""
    rows, now = Health.objects.filter(pk__in=provider_ids).select_related("provider").order_by("pk"), clock.now()
    return " ".join(filter(None, (_retry_obstacle(Guards(health, now)) for health in rows)))


def _retry_obstacle(guards: Guards) -> str:
    values = {"provider": guards.provider.name}
    if guards.health.awaits_restore:
        return _("Nothing is sent to %(provider)s until an admin has checked the restore.") % values
    if guards.is_paused:
        return _("%(provider)s is paused, so nothing is tried until an admin resumes it.") % values
    if guards.is_throttled:
        values["time"] = f"{timezone.localtime(guards.health.throttled_until):%H:%M:%S}"
        return _("%(provider)s asked for a pause, so nothing is tried before %(time)s.") % values
    if guards.health.is_down:
        return _("%(provider)s is unavailable. It is checked now, and labels are tried once it answers.") % values
    return ""


def _explanation(label: Label, templates: dict, reason: Reason, detail: str, next_at: datetime | None) -> Explanation:
    lacks_number = reason == Reason.FILE_MISSING and label.awaits_number
    template = NO_NUMBER_MESSAGES[Status(label.status)] if lacks_number else templates[reason]
    sentences = [template % {"provider": label.provider.name}]
    if label.cancel_requested:
        sentences.append(_("It will be cancelled, or voided if it was bought."))
    if detail:
        sentences.append(f"({detail.rstrip('.')})" if label.status == Status.PENDING else detail)
    return Explanation(reason.value, " ".join(sentences), next_at)
