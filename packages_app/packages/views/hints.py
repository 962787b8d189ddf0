"""Prices, the address check and the customs notice of the form. Separate requests, so none waits for another."""

import json

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from packages_app.packages.address_check import check_address, residential_token
from packages_app.packages.forms import PackageForm
from packages_app.packages.quotes import price_lists_for


@require_POST
def prices(request: HttpRequest) -> HttpResponse:
    form = PackageForm(request.POST)
    shipment = form.partial_shipment()
    providers = list(form.providers.values()) if shipment else []
    price_lists = price_lists_for(shipment, providers) if shipment else []
    answered = {price_list.offer.provider for price_list in price_lists}
    without_prices = [provider for provider in providers if provider not in answered and not provider.adapter.offline]
    return render(request, "packages/form/_prices.html", {"price_lists": price_lists, "without_prices": without_prices})


@require_POST
def address_advice(request: HttpRequest) -> HttpResponse:
    form = PackageForm(request.POST)
    address, provider = form.partial_address(), form.chosen_provider
    check = check_address(address, provider) if address and provider else None
    context = {"check": check, "provider": provider, "changes": check and json.dumps(check.changes)}
    if check and address:
        context["residential"] = residential_token(check.residential, address)
    return render(request, "packages/form/_advice.html", context)


@require_POST
def customs_need(request: HttpRequest) -> HttpResponse:
    return render(request, "packages/form/_customs_need.html", {"form": PackageForm(request.POST)})
