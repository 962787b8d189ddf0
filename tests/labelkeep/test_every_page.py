"""Opens every page that the URL conf has, in each language, on data whose weights, sizes and prices have fractions."""

import re
import uuid
from decimal import Decimal

from django.apps import apps
from django.urls import URLResolver, get_resolver

from labelkeep.sandbox import Fault
from labels.models import Estimate, Printer, Provider
from packages_app.models import BoxPreset, FormPreferences, Order, Package, PickList, PrintRun, Shop
from packages_app.packages.actions import cancel_or_void
from packages_app.shops.connecting import save_shop
from tests.packages_app.batches.pages import ABROAD, abroad, buy, line, paste
from tests.packages_app.conftest import sender  # noqa: F401
from tests.packages_app.postage import TORONTO, carrier, post  # noqa: F401
from tests.packages_app.samples import typed

# ruff: noqa: F811
PARAMETER = re.compile(r"<[^>]+>")
# The word before a parameter names its model, as `packages` does, unless it is listed here.
MODEL_NAMES = {"prints": "printrun", "preview": "upload", "jobs": "printjob", "sent": "printout", "picks": "picklist"}
NOT_PAGES = re.compile(r"/api/v1/(?!docs)|/set-up/|/admin/r/|.*\.(pdf|png)$|.*\(\?P")
# Browsers and scripts read these attributes, and know only the decimal point.
COMMA_FOR_A_MACHINE = re.compile(
    r"""\s(?:x|y|width|height|min|max|step|data-seconds|aria-value\w+)="-?\d+,\d|type="number"[^>]*value="\d+,"""
)
BARE_NONE = re.compile(r">\s*None\s*<")  # Python's, since the English word would have been translated.
UNITS = [{"weight_unit": "lb", "size_unit": "in"}, {"weight_unit": "kg", "size_unit": "cm"}]


def routes(patterns, prefix="/"):
    for each in patterns:
        route = prefix + str(each.pattern)
        yield from routes(each.url_patterns, route) if isinstance(each, URLResolver) else [route]


def paths_of(route):
    """The route with the key of each row of its model. Of an admin's model, the first and last rows are enough."""
    if not PARAMETER.search(route):
        return [route]
    word = re.search(r"([\w-]+)/<", route)[1]
    name = MODEL_NAMES.get(word, word.replace("-", ""))
    models = [each for each in apps.get_models() if re.fullmatch(f"{each._meta.model_name}(e?s)?", name)]
    assert models, f"Add the model of {route} to MODEL_NAMES."
    keys = [pk for model in models for pk in model._default_manager.order_by("pk").values_list("pk", flat=True)]
    if route.startswith("/admin/"):
        keys = {*keys[:1], *keys[-1:]}
    return [PARAMETER.sub(str(pk), route) for pk in keys]


def work_a_day(client, house, post, sandbox, mute):
    BoxPreset.objects.create(name="Flat", length_mm=267, width_mm=140, height_mm=64)
    save_shop(Shop(name="Mugs", kind="woocommerce", url=sandbox.url, poll_s=2.5, paused=True))
    Printer.objects.create(name="Zebra", address="127.0.0.1")
    Estimate.objects.create(provider=house, service="Van", up_to_g=2500, amount=Decimal("1234.56"), currency="BRL")

    def register(reference, provider, **changes):
        parcel = {"weight": "2,5", "length": "10,5", "width": "5,5", "height": "2,5"} | UNITS[0]
        client.post("/register/", typed(reference=reference, provider=provider.pk, **parcel | changes))
        return Package.objects.get(reference=reference)

    item = {"description": "Mug", "quantity": 3, "unit_value": "1234,5", "unit_weight_g": "0,25 kg"}
    customs = {
        f"line-0-{name}": value for name, value in (item | {"origin_country": "US", "hs_code": "691200"}).items()
    }
    register("ABROAD", post, currency="USD", **TORONTO | customs)
    cancel_or_void(register("VOIDED", post), "test")
    sandbox.script(Fault.REFUSED, Fault.LOSE_REPLY)
    register("REFUSED", mute)
    register("DOUBT", mute)
    Provider.objects.filter(pk=post.pk).update(max_price=Decimal("0.75"))
    register("HELD", post)

    batch = buy(client, paste(client, line(11, weight="1.25 kg"), line(12, postcode="9"))).context["batch"]
    client.post(f"{batch.get_absolute_url()}print/", {"which": "new"})
    client.post(client.post("/handovers/", {"name": "Noon truck"}).url, {"code": "SO-11"})
    paste(client, abroad(1), header=ABROAD, currency="USD")
    assert PrintRun.objects.exists()
    PickList.objects.create(key=uuid.uuid4(), order_ids=list(Order.objects.values_list("pk", flat=True)))


def test_every_page_opens_in_every_language(admin_client, sender, house, post, sandbox, make_provider, settings):
    work_a_day(admin_client, house, post, sandbox, make_provider("mute", sandbox))
    admin_client.raise_request_exception = False
    pages = [route for route in routes(get_resolver().url_patterns) if not NOT_PAGES.match(route)]
    paths = [path for route in pages for path in paths_of(route)]
    faults, opened = [], {}

    for language, units in (("en", UNITS[0]), ("pt-br", UNITS[1]), ("pt-br", UNITS[0])):
        FormPreferences.objects.update(choices=units)
        # The admin shows no operator's units.
        for path in (path for path in paths if units is UNITS[0] or not path.startswith("/admin/")):
            reply = admin_client.get(path, headers={"Accept-Language": language})
            if reply.status_code >= 500:
                faults.append((language, path, reply.exc_info and reply.exc_info[1]))
            elif reply.status_code == 200 and "html" in reply["Content-Type"]:
                opened[language, path] = reply.text
                faults += [(language, path, found) for found in COMMA_FOR_A_MACHINE.findall(reply.text)]
                faults += [(language, path, found) for found in BARE_NONE.findall(reply.text) if language != "en"]

    assert faults == []
    assert {language for language, _path in opened} == dict(settings.LANGUAGES).keys()
    package = Package.objects.get(reference="ABROAD")
    assert "10,5 × 5,5 × 2,5 in" in opened["pt-br", package.get_absolute_url()]
    assert "10.5 × 5.5 × 2.5 in" in opened["en", package.get_absolute_url()]
    assert ("pt-br", f"/admin/packages_app/package/{package.pk}/change/") in opened
