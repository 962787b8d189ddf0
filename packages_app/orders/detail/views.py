from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache

from packages_app.models import Order
from packages_app.orders.explaining import explain


@never_cache
def detail(request: HttpRequest, pk: int) -> HttpResponse:
    """A request from htmx gets the panel's content alone."""
    order = get_object_or_404(Order, pk=pk)
    template = "orders/detail/_order.html" if "HX-Request" in request.headers else "orders/detail/page.html"
    return render(request, template, {"order": order, "explanation": explain(order)})
