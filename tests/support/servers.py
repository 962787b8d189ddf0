"""Private Redis and PostgreSQL servers on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg
import pytest

from tests.support.product import free_port, wait_until
from tests.support.programs import require


class RedisServer:
    """It keeps its port, and none of its data, across `stop` and `start`."""

    def __init__(self, options=("--save", "")):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self._command = [require("redis-server"), *options, "--bind", "127.0.0.1", "--port", str(self.port)]

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self.stop()

    def start(self):
        self._process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL)
        wait_until(self._is_listening)

    def stop(self):
        self._process.kill()
        self._process.wait()

    def freeze(self):
        self._process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self._process.send_signal(signal.SIGCONT)

    def _is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class PostgreSQLServer:
    """It keeps its port and its data. `stop` is a crash, which the next `start` must recover from.

    With `keep_in`, the data is in that folder and outlasts the server.
    """

    def __init__(self, options="", keep_in=None):
        self._options, self._keep_in = options, keep_in
        self._program = require("pg_ctl", folder_pattern="usr/lib/postgresql/*/bin")
        self.port = free_port()
        self.url = f"postgres://postgres@127.0.0.1:{self.port}/postgres"
        self._is_running = False

    def __enter__(self):
        self._home = self._keep_in or Path(tempfile.mkdtemp(prefix="labelkeep-postgresql-"))
        self._home.mkdir(mode=0o700, exist_ok=True)
        self._user = "postgres" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
        if self._user:
            shutil.chown(self._home, self._user)
        if not (self._home / "db").exists():
            self._control("init", "-o", "-A trust -U postgres -E UTF8 --no-sync")
        self.start()
        return self

    def __exit__(self, *exception):
        if self._keep_in:
            self._control("stop", "-m", "fast")  # A crash would lose the statistics that autovacuum goes by.
        else:
            self.stop()
            shutil.rmtree(self._home)

    def start(self):
        self._control("start", "-l", "log", "-o", f"-h 127.0.0.1 -p {self.port} -k {self._home} {self._options}")
        self._is_running = True

    def stop(self):
        if self._is_running:
            self._control("stop", "-m", "immediate")
        self._is_running = False

    def connect(self, name="postgres"):
        return psycopg.connect(self.url, dbname=name, autocommit=True)

    def _control(self, *arguments):
        command = [self._program, *arguments, "-D", "db"]
        subprocess.run(command, cwd=self._home, user=self._user, check=True, stdout=subprocess.DEVNULL)


@pytest.fixture
def redis_server():
    with RedisServer() as server:
        yield server


@pytest.fixture
def postgresql_url():
    with PostgreSQLServer() as server:
        yield server.url
