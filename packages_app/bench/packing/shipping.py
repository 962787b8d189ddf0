"""Takes a scan one step further: find the order, check its items, weigh it, buy its label and print it."""

from dataclasses import dataclass, field, replace

from django.contrib.sessions.backends.base import SessionBase
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from labels.models import Label, Status
from labels.purchase import waiting
from packages_app.batches.single import buy_order
from packages_app.bench import printouts
from packages_app.bench.commands import Command, command_in
from packages_app.bench.options import PrintOptions
from packages_app.bench.packing import finding, prices
from packages_app.bench.packing.contents import SESSION_KEY, Packing
from packages_app.bench.packing.prices import PriceQuestion
from packages_app.bench.scan_to_print import ScanResult, confirm_own_prints, print_scanned
from packages_app.models import Order, OrderStatus, Package, Printout
from packages_app.models.order import reference_key
from packages_app.orders import actions as order_actions
from packages_app.orders.explaining import explain
from packages_app.packages import scanning
from packages_app.packages.status import explain_status
from packages_app.validation import parse_weight


@dataclass(frozen=True, slots=True)
class Step:
    result: ScanResult
    packing: Packing | None = None
    problems: dict[str, str] = field(default_factory=dict)
    wants_items: bool = False
    wants_weight: bool = False
    tickets: list[Package] = field(default_factory=list)  # Printed by this scan, or to be printed by a tap.
    price_question: PriceQuestion | None = None


