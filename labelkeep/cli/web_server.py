"""Waitress on a thread of this process, so that pages and the embedded worker share one broker."""

import ipaddress
import os
import socket
import threading
from typing import Any

import click
import waitress
from waitress import wasyncore
from waitress.task import ThreadedTaskDispatcher

THREADS = 64  # More than `waiting_room.MAX_WAITERS`, so that requests which wait for a label leave some for pages.
STOP_TIMEOUT_S = 120  # How long a stop waits for the requests that have begun.
MAX_REQUEST_BYTES = 50 * 1024 * 1024
# Only the last address of X-Forwarded-For counts, which the proxy wrote itself.
BEHIND_A_PROXY: dict[str, Any] = {"trusted_proxy": "*", "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto"}


def listen(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, socket.AF_INET6 if ":" in host else socket.AF_INET)[0]
        return socket.create_server(address, family=family)
    except OSError as error:
        cause = error.strerror if isinstance(error, socket.gaierror) else os.strerror(error.errno or 0)
        raise click.ClickException(f"Cannot listen on {host}:{port} ({cause}); try another --port or --host.") from None


def is_local(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def url_of(listener: socket.socket) -> str:
    """The address to open on this machine."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class ThreadsOnDemand(ThreadedTaskDispatcher):
    """Starts a thread only when all the others are busy.

    Waitress would start them all and use each in turn, and every thread opens its own connection to SQLite, reads the
    schema, and prepares each statement anew.
    """

    def __init__(self) -> None:
        super().__init__()
        self._resizing = threading.Lock()
        self._is_stopping = False

    def add_task(self, task: Any) -> None:
        super().add_task(task)
        with self._resizing:
            with self.lock:
                needed = self.active_count + len(self.queue)
            if not self._is_stopping and len(self.threads) < min(needed, THREADS):
                self.set_thread_count(len(self.threads) + 1)

    def shutdown(self, cancel_pending: bool = True, timeout: int = 5) -> bool:
        with self._resizing:
            self._is_stopping = True
        return super().shutdown(cancel_pending, timeout)


class WebServer:
    def __init__(self, listener: socket.socket) -> None:
        from django.conf import settings
        from django.core.wsgi import get_wsgi_application

        self._server: Any = waitress.create_server(
            get_wsgi_application(),
            sockets=[listener],
            _dispatcher=ThreadsOnDemand(),
            connection_limit=500,
            asyncore_use_poll=True,
            max_request_body_size=MAX_REQUEST_BYTES,
            ident="Labelkeep",
            **(BEHIND_A_PROXY if settings.HTTPS_URL else {}),
        )

    def start(self) -> None:
        threading.Thread(target=self._server.run, name="web", daemon=True).start()

    def stop(self) -> None:
        """Refuse new connections, and answer the requests that have begun."""
        self._server.trigger.pull_trigger(lambda: wasyncore.dispatcher.close(self._server))
        self._server.task_dispatcher.shutdown(timeout=STOP_TIMEOUT_S)
