"""What the form learns while it is being filled in. Each is its own request, so none waits for another."""

import json

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from packages_app.packages.address_check import check_address
from packages_app.packages.forms import PackageForm
from packages_app.packages.quotes import menus_for


@require_POST
def prices(request: HttpRequest) -> HttpResponse:
    form = PackageForm(request.POST)
    shipment = form.shipment_so_far()
    providers = list(form.providers.values()) if shipment else []
    menus = menus_for(shipment, providers) if shipment else []
    answered = {menu.offer.provider for menu in menus}
    silent = [provider for provider in providers if provider not in answered and not provider.adapter.offline]
    return render(request, "packages/form/_prices.html", {"menus": menus, "silent": silent})


@require_POST
def address_advice(request: HttpRequest) -> HttpResponse:
    form = PackageForm(request.POST)
    address, provider = form.place_so_far(), form.chosen_provider
    advice = check_address(address, provider) if address and provider else None
    context = {"advice": advice, "provider": provider, "changes": advice and json.dumps(advice.changes)}
    return render(request, "packages/form/_advice.html", context)


@require_POST
def customs_need(request: HttpRequest) -> HttpResponse:
    return render(request, "packages/form/_customs_need.html", {"form": PackageForm(request.POST)})
