"""Giving an upload's orders what people chose before its file was last read."""

import json
from collections import defaultdict
from collections.abc import Iterable

from django.utils.translation import gettext as _

from labels.models import Provider
from packages_app.models import Sender, Upload
from packages_app.models.order_details import Edits
from packages_app.models.upload import CarriedOver
from packages_app.orders import actions
from packages_app.orders.resolving import services
from packages_app.orders.resolving.resolver import Origin, Resolver
from packages_app.orders.statuses import DUPLICATE_HOLDS
from packages_app.orders.steps import weights
from packages_app.orders.steps.scope import queued, refresh_queue, resolved
from packages_app.orders.uploads.shipping_again import ship_again
from packages_app.validation import parse_weight


def apply(upload: Upload) -> list[str]:
    """Returns a warning for each weight that was typed but cannot be read."""
    if (carried := upload.carried_over) is None:
        return []
    for row in carried.ship_again:
        if not ship_again(upload, row):
            actions.release(_ids(upload.rows.filter(row=row, order__reason__in=DUPLICATE_HOLDS).values_list("order")))
    by_row = defaultdict(list)
    for row, order_id in upload.rows.exclude(order=None).values_list("row", "order"):
        by_row[row].append(order_id)
    warnings = _apply_old_preview(upload, carried, by_row)
    with_same_edits = defaultdict[str, list[int]](list)
    for row, edits in carried.edits.items():
        with_same_edits[json.dumps(edits, sort_keys=True)] += by_row[row]
    for text, ids in with_same_edits.items():
        actions.edit(ids, json.loads(text))
    for note in set(carried.held.values()):
        actions.hold([pk for row, each in carried.held.items() if each == note for pk in by_row[row]], note)
    actions.cancel(pk for row in carried.cancelled for pk in by_row[row])
    return warnings


def _apply_old_preview(upload: Upload, carried: CarriedOver, by_row: dict[int, list[int]]) -> list[str]:
    warnings, resolver, orders = [], Resolver(), queued(upload)
    unit = Upload.objects.values_list("reading", flat=True).get(pk=upload.pk).defaults.get("weight_unit")

    def grams(text: str, where: str) -> int | None:
        try:
            return parse_weight(text, unit or None)
        except ValueError:
            message = _("The weight “%(text)s” that was typed for %(where)s cannot be read. Type it again.")
            warnings.append(message % {"text": text, "where": where})
            return None

    providers = {str(each.pk): each for each in Provider.objects.in_use()}
    provider = providers.get(carried.provider, resolver.provider)
    source: Edits = {} if provider == resolver.provider else {"provider_id": provider.pk}
    if carried.sender in {str(pk) for pk in Sender.objects.values_list("pk", flat=True)} - {str(resolver.sender.pk)}:
        source["sender_id"] = int(carried.sender)
    if source:
        actions.edit(_ids(orders.values_list("pk")), source)

    for row, text in carried.row_weights.items():
        if weight_g := grams(text, _("row %(row)s") % {"row": row}):
            actions.edit(by_row[row], {"weight_g": weight_g})
        else:
            actions.hold(by_row[row], warnings[-1])
    if by_sku := {sku: weight_g for sku, text in carried.sku_weights.items() if (weight_g := grams(text, sku))}:
        weights.weigh_products(by_sku, orders)
    if carried.weight and (weight_g := grams(carried.weight, _("the orders without one"))):
        weights.weigh_the_rest(weight_g, orders)

    if methods := carried.methods.get(str(provider.pk)):
        services.remember(provider, methods)
        refresh_queue(orders)
    if service := carried.service.get(str(provider.pk)):
        usual = (each for each in resolved(orders) if each.origins["service"] == Origin.DEFAULT)
        actions.edit([each.order.pk for each in usual if "service" not in each.problems], {"service": service})
    return warnings


def _ids(rows: Iterable[tuple[int | None]]) -> list[int]:
    return [pk for (pk,) in rows if pk]
