"""What the report calls a shop, a sender or a person."""

from django.utils.translation import gettext as _

from packages_app.models import PostageTotal, Sender
from packages_app.orders.queue.choices import source_names


def names_for(by: str) -> dict[str, str]:
    """By the stored name. One that is not here is shown as it is."""
    match by:
        case PostageTotal.By.SHOP:
            return source_names() | {"": _("Registered without an order")}
        case PostageTotal.By.SENDER:
            return {str(pk): title for pk, title in Sender.objects.values_list("pk", "title")}
        case PostageTotal.By.PERSON:
            return {"": _("Not recorded")}
    return {}
