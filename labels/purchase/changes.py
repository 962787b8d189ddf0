"""The only writer of a label's state: lock the rows, change them in memory, and save them all at once."""

import pickle
import uuid
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import Any

from django.db import connection, models
from django.db.models import QuerySet

from labels import documents, signals
from labels.bulk_insert import insert_all
from labels.chunking import IDS_PER_QUERY, chunked
from labels.models import Attempt, CustomsForm, Event, Label, LabelFile, Provider, Reason, Status, Step, Tracking, Void
from labels.providers.base import Purchase
from labels.rates import Rate

FIRST_TRACKING_DELAY = timedelta(hours=4)  # There is no point in tracking a box that is still on the bench.


def for_update(labels: QuerySet[Label], *, skip_locked: bool = False) -> QuerySet[Label]:
    return labels.select_for_update(skip_locked=skip_locked, of=("self",), no_key=True)


class Changes:
    """A unit of work: collects changes to locked rows and writes them on `save`. Use it within one transaction."""

    def __init__(self, now: datetime, actor: str = "") -> None:
        self.now = now
        self.actor = actor
        self._clear()

    def _clear(self) -> None:
        self._watched: list[tuple[models.Model, dict[str, Any]]] = []
        self._new: dict[type[models.Model], list[Any]] = {
            kind: [] for kind in (Label, Attempt, Event, LabelFile, CustomsForm, Tracking, Void)
        }
        self._settled_label_ids: list[int] = []

    def lock(self, labels: QuerySet[Label], *, limit: int | None = None, skip_locked: bool = False) -> list[Label]:
        return self.watch_locked(list(for_update(labels, skip_locked=skip_locked)[:limit]))

    def watch_locked(self, locked: list[Label]) -> list[Label]:
        """For labels that were read with `for_update`."""
        for label in locked:
            self.watch(label)
        return locked

    def watch(self, row: models.Model) -> None:
        """`save` will write every field of this row that changes from now on, also by an edit inside a JSON value."""
        self._watched.append((row, _snapshot(row)))

    def add(self, row: Label | Attempt | Event | LabelFile | CustomsForm | Tracking | Void) -> None:
        self._new[type(row)].append(row)

    def add_event(self, label: Label, kind: str, note: str = "") -> None:
        self.add(Event(label=label, kind=kind, at=self.now, actor=self.actor, note=note))

    def save(self) -> None:
        if self._settled_label_ids:  # First, so that the attempts created below stay unsettled.
            Attempt.objects.filter(label_id__in=self._settled_label_ids, unsettled=True).update(unsettled=False)
        _update_changed_fields(self._watched)
        for rows in self._new.values():
            insert_all(rows)
        changed = [row for row, old in self._watched if isinstance(row, Label) and row.status != old["status"]]
        if changed:
            signals.status_changed.send(Label, labels=changed)
        if amended := [row for row, old in self._watched if isinstance(row, Label) and _is_amended(row, old)]:
            signals.labels_amended.send(Label, labels=amended)
        self._clear()

    def schedule(self, label: Label, until: datetime, reason: str = "", message: str = "") -> None:
        self._set_status(label, Status.PENDING, reason, message)
        label.next_attempt_at = until

    def mark_needs_attention(self, label: Label, reason: str, message: str) -> None:
        self._set_status(label, Status.NEEDS_ATTENTION, reason, message)

    def hold_for_approval(self, label: Label, message: str) -> None:
        label.drafted_at = None  # So it is priced again afterward: many providers charge the rate of the moment.
        self.mark_needs_attention(label, Reason.PRICE, message)

    def cancel(self, label: Label, note: str = "") -> None:
        self._set_status(label, Status.CANCELLED, message=note)

    def void(self, label: Label) -> None:
        self._set_status(label, Status.VOIDED)
        if label.purchase_id:
            self.add(_new_void(label))
        elif not label.provider.adapter.offline:
            self.add(_new_void(label, state=Void.State.BY_HAND, due_at=None))

    def mark_bought(
        self,
        label: Label,
        provider: Provider,
        purchase: Purchase,
        file: bytes | None = None,
        *,
        is_only_attempt: bool = False,
    ) -> None:
        """Record the purchase. The label becomes ready if it can be printed; otherwise what it lacks is got next."""
        if label.pk and not is_only_attempt:
            self._settled_label_ids.append(label.pk)
        label.step, label.bought_at = Step.BOUGHT, label.bought_at or self.now  # A completion keeps the payment's time.
        label.provider, label.account, label.test = provider, provider.account, provider.test or purchase.test
        label.tracking_number, label.purchase_id = purchase.tracking_number, purchase.purchase_id
        label.tracking_url = purchase.tracking_url
        rate = label.draft.get("rate", {})
        label.carrier, label.service = (
            purchase.carrier or rate.get("carrier", ""),
            purchase.service or rate.get("service", ""),
        )
        label.pay_on_use = rate.get("pay_on_use", False)
        if purchase.price is not None:
            label.price, label.currency = purchase.price, purchase.currency or label.currency
        label.file_url, label.form_urls, label.sscc = purchase.file_url, list(purchase.form_urls), purchase.sscc
        self.save_forms(label, purchase.forms if label.tracking_number else ())
        label.failures, label.strikes, label.unsettled_since = 0, 0, None
        if label.cancel_requested:
            self.void(label)
        elif not label.tracking_number:
            self.schedule(label, self.now)
        elif file:
            self.mark_ready(label, file)
        elif purchase.file is not None or purchase.file_url or not provider.adapter.may_draw:
            self.schedule(label, self.now)
        elif provider.adapter.offline or documents.can_draw_number(label.tracking_number):
            label.drawn = True
            self.mark_ready(label, None)
        else:
            self.mark_needs_attention(label, Reason.FILE_MISSING, "Its number does not fit in a barcode.")

    def save_draft(self, label: Label, draft: dict[str, Any], account: uuid.UUID) -> None:
        label.step, label.draft, label.drafted_at, label.account = Step.DRAFTED, draft, self.now, account
        rate = Rate.from_json(draft["rate"]) if "rate" in draft else None
        label.price, label.currency = (rate.amount, rate.currency) if rate else (None, "")
        label.pay_on_use, label.unsettled_since = bool(rate and rate.pay_on_use), None
        self.schedule(label, self.now)

    def save_forms(self, label: Label, forms: Sequence[bytes]) -> None:
        for content in forms:
            self.add(CustomsForm(label=label, content=content))
            label.has_forms = True

    def mark_ready(self, label: Label, file: bytes | None) -> None:
        if file:
            self.add(LabelFile(label=label, content=file))
        label.step = Step.STORED
        if label.purchase_id:
            self.add(
                Tracking(
                    label=label,
                    provider_id=label.provider_id,
                    created_at=self.now,
                    due_at=self.now + FIRST_TRACKING_DELAY,
                )
            )
        self._set_status(label, Status.READY)

    def clear_doubt(self, label: Label, *, new_key: bool) -> None:
        """Mark the label as unbought. `new_key` keeps a purchase that arrives late apart from the next one."""
        self._settled_label_ids.append(label.pk)
        if new_key:
            label.key, label.draft, label.price = uuid.uuid4(), {}, None
        label.step = Step.DRAFTED if label.draft else Step.NEW
        label.unsettled_since = label.spent_on = None

    def move(self, label: Label, source: Provider, target: Provider) -> None:
        if not label.is_unbought:
            raise ValueError(f"{label} may have been bought, so it must stay with its provider.")
        label.provider, label.earlier_providers = target, [*label.earlier_providers, source.pk]
        label.step, label.draft, label.failures, label.strikes = Step.NEW, {}, 0, 0
        label.waiting_since, label.called_at, label.unsettled_since, label.price = self.now, None, None, None
        label.approved_price = None  # The approval applied to the source provider's caps and currency.
        self.add_event(label, Event.Kind.MOVED, f"{source.name} → {target.name}")
        self.schedule(label, self.now)

    def _set_status(self, label: Label, status: Status, reason: str = "", message: str = "") -> None:
        if status != label.status:
            self.add_event(label, status, message)
        label.status, label.reason_code, label.last_error = status, reason, message if reason else ""
        label.next_attempt_at = label.lease = label.lease_until = None


