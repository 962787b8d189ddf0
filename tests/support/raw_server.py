"""A loopback server whose replies the test writes byte by byte."""

import contextlib
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Server(ThreadingHTTPServer):
    request_queue_size = 128  # With the default of 5, a further caller would wait a second to connect.


class RawServer(contextlib.AbstractContextManager):
    """`answer(request)` writes the reply. `requests` keeps each one, with its `body`."""

    api_key = "raw-key"

    def __init__(self, answer, host="127.0.0.1", tls=None):
        self.requests = []
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def respond(self):
                self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                outer.requests.append(self)
                with contextlib.suppress(OSError):
                    answer(self)

            do_GET = do_POST = do_PUT = do_DELETE = do_CONNECT = respond

            def reply(self, status, body=b"", **headers):
                content = body if isinstance(body, bytes) else json.dumps(body).encode()
                self.send_response(status)
                for name, value in {"Content_Length": len(content), **headers}.items():
                    self.send_header(name.replace("_", "-"), str(value))
                self.end_headers()
                self.wfile.write(content)

            def log_message(self, *args):
                pass

        self._server = _Server((host, 0), Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://{host}:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()


@contextlib.contextmanager
def refusing_url():
    """The port is ours and nothing listens on it."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"
