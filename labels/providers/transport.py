"""An HTTP client that puts a deadline on the whole call and records whether the request was sent.

requests' own timeout covers each read, and its exceptions do not say whether anything was sent.
"""

import contextlib
import json
import socket
import ssl
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from http import HTTPStatus
from http.client import RemoteDisconnected
from typing import Any
from urllib.parse import urlencode, urlsplit

import requests
from django.utils.translation import gettext as _
from requests.adapters import HTTPAdapter
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.connectionpool import HTTPConnectionPool, HTTPSConnectionPool
from urllib3.exceptions import HTTPError

from labels.providers.deadlines import deadlines
from labels.providers.errors import InDoubt, NotProcessed, ProviderError
from labels.providers.proxies import proxy_for

MAX_REPLY_BYTES = 20 * 2**20
CONNECT_S = 4  # Short enough for a mirror or a fallback to answer while the operator still waits.
# Servers close idle connections after 2 s or more. A purchase sent just as one closes would be in doubt.
KEEP_ALIVE_S = 1.5


TUNNEL_REFUSED = "Tunnel connection failed: "  # How `http.client` reports a proxy's answer to CONNECT.


class ReplyTooLarge(InDoubt):
    pass


class Stopwatch:
    """Reads both clocks: the monotonic one stands still while a machine is suspended."""

    def __init__(self) -> None:
        self._started = time.monotonic(), time.time()

    @property
    def elapsed_s(self) -> float:
        return max(time.monotonic() - self._started[0], time.time() - self._started[1])


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    body: bytes

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    def json(self) -> Any:
        """None unless the body is JSON."""
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            return None


class Transport:
    """The requests of one call. They share its deadline, which runs from when `stopwatch` was started."""

    def __init__(
        self, timeout_s: float, *, leave_within_s: float | None = None, stopwatch: Stopwatch | None = None
    ) -> None:
        self.timeout_s = timeout_s
        self.leave_within_s = min(timeout_s, leave_within_s or timeout_s)
        self.stopwatch = stopwatch or Stopwatch()
        self.has_sent = False
        self.follows_a_write = False  # The latest request came after one that may have changed something.
        self._has_written = False
        self.last_status: int | None = None

    def request(
        self,
        method: str,
        url: str,
        *,
        headers: Mapping[str, str] | None = None,
        body: Any = None,
        form: Mapping[str, str] | None = None,
        params: Mapping[str, str] | None = None,
        check_peer: Callable[[str], None] | None = None,
    ) -> Reply:
        """Return any reply, or raise NotProcessed if the request was never sent and InDoubt if it was.

        `check_peer` gets the address of a direct connection. It is not called for a proxy's.
        """
        self.follows_a_write = self._has_written
        self.check_send_deadline()
        exchange = _thread.exchange = _Exchange(self, check_peer)
        remaining_s = max(0.001, self.timeout_s - self.stopwatch.elapsed_s)
        try:
            all_headers = {"User-Agent": "Labelkeep", "Accept": "application/json, */*", **(headers or {})}
            prepared = _prepare(method, url, params, all_headers, body, form)
            timeouts = min(CONNECT_S, remaining_s), remaining_s
            exchange.proxy = proxy_for(url)
            proxies = {"all": exchange.proxy} if exchange.proxy else {}
            with (
                deadlines.watching(remaining_s, exchange.abort),
                _thread.adapter(url) as adapter,
                adapter.send(prepared, stream=True, timeout=timeouts, proxies=proxies) as response,
            ):
                self.last_status = response.status_code
                content = _read_bounded(response)
        except (OSError, HTTPError, ValueError) as error:
            raise exchange.failure(error) from error
        finally:
            self._has_written |= method != "GET" and exchange.sock is not None
        if exchange.was_aborted:  # A reply with no Content-Length looks complete even if it was aborted.
            raise exchange.failure(TimeoutError())
        if exchange.proxy and urlsplit(url).scheme == "http":
            _raise_for_proxy_status(method, response.status_code)
        return Reply(response.status_code, response.headers, content)

    def check_send_deadline(self) -> None:
        if self.stopwatch.elapsed_s > self.leave_within_s:
            raise NotProcessed(_("The call was held up too long to be sent."))


def _prepare(
    method: str, url: str, params: Mapping[str, str] | None, headers: Mapping[str, str], body: Any, form: Any
) -> requests.PreparedRequest:
    """As `Request.prepare`, without cookies and hooks."""
    prepared = requests.PreparedRequest()
    prepared.url = _prepared_url(url, urlencode(params or {}, doseq=True))
    prepared.prepare_method(method)
    prepared.prepare_headers(headers)
    prepared.prepare_body(form, None, body)
    prepared.prepare_auth(None)  # A user name and password in the URL.
    return prepared


@lru_cache(32)
def _prepared_url(url: str, query: str) -> str | None:
    prepared = requests.PreparedRequest()
    prepared.prepare_url(url, query)
    return prepared.url


def _raise_for_proxy_status(method: str, status: int) -> None:
    """Plain HTTP is forwarded, not tunneled, so the reply may be the proxy's own."""
    if status == HTTPStatus.PROXY_AUTHENTICATION_REQUIRED:
        raise NotProcessed(_("Could not connect through the proxy: %s.") % "407 Proxy Authentication Required")
    # From a provider this means "not processed", but some proxies also answer it after passing the request on.
    if status == HTTPStatus.SERVICE_UNAVAILABLE and method != "GET":
        raise InDoubt(_("The answer was 503, and may be the proxy’s own."))


def _read_bounded(response: requests.Response) -> bytes:
    content = bytearray()
    for chunk in response.iter_content(2**16):
        content += chunk
        if len(content) > MAX_REPLY_BYTES:
            raise ReplyTooLarge(f"The reply is larger than {MAX_REPLY_BYTES // 2**20} MB.")
    return bytes(content)


