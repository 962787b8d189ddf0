"""`Package.status` is a copy of its label's, so that lists, counts and the unique index need no join."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from labels.chunking import chunked
from labels.models import Label, Reason, Status
from labels.purchase.explain import Explanation, explain
from packages_app.models import Package

WAITS_FOR_AN_ADMIN = (Reason.ACCOUNT, Reason.PAUSED)


def copy_status(labels: Iterable[Label], **signal: Any) -> None:
    by_status = defaultdict(list)
    for label in labels:
        by_status[label.status].append(label.pk)
    for status, ids in by_status.items():
        for chunk in chunked(ids):
            Package.objects.filter(label_id__in=chunk).update(status=status)


def explain_status(package: Package) -> Explanation:
    if package.label:
        return explain(package.label)
    if package.status != Status.NEEDS_ATTENTION:
        return Explanation()
    code = Reason.DUPLICATE if "duplicate" in package.problems else Reason.INVALID
    return Explanation(code.value, " ".join(package.problems.values()))