def _new_void(label: Label, **fields: Any) -> Void:
    return Void(
        label=label,
        provider_id=label.provider_id,
        account=label.account or label.provider.account,
        purchase_id=label.purchase_id,
        tracking_number=label.tracking_number,
        **fields,
    )


def _is_amended(label: Label, old: dict[str, Any]) -> bool:
    return label.status == old["status"] != Status.PENDING and any(
        getattr(label, field.attname) != old[field.attname] for field in Label._meta.fields
    )


def _snapshot(row: models.Model) -> dict[str, Any]:
    """JSON values are the only ones that can change in place, so only they are copied. `deepcopy` is far slower."""
    mutable = {name: value for name, value in vars(row).items() if isinstance(value, (dict, list))}
    return vars(row) | pickle.loads(pickle.dumps(mutable))


def _update_changed_fields(watched: Iterable[tuple[models.Model, dict[str, Any]]]) -> None:
    """One statement for each set of changed fields. `bulk_update` takes many times as long to build the same."""
    groups: dict[tuple[type[models.Model], tuple[Any, ...]], list[models.Model]] = defaultdict(list)
    for row, old in watched:
        new = row.__dict__
        if fields := tuple(field for field in row._meta.fields if new[field.attname] != old[field.attname]):
            groups[type(row), fields].append(row)
    for (model, fields), rows in groups.items():
        for chunk in chunked(rows, IDS_PER_QUERY // (2 * len(fields) + 1)):
            _update(model, fields, chunk)


def _update(model: type[models.Model], fields: Sequence[Any], rows: Sequence[models.Model]) -> None:
    with connection.cursor() as cursor:
        db, quote = cursor.db, cursor.db.ops.quote_name
        key, ids = quote(str(model._meta.pk.column)), [row.pk for row in rows]
        assignments, parameters = [], []
        for field in fields:
            column, values = quote(field.column), [getattr(row, field.attname) for row in rows]
            if values.count(values[0]) == len(values):
                assignments.append(f"{column} = %s")
                parameters.append(field.get_db_prep_save(values[0], db))
            else:  # No row reaches the ELSE, which tells PostgreSQL the type of the values.
                assignments.append(f"{column} = CASE {key} {'WHEN %s THEN %s ' * len(rows)}ELSE {column} END")
                for pk, value in zip(ids, values, strict=True):
                    parameters += pk, field.get_db_prep_save(value, db)
        table, places = quote(model._meta.db_table), ", ".join(["%s"] * len(ids))
        cursor.execute(f"UPDATE {table} SET {', '.join(assignments)} WHERE {key} IN ({places})", parameters + ids)