@dataclass(frozen=True, slots=True)
class Packer:
    """One browser at its bench. Its session holds the order that is half packed, so a reload loses nothing."""

    session: SessionBase
    options: PrintOptions
    needs_tap: bool = False

    def waiting_step(self) -> Step | None:
        """What the order on the bench waits for. A price that is no longer on the screen cannot be approved."""
        self.session.pop(prices.SESSION_KEY, None)
        packing = Packing.resume(self.session)
        return self._prompt(packing) if packing else None

    def scan(self, code: str) -> Step:
        text, packing = scanning.bare_code(code), Packing.resume(self.session)
        asked = self.session.pop(prices.SESSION_KEY, None)
        if asked and command_in(text) == Command.BUY:
            return self.approve_price(*asked)
        if asked and command_in(text) == Command.CANCEL:
            return Step(ScanResult("wait", _("Put aside"), _("It waits under Needs attention. Scan the next order.")))
        step = self._scan_while_packing(packing, text) if packing else self._first_scan(text)
        if step.packing and (step.wants_items or step.wants_weight):
            step.packing.keep(self.session)
        else:
            self.session.pop(SESSION_KEY, None)
        return step

    def approve_price(self, order_id: int | None, version: str) -> Step:
        """If the price is no longer the one that was shown, the packer is asked again."""
        self.session.pop(prices.SESSION_KEY, None)
        if not (order := Order.objects.filter(pk=order_id or 0, erased_at=None).first()):
            return Step(ScanResult("wait", _("Scan an order first")))
        if (question := PriceQuestion.about(scanning.boxes_of(order))) and question.version == version:
            question.approve(self.options.actor)
        return replace(self._print(order), packing=Packing.of(order))

    def scale_reading(self, order_id: int | None, weight: str) -> Step:
        """A reading that was taken for another order is not used."""
        step = self.waiting_step()
        if step and step.packing and step.wants_weight and step.packing.order.pk == order_id:
            return self.scan(weight)
        return step or Step(ScanResult("wait", _("Scan an order first")))

    def _first_scan(self, text: str) -> Step:
        if command_in(text) == Command.CONFIRM and (confirmed := confirm_own_prints(self.options.actor)):
            return Step(confirmed)
        if command_in(text):
            return Step(ScanResult("wait", _("Scan an order first"), _("That command does nothing here.")))
        found = finding.find(text)
        if found.is_ambiguous:
            advice = _("“%(code)s” could mean more than one thing. Scan the barcode on the packing slip.")
            return Step(ScanResult("bad", _("Which order?"), advice % {"code": text}))
        if found.order:
            return self._advance(Packing.of(found.order))
        return Step(print_scanned(text, found.packages, self.options, needs_tap=self.needs_tap))

    def _scan_while_packing(self, packing: Packing, text: str) -> Step:
        """Only an order's barcode changes orders now, since a wrong item's code may look like an order's number."""
        command, order, prompt = command_in(text), packing.order, self._prompt(packing)
        if command == Command.CANCEL:
            return Step(ScanResult("wait", _("Put aside"), _("Nothing was bought or printed. Scan the next order.")))
        if (other := scanning.order_with_code(text)) and other != order:
            return self._advance(Packing.of(other))
        if prompt is None:  # Since the last scan it was held, or bought at another bench.
            return self._refusal(packing) or _changed(packing)
        if command == Command.CONFIRM and self.options.bench.checks_items:
            for line in packing.unscannable:
                line.packed = line.item.quantity
            return self._advance(packing)
        if lines := packing.lines_for(text):
            if wanted := next((line for line in lines if not line.is_done), None):
                wanted.packed += 1
                return self._advance(packing)
            advice = _("This order needs no more of “%(code)s”. Take it out.") % {"code": text}
            return replace(prompt, result=ScanResult("bad", _("One too many"), advice))
        if other or command or reference_key(text) == reference_key(order.reference):
            return prompt
        if prompt.wants_weight:
            return self._weigh(packing, text, prompt)
        advice = _("No item of this order has the code “%(code)s”. Take it out.") % {"code": text}
        return replace(prompt, result=ScanResult("bad", _("Wrong item"), advice))

    def _weigh(self, packing: Packing, text: str, prompt: Step) -> Step:
        """The unit is required, so that no scanned number passes for a weight."""
        try:
            grams = parse_weight(text)
        except ValueError as error:
            return replace(prompt, result=ScanResult("bad", _("That is not a weight"), str(error)))
        order = packing.order
        with transaction.atomic():
            is_saved = order_actions.edit([order.pk], {"weight_g": grams}, version=order.version)
            weighed = replace(Packing.of(Order.objects.get(pk=order.pk)), lines=packing.lines)
        return self._buy(weighed) if is_saved else _changed(weighed)

    def _advance(self, packing: Packing) -> Step:
        return self._prompt(packing) or self._refusal(packing) or self._buy(packing)

    def _prompt(self, packing: Packing) -> Step | None:
        """None if the order waits for nothing from the packer, or cannot ship."""
        order, bench = packing.order, self.options.bench
        if not (bench.checks_items or bench.asks_weight) or self._refusal(packing):
            return None
        if bench.checks_items and (left := packing.units_left) and not _was_packed(order):
            title = ngettext("Scan %(count)s more item", "Scan %(count)s more items", left) % {"count": left}
            return Step(ScanResult("next", title), packing, wants_items=True)
        if self._will_weigh(packing):
            advice = _("Put the packed box on the scale, or type its weight with the unit and press Enter.")
            return Step(ScanResult("next", _("Weigh the box"), advice), packing, wants_weight=True)
        return None

    def _will_weigh(self, packing: Packing) -> bool:
        """An order in several boxes already has a weight for each."""
        is_open = packing.order.status == OrderStatus.OPEN
        return self.options.bench.asks_weight and is_open and len(packing.checked.shipments) == 1

    def _refusal(self, packing: Packing, *, is_weighed: bool = False) -> Step | None:
        order, problems = packing.order, packing.checked.problems
        if order.has_packages:
            boxes = scanning.boxes_of(order)
            stopped = [box for box in boxes if box.warning]
            return Step(print_scanned(order.code, stopped, self.options), packing) if stopped else None
        if why := explain(order):
            title = _("Cannot ship") if order.status == OrderStatus.OPEN else order.get_status_display()
            return Step(ScanResult("bad", title, f"{why} {_('Nothing was bought.')}"), packing)
        if self._will_weigh(packing) and not is_weighed and "weight_g" in problems:
            # A declaration that is drafted from the items takes its weights from the box.
            problems = {path: text for path, text in problems.items() if not path.startswith(("weight_g", "customs"))}
        if problems:
            return Step(ScanResult("bad", _("Cannot ship"), _("Nothing was bought.")), packing, problems=problems)
        return None

    def _buy(self, packing: Packing) -> Step:
        if not packing.order.has_packages:
            buy_order(packing.order, self.options.actor)
            order = Order.objects.get(pk=packing.order.pk)
            if not order.has_packages:
                current = Packing.of(order)
                return self._refusal(current, is_weighed=True) or _changed(current)
        return replace(self._print(packing.order), packing=packing)

    def _print(self, order: Order) -> Step:
        waiting.start_and_wait(Label.objects.filter(package__order=order))
        if not (boxes := scanning.boxes_of(order)):
            return Step(ScanResult("wait", _("No label yet"), _("A batch is buying it. Scan it again in a moment.")))
        result = print_scanned(order.code, boxes, self.options, needs_tap=self.needs_tap)
        if question := PriceQuestion.about(result.boxes):
            self.session[prices.SESSION_KEY] = [order.pk, question.version]
            reasons = [explain_status(box).text for box in result.boxes if box.label in question.labels]
            text = " ".join([*reasons, _("It is not bought yet. Check the weight and the address.")])
            result = replace(result, sound="wait", title=_("Approve this price?"), text=text)
            return Step(result, price_question=question)
        is_delayed = all(box.status == Status.PENDING for box in result.boxes)
        return self._print_tickets(result) if is_delayed else Step(result)

    def _print_tickets(self, result: ScanResult) -> Step:
        ids = [box.pk for box in result.boxes if not box.warning]
        if self.needs_tap:
            with transaction.atomic():
                tickets = printouts.printable(Printout.Kind.TICKET, ids, self.options, only_new=True)
        else:
            tickets = printouts.print_papers(Printout.Kind.TICKET, ids, self.options, only_new=True)
        if not tickets:
            return Step(result)
        title = _("Tap to print a box ticket") if self.needs_tap else _("Printing a box ticket")
        advice = _("The label is delayed. Put the ticket on the box, and scan it later for the label.")
        return Step(replace(result, title=title, text=advice), tickets=tickets)


def _was_packed(order: Order) -> bool:
    """A box that has had a label or a ticket printed is closed already."""
    papers = Printout.objects.filter(package__in=scanning.boxes_of(order)) if order.has_packages else None
    return (
        papers is not None
        and papers.not_dropped().filter(kind__in=[Printout.Kind.LABEL, Printout.Kind.TICKET]).exists()
    )


def _changed(packing: Packing) -> Step:
    advice = _("Check the box against the order as it is now, and scan the order again.")
    return Step(ScanResult("bad", _("This order has just changed"), advice), packing)
