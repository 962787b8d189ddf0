"""Parts of the form: address suggestions, a pasted address, and the status of the last registered package."""

import json

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from packages_app.common.snapshot import snapshot
from packages_app.common.views import load_package
from packages_app.models import BoxPreset
from packages_app.packages.autofill import address_book
from packages_app.packages.autofill.address_parser import parse_address
from packages_app.packages.forms.initial import parcel_initial
from packages_app.validation import clean_address, country_code


@require_safe
@never_cache
def suggestions(request: HttpRequest) -> HttpResponse:
    presets, units = BoxPreset.objects.all(), [request.GET.get(name, "") for name in ("weight_unit", "size_unit")]
    found = [
        (package, json.dumps(package.recipient_fields), parcel_initial(package, presets, *units))
        for package in address_book.suggest(request.GET.get("name", "")[:200])
    ]
    rows = [(package, address, parcel["weight"], json.dumps(parcel)) for package, address, parcel in found]
    return render(request, "packages/form/_suggestions.html", {"rows": rows})


@require_POST
def forget(request: HttpRequest, pk: int) -> HttpResponse:
    address_book.forget(load_package(pk))
    return HttpResponse(status=204)


@require_POST
def read_address(request: HttpRequest) -> HttpResponse:
    parsed = parse_address(
        request.POST.get("whole_address", ""), country_code(request.POST.get("country", "")[:2]) or ""
    )
    address, problems = clean_address(parsed.fields | {"country": parsed.country})
    return JsonResponse({"address": address.to_json(), "problems": problems, "unplaced": parsed.unplaced})


@require_safe
@never_cache
@snapshot()
def last_package(request: HttpRequest, pk: int) -> HttpResponse:
    return render(request, "packages/form/_last_package.html", {"last_package": load_package(pk)})


@require_safe
@never_cache
@snapshot()
def boxes(request: HttpRequest, pk: int) -> HttpResponse:
    return render(request, "packages/_boxes.html", {"package": load_package(pk)})
