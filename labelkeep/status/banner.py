"""The operators' banner: why labels are delayed, and how many delayed ones are ready to print."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from fallback_worker.monitoring.heartbeats import silent_roles
from labelkeep.status import delayed_labels
from labels.models import Label, Provider, RestorePause
from labels.purchase import queue
from labels.resilience.failover import Failover
from labels.resilience.guards import Guards
from packages_app.common.views import version_of
from packages_app.templatetags.formatting import grouped

NOTICEABLE_THROTTLE = timedelta(seconds=30)


@dataclass(frozen=True)
class Banner:
    warning: str
    ready: int

    @property
    def version(self) -> str:
        return version_of(self.warning, self.ready)


def current() -> Banner:
    return Banner(_warning(timezone.now()), delayed_labels.unprinted().count())


def _warning(now: datetime) -> str:
    if RestorePause.objects.exists():
        return _("Labelkeep was restored from a backup. Labels wait until an admin has checked it.")
    pending = Label.objects.filter(next_attempt_at__isnull=False)
    if (
        silent_roles() and pending.filter(created_at__lt=now - delayed_labels.WAIT).exists()
    ):  # A first try needs no worker.
        waiting = pending.count()
        return ngettext(
            "Automatic retries have stopped; %(count)s label is safe and waiting. Please tell an admin.",
            "Automatic retries have stopped; %(count)s labels are safe and waiting. Please tell an admin.",
            waiting,
        ) % {"count": grouped(waiting)}

    providers = Provider.objects.select_related("health").order_by("archived", "-is_default", "pk")
    sentences = []
    for index, provider in enumerate(providers):
        guards = Guards(provider.health, now)
        if cause := _cause(guards):
            waiting = queue.pending(provider.pk).count()
            if waiting or (index == 0 and not provider.archived):  # Operators need not hear of an idle fallback.
                sentences.append(f"{cause}; {_what_happens_next(guards, waiting)}.")
    return " ".join(sentences)


def _cause(guards: Guards) -> str:
    health, now = guards.health, guards.now
    if guards.provider.paused:
        text, moment = _("%(name)s is paused"), None
    elif health.held_since:
        text, moment = _("The account at %(name)s has needed an admin since %(time)s"), health.held_since
    elif health.is_down:
        text, moment = _("%(name)s has been down since %(time)s"), health.down_since
    elif health.throttled_until and health.throttled_until - now > NOTICEABLE_THROTTLE:
        text, moment = _("%(name)s asked for a pause until %(time)s"), health.throttled_until
    else:
        return ""
    local = timezone.localtime(moment or now)
    time = date_format(local, "H:i" if local.date() == timezone.localdate(now) else _("M j, H:i"))
    return text % {"name": guards.provider.name, "time": time}


def _what_happens_next(guards: Guards, waiting: int) -> str:
    provider = guards.provider
    count = {"count": grouped(waiting)}
    labels = ngettext("%(count)s label", "%(count)s labels", waiting) % count if waiting else _("new labels")
    fallbacks = Failover(provider, guards.now).available_fallbacks if guards.is_unhealthy else []
    fallback = next((other for other in fallbacks if not provider.why_not_fall_back_to(other)), None)
    if provider.paused:
        text = _("%(labels)s will be made when an admin resumes it")
    elif fallback:
        text = _("%(labels)s will be made automatically, by %(other)s where possible")
    elif guards.health.held_since:
        text = _("%(labels)s will be made once that is fixed")
    else:
        text = _("%(labels)s will be made automatically")
    return text % {"labels": labels, "other": fallback}
