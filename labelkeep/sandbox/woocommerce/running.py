"""Serving the practice shop, with the carrier's switches and faults."""

import threading
from collections.abc import Callable
from typing import Self

from labelkeep.sandbox.faults import Fault, Switches
from labelkeep.sandbox.messages import DropConnection, Reply, Request
from labelkeep.sandbox.server import Server
from labelkeep.sandbox.woocommerce import api
from labelkeep.sandbox.woocommerce.signing_in import ApiKey
from labelkeep.sandbox.woocommerce.store import Store


class PracticeShop:
    """`with PracticeShop() as shop:` serves it. To serve it elsewhere, call `answer` for paths under `/wp-json/`."""

    def __init__(self, host: str = "127.0.0.1", port: int = 0) -> None:
        self.store = Store()
        self.api_key = ApiKey("ck_practice", "cs_practice")
        self.switches = Switches()
        self.fault_for: Callable[[Request], Fault] = self._switched_fault
        self._host, self._port = host, port

    def __enter__(self) -> Self:
        self._server = Server(self._host, self._port, self.answer)
        self._port = self._server.server_address[1]
        self._server.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._server.stop()

    @property
    def url(self) -> str:
        return f"http://{self._host}:{self._port}"

    def answer(self, request: Request, stopping: threading.Event) -> Reply:
        stopping.wait(self.switches.delay_s)
        match fault := self.fault_for(request):
            case Fault.DROP:
                raise DropConnection
            case Fault.THROTTLED:
                return Reply.error(429, "Too many requests.", {"Retry-After": f"{self.switches.retry_after_s:g}"})
            case Fault.UNAVAILABLE:
                return Reply.error(503, "Briefly unavailable for scheduled maintenance.")
            case Fault.ERROR:
                return Reply.error(500, "There has been a critical error on this website.")
        reply = self.carry_out(request)
        if fault is Fault.LOSE_REPLY:
            raise DropConnection
        return Reply.html("<p>Fatal error</p>") if fault is Fault.GARBLED else reply

    def carry_out(self, request: Request) -> Reply:
        with self.store.lock:
            try:
                self.api_key.check(request, self.store.now().timestamp())
                return api.answer(self.store, request)
            except api.ApiError as error:
                return error.reply

    def _switched_fault(self, request: Request) -> Fault:
        if self.switches.down:
            return Fault.UNAVAILABLE
        if self.switches.lose_reply and request.method != "GET":
            return Fault.LOSE_REPLY
        return self.switches.fault_for_any_call()