@dataclass(eq=False)
class _Exchange:
    """One request and its reply."""

    transport: Transport
    check_peer: Callable[[str], None] | None
    proxy: str = ""
    sock: socket.socket | None = None  # Set just before the first byte is sent.
    was_aborted: bool = False

    def about_to_send(self, sock: socket.socket) -> None:
        if self.check_peer and not self.proxy:
            self.check_peer(sock.getpeername()[0])
        self.transport.check_send_deadline()
        self.sock = getattr(sock, "socket", sock)  # TLS inside a proxy's TLS is a wrapper around the socket.
        self.transport.has_sent = True

    def abort(self) -> None:
        self.was_aborted = True
        if self.sock:
            with contextlib.suppress(OSError):
                socket.socket.shutdown(self.sock, socket.SHUT_RDWR)  # Bypasses TLS: another thread is reading.

    def failure(self, error: Exception) -> ProviderError:
        if self.sock is None and self.proxy:
            return NotProcessed(_("Could not connect through the proxy: %s.") % _root_cause(error))
        if self.sock is None:
            return NotProcessed(_("Could not connect: %s.") % _root_cause(error))
        if self.was_aborted or isinstance(error, requests.Timeout):
            return InDoubt(_("No complete reply within %s s.") % f"{self.transport.timeout_s:g}")
        return InDoubt(_("The connection broke before the reply was complete: %s.") % _root_cause(error))


def _root_cause(error: BaseException) -> str:
    """The innermost error's short message. The outer ones include the URL, which may contain a secret."""
    while inner := error.__cause__ or error.__context__ or _wrapped_by(error):
        error = inner
    if isinstance(error, TimeoutError):
        return _("timed out")
    if isinstance(error, RemoteDisconnected):
        return _("the other side closed it")
    if str(error).startswith(TUNNEL_REFUSED):
        return str(error).removeprefix(TUNNEL_REFUSED)
    return getattr(error, "verify_message", None) or getattr(error, "strerror", None) or type(error).__name__


def _wrapped_by(error: BaseException) -> BaseException | None:
    """urllib3 passes an error inside a tunnel as an argument, not as the cause."""
    return next((argument for argument in error.args if isinstance(argument, BaseException)), None)


class _TrackedConnection(HTTPConnection):
    def request(self, *args: Any, **kwargs: Any) -> None:
        if self.sock is None:
            self.connect()
        _thread.exchange.about_to_send(self.sock)
        super().request(*args, **kwargs)


class _TrackedTLSConnection(_TrackedConnection, HTTPSConnection):
    pass


class _Pool(HTTPConnectionPool):
    ConnectionCls = _TrackedConnection


class _TLSPool(HTTPSConnectionPool):
    ConnectionCls = _TrackedTLSConnection


_POOLS = {"http": _Pool, "https": _TLSPool}


@cache
def _tls_context() -> ssl.SSLContext:
    """Loaded once, since the certificates take 23 ms. The system's are trusted too, for a company's own CA."""
    context = ssl.create_default_context()
    context.load_verify_locations(requests.certs.where())  # type: ignore[attr-defined]
    return context


class _TrackedHTTPAdapter(HTTPAdapter):
    def init_poolmanager(self, *args: Any, **kwargs: Any) -> None:
        super().init_poolmanager(*args, **kwargs)
        self.poolmanager.pool_classes_by_scheme = _POOLS
        self._pool_by_proxy: dict[str | None, Any] = {}

    def proxy_manager_for(self, proxy: str, **options: Any) -> Any:
        """A tunnel is opened while connecting, so a request counts as sent only once it enters the tunnel."""
        manager = super().proxy_manager_for(proxy, proxy_ssl_context=_tls_context(), **options)
        manager.pool_classes_by_scheme = _POOLS
        return manager

    def get_connection_with_tls_context(self, request: Any, verify: Any, proxies: Any = None, cert: Any = None) -> Any:
        """An adapter serves one origin, so its pool need not be looked up again."""
        if (proxy := proxies.get("all")) not in self._pool_by_proxy:
            self._pool_by_proxy[proxy] = super().get_connection_with_tls_context(request, verify, proxies, cert)
        return self._pool_by_proxy[proxy]

    def build_response(self, req: Any, resp: Any) -> requests.Response:
        """Only what a `Reply` needs. Cookies are never kept."""
        response = requests.Response()
        response.status_code, response.headers, response.raw = resp.status, resp.headers, resp
        return response

    def cert_verify(self, conn: Any, url: str, verify: Any, cert: Any) -> None:
        if isinstance(conn, _TLSPool):
            conn.conn_kw["ssl_context"] = _tls_context()


class _ThreadState(threading.local):
    """Each thread has its own connections, so one call's deadline cannot abort another call."""

    exchange: _Exchange

    def __init__(self) -> None:
        self._idle: dict[tuple[str, str], tuple[_TrackedHTTPAdapter, float]] = {}

    @contextlib.contextmanager
    def adapter(self, url: str) -> Iterator[_TrackedHTTPAdapter]:
        """One pool for each origin, so that calls to one host do not reset the idle time of another's connection."""
        for origin, (adapter, used_at) in list(self._idle.items()):
            if time.monotonic() - used_at > KEEP_ALIVE_S:
                adapter.close()
                del self._idle[origin]
        origin = urlsplit(url)[:2]
        adapter = self._idle[origin][0] if origin in self._idle else _TrackedHTTPAdapter()
        try:
            yield adapter
        finally:
            self._idle[origin] = adapter, time.monotonic()


_thread = _ThreadState()
