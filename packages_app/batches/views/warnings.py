"""What a person decides for a package whose order changed after its label was bought."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from labels.purchase.actions import NotPossible
from packages_app.batches.rebuying import void_and_rebuy
from packages_app.common.idempotency import IdempotencyKey
from packages_app.common.views import actor, load_package
from packages_app.models import Package
from packages_app.orders.following import package_warnings


@require_POST
def ship_anyway(request: HttpRequest, pk: int) -> HttpResponse:
    package = load_package(pk)
    try:
        package_warnings.ship_anyway(package, actor(request), request.POST.get("seen", ""))
    except NotPossible as error:
        messages.error(request, str(error))
    return redirect(package)


@require_POST
def rebuy(request: HttpRequest, pk: int) -> HttpResponse:
    package = get_object_or_404(Package, pk=pk, order__isnull=False)
    key = IdempotencyKey.of([request.path, dict(request.POST.lists())], None)
    try:
        batch = void_and_rebuy(package, actor(request), request.POST.get("seen", ""), key)
    except NotPossible as error:
        messages.error(request, str(error))
        return redirect(package)
    return redirect(batch.packages.order_by("pk").first() or batch)  # The batch says why an order was not bought.
