"""A raw printer on loopback that can be switched off, and a private CUPS server in front of it."""

import contextlib
import os
import socket
import socketserver
import struct
import subprocess
import tempfile
import threading
import time
from pathlib import Path

import pytest

from tests.support.product import free_port, wait_until
from tests.support.programs import require


class RawPrinter:
    def __init__(self):
        self.port = free_port()
        self.printed = []
        self.arrivals = []  # When each was complete.
        self.jams = 0  # It resets this many connections half way through.
        self._server = None

    def on(self):
        printer = self

        class Handler(socketserver.StreamRequestHandler):
            def handle(self):
                if printer.jams:
                    printer.jams -= 1
                    self.connection.recv(10)
                    self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                    os.close(self.connection.detach())
                elif data := self.rfile.read():
                    printer.arrivals.append(time.perf_counter())
                    printer.printed.append(data)

        class Server(socketserver.TCPServer):
            allow_reuse_address = True

        self._server = Server(("127.0.0.1", self.port), Handler)
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def off(self):
        if self._server:
            self._server.shutdown()
            self._server.server_close()
            self._server = None


@pytest.fixture(autouse=True)
def _jobs_wait_for_the_test(request, monkeypatch):
    """Print jobs stay queued until `spool.send_due()`, unless the test has `sends_at_once`."""
    if "sends_at_once" not in request.fixturenames:
        monkeypatch.setattr("labels.printing.spool.start_sending", lambda printer_id: None)


@pytest.fixture
def sends_at_once(transactional_db):
    yield
    for thread in threading.enumerate():
        if thread.name == "send-print-jobs":
            thread.join()


@pytest.fixture
def raw_printer():
    printer = RawPrinter().on()
    yield printer
    printer.off()


class Cups:
    queue = "bench"

    def __init__(self, folder):
        self._cupsd, self._folder, self.address = (
            require("cupsd", folder_pattern="usr/sbin"),
            folder,
            f"127.0.0.1:{free_port()}",
        )
        policy = "<Policy default>\n<Limit All>\nOrder deny,allow\n</Limit>\n</Policy>\n"
        (folder / "cupsd.conf").write_text(f"Listen {self.address}\nBrowsing No\nWebInterface No\n{policy}")
        places = "".join(f"{name} {folder}\n" for name in ("ServerRoot", "StateDir", "CacheDir", "RequestRoot"))
        logs = "".join(f"{name}Log {folder}/log\n" for name in ("Access", "Error", "Page"))
        (folder / "files.conf").write_text(f"{places}{logs}Printcap {folder}/printcap\n")

    def start(self):
        files = ["-c", self._folder / "cupsd.conf", "-s", self._folder / "files.conf"]
        self._process = subprocess.Popen([self._cupsd, "-f", *files])
        wait_until(lambda: b"is running" in self.run("lpstat", "-r"))

    def stop(self):
        self._process.terminate()
        self._process.wait()

    def run(self, program, *arguments):
        command = [require(program, folder_pattern="usr/sbin"), "-h", self.address, *arguments]
        return subprocess.run(command, capture_output=True, env=os.environ | {"LC_ALL": "C"}, check=False).stdout


@pytest.fixture
def cups(raw_printer, monkeypatch):
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as running:
        server = Cups(Path(folder))
        monkeypatch.setenv("CUPS_SERVER", server.address)
        server.start()
        running.callback(server.stop)
        server.run("lpadmin", "-p", server.queue, "-E", "-v", f"socket://127.0.0.1:{raw_printer.port}/?snmp=false")
        yield server
