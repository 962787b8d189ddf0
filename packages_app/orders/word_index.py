"""The words that find a finished order. Those in the queue are few enough to be read whole."""

from packages_app.models import Order, OrderWord
from packages_app.models.order import IN_QUEUE
from packages_app.models.search_word import words_of
from packages_app.packages.word_index import catch_up


def index_orders() -> None:
    catch_up(Order.objects.exclude(status__in=IN_QUEUE), OrderWord, _words)


def _words(order: Order) -> list[str]:
    details = order.details
    address, skus = details.recipient, (item.sku for item in details.items)
    texts = () if order.erased_at else (address.name, address.company, address.email, *skus)
    return words_of(order.reference, (*texts, *order.search_text.split()))
