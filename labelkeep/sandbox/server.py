"""A threaded HTTP/1.1 server that can vanish at once, as a crashed carrier does."""

import socket
import socketserver
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from typing import Any

from labelkeep.sandbox.messages import DropConnection, Reply, Request

MAX_BODY_BYTES = 256 * 1024
STOP_POLL_S = 0.05

Answer = Callable[[Request, threading.Event], Reply]


class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = sys.platform != "win32"  # there it would let two servers share a port
    daemon_threads = True
    request_queue_size = 512

    def __init__(self, host: str, port: int, answer: Answer) -> None:
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self.answer = answer
        self.stopping = threading.Event()
        self._connections: set[socket.socket] = set()
        super().__init__((host, port), Handler)

    def start(self) -> None:
        threading.Thread(target=self.serve_forever, args=(STOP_POLL_S,), name="sandbox-carrier", daemon=True).start()

    def stop(self) -> None:
        self.shutdown()
        self.server_close()
        self.stopping.set()
        for connection in self._connections.copy():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def process_request(self, request: Any, client_address: Any) -> None:
        self._connections.add(request)
        super().process_request(request, client_address)

    def close_request(self, request: Any) -> None:
        self._connections.discard(request)
        super().close_request(request)

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # clients that give up are expected here
            super().handle_error(request, client_address)


class Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = 300  # frees the thread of an abandoned connection

    def respond(self) -> None:
        length = self.headers.get("Content-Length", "0")
        if "Transfer-Encoding" in self.headers or not length.isdecimal():
            self._send(Reply.error(411, "Send a Content-Length.", {"Connection": "close"}))
        elif float(length) > MAX_BODY_BYTES:
            self._send(Reply.error(413, "The request is too large.", {"Connection": "close"}))
        else:
            path, _, query = self.path.partition("?")
            request = Request(self.command, path, self.headers, self.rfile.read(int(length)), query)
            try:
                self._send(self.server.answer(request, self.server.stopping))
            except DropConnection:
                self.close_connection = True

    do_GET = do_POST = do_PUT = do_DELETE = respond

    def _send(self, reply: Reply) -> None:
        self.send_response_only(reply.status)
        self.send_header("Content-Type", reply.content_type)
        self.send_header("Content-Length", str(len(reply.body)))
        for name, value in reply.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body)

    def log_message(self, format: str, *args: Any) -> None:
        """Silent, since the ledger records every call."""
