"""A day that passes through every page for operators, and each kind for admins. Each stop yields its name."""

from datetime import timedelta

from django.contrib.auth import get_user_model
from django.utils import timezone
from playwright.sync_api import expect

from labelkeep.sandbox import Fault
from labels.models import Label, Printer, PrintJob, Provider, Tracking
from packages_app.models import Bench, Order, Package
from packages_app.orders import actions
from packages_app.packages.registration import register
from packages_app.packages.shipment_input import ShipmentInput
from packages_app.privacy.erasing import erase
from tests.packages_app.batches.pages import buy, line, paste
from tests.packages_app.orders.samples import order_for
from tests.packages_app.postage import MUGS, TORONTO
from tests.packages_app.samples import RECIPIENT, details, shipment_input, typed
from tests.support.keyboard import press, type_text
from tests.support.panels import wait_for_panels
from tests.support.print_dialog import answer

LONG = "WEBSHOP20270104" * 3  # A reference with no place to break.


class Tour:
    def __init__(self, page, url, client):
        self.page, self.url, self.client = page, url, client

    def at(self, path):
        assert self.page.goto(self.url + path).ok, path
        return path

    def showing(self, path, words):
        self.at(path)
        expect(self.page.locator("main")).to_contain_text(words)
        return f"{path}: {words}"

    def scan(self, code, verdict):
        self.page.fill("#code", code)
        press(self.page, "Enter")
        expect(self.page.locator("#scan-result h2")).to_contain_text(verdict)
        return f"scan: {verdict}"

    def sign_in(self):
        session = {"name": "sessionid", "value": self.client.cookies["sessionid"].value, "url": self.url}
        self.page.context.add_cookies([session])

    def empty(self):
        yield self.at("/sign-in/")
        expect(self.page.get_by_label("Username")).to_be_visible()
        self.sign_in()
        lists = ("/", "/packages/", "/packages/unused/", "/batches/", "/batches/new/", "/handovers/")
        yield from map(self.at, (*lists, "/scan/", "/bench/", "/printers/", "/password/"))

    def entry(self, post):
        register(shipment_input("OLD"), provider=post)
        page = self.page
        self.at("/register/")
        type_text(page, "ada")
        expect(page.get_by_role("option", name="Ada Quill")).to_be_visible()
        yield "suggestions"
        for name in RECIPIENT.keys() - {"country"}:
            page.fill(f"#id_{name}", RECIPIENT[name])
        page.fill("#id_weight", "1 kg")
        wait_for_panels(page)
        expect(page.locator(".rate").first).to_be_visible()
        expect(page.locator(".rate .numeric").first).to_be_in_viewport(ratio=1)
        yield "prices"
        page.evaluate("for (const id of ['prices', 'advice']) document.getElementById(id).classList.add('stale')")
        yield "outdated prices"
        page.evaluate("for (const panel of document.querySelectorAll('.stale')) panel.classList.remove('stale')")
        page.select_option("#id_country", "CA")
        wait_for_panels(page)
        page.click("#add-box")
        page.click("#and-next")
        expect(page.locator(".errorlist").first).to_be_visible()
        page.click("#paste")
        page.evaluate("document.querySelectorAll('details').forEach((part) => { part.open = true; })")
        yield "the whole form, with mistakes"

    def packages(self, post, sandbox, provider):
        customs = {"contents": "merchandise", "currency": "USD", "signer": "Olga", "lines": [MUGS]}
        abroad = register(ShipmentInput.from_json(details(f"A{LONG}", **TORONTO) | {"customs": customs}), provider=post)
        yield self.at(abroad.get_absolute_url())
        yield self.at(f"/packages/{abroad.pk}/cancel/")
        self.client.post(f"/packages/{abroad.pk}/cancel/")
        yield self.at(abroad.get_absolute_url())
        yield self.at(
            register(ShipmentInput.from_json(details("OLD") | {"is_return": True}), provider=post).get_absolute_url()
        )
        boxes = details("TWO") | {"more_boxes": [{"weight_g": 900}]}
        yield self.at(register(ShipmentInput.from_json(boxes), provider=post).get_absolute_url())
        sandbox.script(Fault.REFUSED, Fault.LOSE_REPLY)
        yield self.at(register(shipment_input("REFUSED"), provider=provider).get_absolute_url())
        yield self.at(f"/packages/{register(shipment_input(LONG), provider=provider).pk}/decide/")
        sandbox.switches.down = True
        yield self.at(register(shipment_input("WAITS"), provider=provider).get_absolute_url())
        earlier = timezone.now() - timedelta(days=5)
        Label.objects.filter(package__reference="TWO").update(test=False, bought_at=earlier)
        Tracking.objects.update(created_at=earlier)
        yield self.at("/packages/unused/")
        Tracking.objects.update(stage="problem", moved_at=earlier)
        yield from map(self.at, ("/reports/", "/reports/deliveries/"))
        yield self.at(f"/packages/{Package.objects.filter(reference='TWO').first().pk}/replacement/")
        Tracking.objects.update(stage="unknown", moved_at=None)
        yield self.at(self.client.post("/register/", typed(and_next="", provider=post.pk)).url)

    def orders(self, post):
        page = self.page
        lines = (
            f"Q-{n},Bo Marsh,7 Pier Rd,Portland,ME,04101,{sku},Ground"
            for n, sku in ((1, "HAT"), (1, "PEN"), (2, "HAT"))
        )
        preview = paste(self.client, *lines, header="Order,Name,Address,City,State,Zip,SKU,Shipping method")
        actions.edit(
            Order.objects.filter(reference__startswith="Q-").values_list("pk", flat=True), {"provider_id": post.pk}
        )
        yield self.at("/orders/weights/")
        page.get_by_label("Weight of one package").fill("1 kg")
        press(page, "Enter")
        expect(page.get_by_role("option", name="USPS Priority", exact=True)).to_be_attached()
        expect(page.get_by_label("Ground")).to_have_value("")  # The services that arrive choose nothing.
        yield "services"
        self.at("/orders/")
        page.get_by_label("Select Q-1").check()
        page.get_by_role("link", name="Q-1", exact=True).click()
        first, second = (page.locator("#order li", has_text=sku) for sku in ("HAT", "PEN"))
        assert first.bounding_box()["y"] < second.bounding_box()["y"]
        yield "an order's panel"
        yield from map(self.at, (Order.objects.get(reference="Q-1").get_absolute_url(), f"{preview}discard/"))
        yield from map(self.at, ("/orders/products/?show=unweighed", "/orders/rules/"))
        yield from map(self.at, ("/orders/products/edit/", "/orders/products/import/"))

    def batch(self):
        preview = paste(self.client, line(11), line(12, postcode="9"), line(13))
        yield from map(self.at, (preview, f"{preview}columns/", f"{preview}rows/"))
        batch = buy(self.client, preview).context["batch"].get_absolute_url()
        yield from map(self.at, (batch, f"{batch}cancel/", "/batches/"))
        yield self.at(self.client.post(f"{batch}print/", {"which": "new"}).url.partition("#")[0])
        answer(self.client)

    def exceptions(self, post, house):
        Provider.objects.filter(pk=post.pk).update(max_price=1)
        costly = register(shipment_input("COSTLY"), provider=Provider.objects.get(pk=post.pk))
        Provider.objects.filter(pk=post.pk).update(max_price=None)
        yield self.showing(costly.get_absolute_url(), "Approve this price?")
        yield self.showing(f"{costly.get_absolute_url()}fix/", "Fix COSTLY")
        self.client.post(f"{costly.get_absolute_url()}cancel/")
        yield self.showing(costly.get_absolute_url(), "Cancelled")
        erase([costly.pk])
        yield self.showing(costly.get_absolute_url(), "erased")
        lacking = register(shipment_input("NO-FILE"), provider=post)
        Tracking.objects.filter(label=lacking.label).delete()
        Label.objects.filter(package=lacking).update(
            status="needs_attention", step="bought", reason_code="file_missing"
        )
        Package.objects.filter(pk=lacking.pk).update(status="needs_attention")
        yield self.showing(lacking.get_absolute_url(), "file is missing")
        unwanted = register(shipment_input("UNWANTED"), provider=house)
        self.at("/packages/")
        self.page.check(f"#tick-{unwanted.pk}")
        yield "packages, with one selected"
        self.page.click("#void-selected")
        expect(self.page.get_by_role("heading", name="Void these labels?")).to_be_visible()
        yield "voiding a selection"

    def picking(self):
        bench = Bench.objects.create(name="Packing", checks_items=True, asks_weight=True)
        self.page.context.add_cookies([{"name": "bench", "value": str(bench.pk), "url": self.url}])
        order = order_for("PICK-1", items=[{"sku": "MUG", "description": "Blue mug", "quantity": 1}], note="Wrap it")
        self.at("/orders/")
        self.page.get_by_label("Select PICK-1").check()
        self.page.get_by_role("button", name="Pick list").click()
        expect(self.page.get_by_text("Print the pick list")).to_be_visible()
        yield "a pick list"
        self.at("/scan/")
        yield self.scan(order.code, "Scan 1 more item")
        yield self.scan("HAT", "Wrong item")
        yield self.scan("MUG", "Weigh the box")
        self.page.get_by_role("button", name="Put this order aside").click()
        expect(self.page.locator("#scan-result h2")).to_contain_text("Put aside")

    def printing(self):
        yield self.at("/prints/all/")
        printer = Printer.objects.create(name="Zebra", address="127.0.0.1")
        bench = Bench.objects.create(name="Bench 1", printer=printer)
        self.page.context.add_cookies([{"name": "bench", "value": str(bench.pk), "url": self.url}])
        yield self.at("/bench/")
        self.at("/scan/")
        yield self.scan("TWO", "Printing 2 labels")
        yield self.scan("WAITS", "No label yet")
        yield self.scan("TWO", "Already on its way")
        PrintJob.objects.update(state=PrintJob.State.UNSURE, due_at=None, last_error="The connection broke.")
        self.client.post(f"/printers/{printer.pk}/test/")
        yield self.at("/printers/")

    def truck(self):
        truck = self.client.post("/handovers/", {"name": "Noon truck"}).url
        self.at(truck)
        yield self.scan("SO-11", "Loaded")
        yield self.at(f"{truck}close/")
        self.client.post(f"{truck}close/")
        shipped = Label.objects.get(package__reference="SO-11").package.get_absolute_url()
        yield from map(self.at, (truck, shipped, "/handovers/", "/packages/", "/"))

    def settings(self, provider):
        self.client.force_login(get_user_model().objects.get(username="maria"))
        self.sign_in()
        label = f"/admin/labels/label/{Label.objects.get(reference=LONG).pk}/change/"
        yield from map(self.at, ("/status/", "/status/doubts/", "/admin/", "/admin/labels/label/", label))
        yield self.at(f"/admin/labels/provider/{provider.pk}/change/")

    def stops(self, leg, house, post, sandbox, provider):
        parts = {
            "entering": (self.empty(), self.orders(post), self.entry(post)),
            "shipping": (
                self.batch(),
                self.packages(post, sandbox, provider),
                self.printing(),
                self.truck(),
                self.settings(provider),
            ),
            "exceptions": (self.exceptions(post, house), self.picking()),
        }
        get_user_model().objects.create_superuser("maria", password="dock door seven")
        if leg != "entering":
            self.sign_in()
        for part in parts[leg]:
            yield from part
