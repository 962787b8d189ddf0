"""The product pages. A SKU may hold any character, so it travels in the query string."""

from django.contrib import messages
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from packages_app.common.spreadsheets import CONTENT_TYPES, FileFormat, write_table
from packages_app.common.views import download, page_of
from packages_app.imports import MAX_BYTES, UnreadableFile, read_table
from packages_app.models import Product, Sender
from packages_app.orders.products.forms import ImportForm, ProductForm
from packages_app.orders.products.reading import read_products
from packages_app.orders.products.saving import merge_products
from packages_app.orders.products.unweighed import MAX_ORDERS_READ, unweighed_skus
from packages_app.validation import clean_text

MAX_PROBLEMS_SHOWN = 500
# The import matches these, so they are not translated.
EXPORTED = {
    "sku": "SKU",
    "name": "Name",
    "weight_g": "Weight (g)",
    "hs_code": "Tariff code",
    "origin_country": "Origin",
    "bin": "Bin",
    "barcode": "Barcode",
}


@require_GET
def product_list(request: HttpRequest) -> HttpResponse:
    text = clean_text(request.GET.get("q", ""))[:200]
    unweighed, has_more = unweighed_skus()
    shows_unweighed = request.GET.get("show") == "unweighed"
    products = Product.objects.order_by("sku")
    if text:
        products = products.filter(
            Q(sku__icontains=text) | Q(name__icontains=text) | Q(bin__icontains=text) | Q(barcode=text)
        )
    context = {
        "page": page_of(request, unweighed if shows_unweighed else products),
        "text": text,
        "shows_unweighed": shows_unweighed,
        "unweighed_count": len(unweighed),
        "orders_read": MAX_ORDERS_READ if has_more else None,
    }
    return render(request, "orders/products/list.html", context)


@require_http_methods(["GET", "POST"])
def edit_product(request: HttpRequest) -> HttpResponse:
    sku = clean_text(request.GET.get("sku", ""))
    product = Product.objects.filter(sku=sku).first()
    form = ProductForm(
        request.POST if request.method == "POST" else None,
        instance=product,
        initial={} if product else {"sku": sku, "name": clean_text(request.GET.get("name", ""))[:200]},
    )
    if form.is_valid():
        messages.success(request, _("%(sku)s is saved.") % {"sku": form.save().sku})
        return redirect(_list_url(request))
    return render(request, "orders/products/edit.html", {"form": form, "product": product, "back": _list_url(request)})


@require_POST
def delete_product(request: HttpRequest) -> HttpResponse:
    sku = clean_text(request.GET.get("sku", ""))
    if Product.objects.filter(sku=sku).delete()[0]:
        messages.success(request, _("%(sku)s is deleted.") % {"sku": sku})
    return redirect(_list_url(request))


@require_http_methods(["GET", "POST"])
def import_products(request: HttpRequest) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    context: dict[str, object] = {"form": form}
    if form.is_valid():
        sender = Sender.objects.first()
        try:
            content = form.cleaned_data["file"].read(MAX_BYTES + 1)
            table = read_table(content, country=sender.address.country if sender else "")
            read = read_products(table, form.cleaned_data["weight_unit"])
        except UnreadableFile as error:
            form.add_error("file", str(error))
        else:
            context |= {
                "saved": merge_products(read.products.values()),
                "headers": list(read.headers.values()),
                "problems": read.problems[:MAX_PROBLEMS_SHOWN],
                "problems_left_out": max(0, len(read.problems) - MAX_PROBLEMS_SHOWN),
            }
    return render(request, "orders/products/import.html", context)


@require_GET
def export_products(request: HttpRequest, kind: FileFormat) -> HttpResponse:
    rows = ([str(cell or "") for cell in row] for row in Product.objects.order_by("sku").values_list(*EXPORTED))
    return download(write_table([list(EXPORTED.values()), *rows], kind), f"products.{kind}", CONTENT_TYPES[kind])


def _list_url(request: HttpRequest) -> str:
    """The list as it was when the reader left it."""
    query = urlencode({name: request.GET[name] for name in ("q", "show", "page") if request.GET.get(name)})
    return reverse("orders:products") + (f"?{query}" if query else "")
