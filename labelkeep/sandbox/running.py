"""Starting and stopping the practice carrier."""

import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Self, get_args

from labelkeep.sandbox import panel
from labelkeep.sandbox.carrier import Carrier, LabelFormat
from labelkeep.sandbox.faults import Fault, Switches
from labelkeep.sandbox.ledger import Ledger
from labelkeep.sandbox.messages import Reply, Request
from labelkeep.sandbox.server import Server


class Sandbox:
    """A carrier on a real socket. Its ledger, switches and port outlast `stop()`.

    Without `idempotent` a repeated key is sold again; without `lookup` every look-up gets 404, sold or not.
    """

    def __init__(
        self,
        port: int = 0,
        *,
        host: str = "127.0.0.1",
        api_key: str = "sandbox-key",
        idempotent: bool = True,
        lookup: bool = True,
        delivers: LabelFormat = "pdf",
        ledger_path: Path | str | None = None,
        back_url: str = "",
    ) -> None:
        if delivers not in get_args(LabelFormat):
            raise ValueError(f"delivers must be one of {get_args(LabelFormat)}, not {delivers!r}")
        self.host = host
        self.port = port
        self.back_url = back_url
        self.switches = Switches()
        self.ledger = Ledger(ledger_path)
        self._carrier = Carrier(
            api_key=api_key,
            idempotent=idempotent,
            lookup=lookup,
            delivers=delivers,
            ledger=self.ledger,
            switches=self.switches,
        )
        self._server: Server | None = None

    @property
    def api_key(self) -> str:
        return self._carrier.api_key

    @property
    def url(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"http://{host}:{self.port}"

    @property
    def keys_in_progress(self) -> list[str]:
        """Of the purchases that have arrived and are not answered yet."""
        return self._carrier.keys_in_progress.copy()

    def script(self, *faults: Fault) -> None:
        """Queue one fault for each of the next purchases. They wait while it is down."""
        self._carrier.scripted.extend(faults)

    def start(self) -> Self:
        if self._server is None:
            self._server = Server(self.host, self.port, self._answer)
            self.port = self._server.server_address[1]
            self._server.start()
        return self

    def stop(self) -> None:
        if self._server is not None:
            self._server.stop()
            self._server = None

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def _answer(self, request: Request, stopping: threading.Event) -> Reply:
        if request.path in panel.PATHS:
            return panel.Panel(self.switches, self.back_url, self.ledger).answer(request)
        return self._carrier.answer(request, stopping)


def serve_forever(port: int, *, host: str = "127.0.0.1") -> None:
    """Run until Ctrl-C. Raises OSError if the port is taken."""
    with Sandbox(port, host=host) as sandbox, suppress(KeyboardInterrupt):
        print(f"The practice carrier and its switches are at {sandbox.url}")
        print(f"Add it as an http provider with the API key {sandbox.api_key}. Ctrl-C stops it.", flush=True)
        while True:
            time.sleep(3600)
