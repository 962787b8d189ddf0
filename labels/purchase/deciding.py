"""The rules for a person's word on a purchase in doubt, for one label or for many."""

from datetime import datetime

from django.utils import timezone
from django.utils.translation import gettext as _

from labels.models import Label
from labels.providers.base import Purchase
from labels.purchase.calls import request_for
from labels.purchase.planning import Doubt


def purchase_found(label: Label, doubt: Doubt, tracking_number: str) -> Purchase:
    """It has the provider's id, which a void needs, only if the purchase went to the present account."""
    provider = doubt.provider
    on_this_account = not doubt.follows_restore and all(
        attempt.account == provider.account for attempt in doubt.attempts
    )
    purchase_id = provider.adapter.purchase_id(request_for(label)) if on_this_account else ""
    names = {} if "rate" in label.draft else {"carrier": provider.name, "service": label.shipment.named_service}
    return Purchase(tracking_number=tracking_number, purchase_id=purchase_id, **names)  # type: ignore[arg-type]


def why_too_early(doubt: Doubt, now: datetime) -> str:
    """Why nobody can say yet that it was not bought, or an empty string."""
    open_until = max((attempt.deadline for attempt in doubt.attempts if not attempt.ended_at), default=now)
    if open_until <= now:
        return ""
    message = _("The provider may still be working on it. Check there again after %(time)s.")
    return message % {"time": f"{timezone.localtime(open_until):%H:%M:%S}"}
