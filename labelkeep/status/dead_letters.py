"""The packages that need a person, and what an admin can do to many at once."""

from dataclasses import dataclass

from django.db.models import Count, Q, QuerySet, Value
from django.db.models.functions import Coalesce
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from labels.models import Label, Provider, Reason, Status
from labels.purchase import actions, moving
from packages_app.models import Package
from packages_app.packages import actions as package_actions

TITLES: dict[str, object] = {
    Reason.IN_DOUBT: gettext_lazy("May have been bought"),
    Reason.PRICE: gettext_lazy("Price to approve"),
    Reason.REFUSED: gettext_lazy("Refused"),
    Reason.KEEPS_FAILING: gettext_lazy("Keeps failing"),
    Reason.CRASHED: gettext_lazy("Could not be prepared"),
    Reason.TOO_OLD: gettext_lazy("Waited too long"),
    Reason.FILE_MISSING: gettext_lazy("File missing"),
    Reason.INVALID: gettext_lazy("Bad rows"),
}


@dataclass(frozen=True)
class BulkResult:
    count: int
    skipped: dict[int, str]  # The reason for each package id that was not changed.


def matching(reason: str = "") -> QuerySet[Package]:
    packages = Package.objects.filter(status=Status.NEEDS_ATTENTION)
    if reason == Reason.INVALID:
        return packages.filter(Q(label=None) | Q(label__reason_code=reason))
    return packages.filter(label__reason_code=reason) if reason else packages


def reasons() -> list[tuple[str, str, int]]:
    """The code, title and count of each reason that has packages."""
    codes = matching().values_list(Coalesce("label__reason_code", Value(Reason.INVALID.value)))
    counts = dict(codes.annotate(Count("pk")))
    return [(str(code), str(title), counts[code]) for code, title in TITLES.items() if code in counts]


def retry(packages: QuerySet[Package], actor: str) -> BulkResult:
    count, refused = actions.retry_unfinished(_labels(packages), actor)
    return BulkResult(count, _by_package(refused) | _invalid_rows(packages))


def cancel(packages: QuerySet[Package], actor: str) -> BulkResult:
    count = package_actions.cancel_unfinished(packages, actor)
    why = _("It may have been bought. It is cancelled, or voided, once someone has checked at the provider.")
    skipped = dict.fromkeys(packages.filter(label__cancel_requested=True).values_list("pk", flat=True), why)
    return BulkResult(count - len(skipped), skipped)


def move(packages: QuerySet[Package], target: Provider, actor: str) -> BulkResult:
    why = _("It is with %(name)s already.") % {"name": target.name}
    already_there = dict.fromkeys(packages.filter(label__provider=target).values_list("pk", flat=True), why)
    moved = moving.move(_labels(packages), target, actor)
    return BulkResult(moved.count, _by_package(moved.skipped) | already_there | _invalid_rows(packages))


def _labels(packages: QuerySet[Package]) -> QuerySet[Label]:
    return Label.objects.filter(pk__in=packages.values("label"))


def _invalid_rows(packages: QuerySet[Package]) -> dict[int, str]:
    why = _("This row of a batch has no label yet. Fix it first.")
    return dict.fromkeys(packages.filter(label=None).values_list("pk", flat=True), why)


def _by_package(skipped: list[tuple[Label, str]]) -> dict[int, str]:
    return by_package({label.pk: text for label, text in skipped})


def by_package(why: dict[int, str]) -> dict[int, str]:
    """The same reasons, keyed by package id instead of label id."""
    labels = Label.objects.select_related("package").only("package__id").in_bulk(why)
    return {label.package.pk: why[pk] for pk, label in labels.items() if hasattr(label, "package")}
