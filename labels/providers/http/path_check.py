"""Find out, without buying, whether a label system has the paths that a provider's settings name.

A 404 is the right answer to an unused key, and also what a wrong path gets. So a path counts as found only if the
system answers it differently from made-up paths beside it.
"""

import re
import uuid
from collections.abc import Callable
from dataclasses import dataclass

from labels.providers.http.protocol import SAMPLE_REQUEST, HttpProtocol, shipment_json
from labels.providers.json_values import as_dict
from labels.providers.transport import Reply

_LAST_FIXED_SEGMENT = re.compile(r"(.*/)[^/]+(.*)")
_ANY_VALUE = "00000000-0000-4000-8000-000000000000"


@dataclass(frozen=True)
class PathCheck:
    protocol: HttpProtocol
    send: Callable[..., Reply]

    def not_found(self) -> list[str]:
        """The paths that purchases depend on and that the system shows no sign of."""
        if not self.protocol.settings.has_custom_protocol:  # Any one of the standard calls shows that the URL is right.
            found = self._exists("lookup_path") or self._exists("buy_path") or self._gives_rates()
            return [] if found else [self._path("buy_path")]
        calls = ["buy_path", "lookup_path"] if self.protocol.provider.lookup else ["buy_path"]
        return [self._path(call).replace(_ANY_VALUE, "…") for call in calls if not self._exists(call)]

    def _path(self, call: str) -> str:
        return self.protocol.route(call, key=_ANY_VALUE, reference=_ANY_VALUE)[1]

    def _exists(self, call: str) -> bool:
        return any(self._stands_out(method, self._path(call)) for method in ("GET", "OPTIONS"))

    def _gives_rates(self) -> bool:
        reply = self.send(*self.protocol.route("rates_path"), shipment_json(SAMPLE_REQUEST.shipment))
        return reply.status in (400, 422) or "rates" in as_dict(reply.json())

    def _stands_out(self, method: str, path: str) -> bool:
        real, first, second = (self.send(method, each) for each in (path, _made_up(path), _made_up(path)))
        if real.status >= 500 or real.status == 429 or first.status != second.status:
            return False
        if real.status != first.status:
            return real.status != 404
        # Messages that quote the path all differ, and then prove nothing.
        return self._message(real) != self._message(first) == self._message(second)

    def _message(self, reply: Reply) -> object:
        return self.protocol.extract("error_expression", reply.json())


def _made_up(path: str) -> str:
    """The path with its last fixed segment replaced, so that the same part of the system answers it."""
    fixed = path.partition("?")[0].partition(_ANY_VALUE)[0]
    parts = _LAST_FIXED_SEGMENT.fullmatch(fixed)
    name = uuid.uuid4().hex
    return f"{parts[1]}{name}{parts[2]}{path.removeprefix(fixed)}" if parts else f"/{name}{path}"
