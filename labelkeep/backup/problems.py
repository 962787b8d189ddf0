from collections.abc import Iterator

from django.urls import reverse
from django.utils.translation import gettext as _

from fallback_worker.monitoring.problems.base import SiteProblem
from labelkeep.backup.models import Restore, Schedule
from packages_app.models import RestoreGap


def current() -> Iterator[SiteProblem]:
    page = reverse("admin:backup_restore_changelist")
    if restore := Restore.objects.filter(confirmed_at=None).order_by("pk").first():
        advice = _("Packages are stored, and their labels wait. An admin must read what is missing, and confirm.")
        yield SiteProblem("restore", _("Buying is paused after a restore"), advice, restore.restored_at, page)
    elif (gap := RestoreGap.latest()) and gap.is_open:
        advice = _("They may repeat lost ones. An admin must upload the providers’ exports, and say that they are all.")
        yield SiteProblem("restore", _("New packages wait for a person after a restore"), advice, gap.until, page)
    for schedule in Schedule.objects.exclude(folder="").exclude(failing_since=None):
        advice = _("%(last_error)s It is tried again each hour, and when its settings are saved.") % {
            "last_error": schedule.last_error
        }
        page = reverse("admin:backup_schedule_changelist")
        yield SiteProblem("backup", _("The nightly backup failed"), advice, schedule.failing_since, page)
