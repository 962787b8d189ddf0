"""The page of switches, with the ledger beside them."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from dataclasses import dataclass
from html import escape
from pathlib import Path
from string import Template
from typing import ClassVar
from urllib.parse import parse_qsl

from labelkeep.sandbox.faults import Switches
from labelkeep.sandbox.ledger import Ledger, Sale
from labelkeep.sandbox.messages import Reply, Request

FILES = Path(__file__).parent / "page"
ASSETS = {"/panel.css": "text/css", "/panel.js": "text/javascript"}
PATHS = {"/", "/switches", *ASSETS}
SALES_SHOWN = 50
LOOPBACK_HOST = re.compile(r"(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?")
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'; form-action 'self'",
    "Cache-Control": "no-store",
}
SWITCHES = {
    "down": ("Down", "Every call gets 503. Labels wait, then recover by themselves."),
    "slow": ("Slow", "Every call takes {slow_s:g} seconds."),
    "flaky": ("Flaky", "Half of the calls fail or are cut off."),
    "throttling": ("Throttling", "Every call gets 429: try again in {retry_after_s:g} seconds."),
    "lose_reply": ("Lose the reply", "Sells the label, then hangs up. Is it bought twice?"),
    "refuse": ("Refuse", "Turns down every new package as undeliverable."),
}


@dataclass(frozen=True)
class SwitchPanel(ABC):
    title: ClassVar[str]
    introduction: ClassVar[str]
    ledger_title: ClassVar[str]
    switch_texts: ClassVar[dict[str, tuple[str, str]]]

    switches: Switches
    back_url: str

    @abstractmethod
    def ledger_markup(self) -> str: ...

    def answer(self, request: Request) -> Reply:
        # Any other name could be a web site's own, pointed at this machine to pass as the same origin.
        if not LOOPBACK_HOST.fullmatch(request.headers.get("Host", "")):
            return Reply.error(403, "Open this page at localhost or 127.0.0.1.")
        match request.method, request.path:
            case "GET", "/":
                return Reply.html(self._page(), HEADERS)
            case "GET", path if path in ASSETS:
                return Reply(200, (FILES / path[1:]).read_bytes(), ASSETS[path])
            case "POST", _ if request.headers.get("Origin") != request.origin:
                return Reply.error(403, "Switches change only from the practice carrier's own page.")
            case "POST", path:
                return self.submit(path, dict(parse_qsl(request.body.decode("latin-1"))))
        return Reply.error(405, "This page does not take that method.")

    def submit(self, path: str, changes: dict[str, str]) -> Reply:
        if path != "/switches":
            return Reply.error(405, "This page does not take that method.")
        if not (changes.keys() <= self.switch_texts.keys() and set(changes.values()) <= {"on", "off"}):
            return Reply.error(400, f"Set any of {', '.join(self.switch_texts)} to on or off.")
        for name, position in changes.items():
            setattr(self.switches, name, position == "on")
        return Reply(303, headers={"Location": "/"})

    def _page(self) -> str:
        faults = [title for name, (title, _) in self.switch_texts.items() if getattr(self.switches, name)]
        return fill(
            "panel.html",
            back=f'<a href="{escape(self.back_url)}">← Back to Labelkeep</a>' if self.back_url else "",
            health="sick" if faults else "healthy",
            status=" · ".join(faults) or "Working normally",
            switches="".join(self._switch(name) for name in self.switch_texts),
            title=self.title,
            introduction=self.introduction,
            ledger_title=self.ledger_title,
            ledger=self.ledger_markup(),
        )

    def _switch(self, name: str) -> str:
        title, effect = self.switch_texts[name]
        is_on = getattr(self.switches, name)
        effect = effect.format(slow_s=self.switches.slow_s, retry_after_s=self.switches.retry_after_s)
        return (
            f'<button role="switch" id="{name}" name="{name}" value="{"off" if is_on else "on"}"'
            f' aria-checked="{str(is_on).lower()}" aria-labelledby="{name}-title" aria-describedby="{name}-effect">'
            f'<b id="{name}-title">{title}</b><small id="{name}-effect">{effect}</small></button>'
        )


@dataclass(frozen=True)
class Panel(SwitchPanel):
    title = "Practice carrier"
    introduction = "A carrier to practice on. Break it, register a package, then fix it and watch the label arrive."
    ledger_title = "The carrier’s ledger"
    switch_texts = SWITCHES

    ledger: Ledger

    def ledger_markup(self) -> str:
        sales = self.ledger.sales
        sold_by_key = Counter(sale.key for sale in sales)
        rows = "".join(_row(sale, twice=sold_by_key[sale.key] > 1) for sale in reversed(sales[-SALES_SHOWN:]))
        return fill(
            "ledger.html",
            sold=f"{len(sales):,}",
            twice=f"{len(sales) - len(sold_by_key):,}",
            voided=f"{sum(sale.voided for sale in sales):,}",
            caption=f"The latest {SALES_SHOWN} sales" if len(sales) > SALES_SHOWN else "Sales, newest first",
            rows=rows or '<tr><td colspan="6" class="empty">Nothing sold yet. Register a package.</td></tr>',
        )


def _row(sale: Sale, *, twice: bool) -> str:
    recipient = sale.shipment["recipient"]
    cells = (
        f"{sale.at.astimezone():%H:%M:%S}",
        sale.reference,
        str(recipient.get("name") or recipient.get("company") or ""),
        sale.tracking_number,
        "" if sale.price is None else f"{sale.price} USD",
        "Voided" if sale.voided else "Sold twice" if twice else "Sold",
    )
    return f"<tr>{''.join(f'<td>{escape(cell)}</td>' for cell in cells)}</tr>"


def fill(template: str, **markup: str) -> str:
    return Template((FILES / template).read_text(encoding="utf-8")).substitute(markup)
