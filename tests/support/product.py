"""The product as its users run it: real `labelkeep` processes on a scratch data folder."""

import itertools
import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
import requests
from django.conf import settings

from tests.support.database import migrated_sqlite

SENDER = {"name": "Dock 1", "company": "Acme Parts", "street1": "5840 Oak St", "city": "Austin", "state": "TX",
          "postal_code": "78701", "country": "US"}  # fmt: skip
RECIPIENT = {"name": "Ada Oakhollow", "street1": "42 Harbor Lane", "city": "Portland", "state": "ME",
             "postal_code": "04101", "country": "US"}  # fmt: skip
COMMAND = [sys.executable, "-m", "labelkeep"]
DJANGO = [sys.executable, "-m", "django"]
# In one process, since starting takes longer than either command.
CONFIGURE_AND_TOKEN = """
from labelkeep.cli import main
main(["configure", "site.toml"], standalone_mode=False)
main(["token", "tests"])
"""


def wait_until(condition, seconds=30):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s"
        time.sleep(0.05)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def as_toml(sender=None, providers=()):
    tables = [("[sender]", sender)] * bool(sender) + [("[[providers]]", provider) for provider in providers]
    return "".join(
        f"{head}\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in table.items())
        for head, table in tables
    )


def table_for(sandbox, **settings):
    return {"name": "acme", "kind": "http", "url": sandbox.url, "api_key": sandbox.api_key} | settings


class Process(subprocess.Popen):
    def __init__(self, arguments, log, **options):
        self.log = log
        with log.open("w") as output:
            super().__init__(arguments, stdin=subprocess.DEVNULL, stdout=output, stderr=output, **options)

    @property
    def output(self):
        return self.log.read_text()

    def wait_for(self, pattern):
        def found():
            ended = self.poll() is not None
            match = re.search(pattern, self.output)
            assert match or not ended, self.output
            return match

        return wait_until(found, 60)

    def stop(self):
        self.send_signal(signal.SIGTERM)
        return self.wait(30)


class Product:
    def __init__(self, folder):
        self.folder = folder
        self.data = folder / "data"
        inherited = {
            name: value for name, value in os.environ.items() if not name.startswith(("LABELKEEP_", "DJANGO_"))
        }
        self.env = inherited | {"LABELKEEP_DATA_DIR": str(self.data)}
        self.processes = []
        self.url = self.link = self.token = ""
        self.http = requests.Session()
        self.http.trust_env = False
        self._references = (f"REF-{number}" for number in itertools.count(1))

    def run(self, *arguments, command=COMMAND):
        options = {"env": self.env, "cwd": self.folder, "capture_output": True, "text": True, "timeout": 60}
        return subprocess.run([*command, *arguments], check=False, **options)

    def run_django(self, code):
        """As `manage.py shell -c`, with the models imported."""
        return self.run("shell", "--settings=labelkeep.settings", "-c", code, command=DJANGO)

    def spawn(self, *arguments, command=COMMAND):
        log = self.folder / f"{len(self.processes)}-{arguments[0]}.log"
        self.processes.append(Process([*command, *arguments], log, env=self.env, cwd=self.folder))
        return self.processes[-1]

    def copy_new_database(self, folder):
        """Saves the seconds that migrating takes. A test of migrating runs a command first."""
        database = folder / "labelkeep.sqlite3"
        is_new_sqlite = not database.exists() and (folder != self.data or "DATABASE_URL" not in self.env)
        if settings.configured and is_new_sqlite:  # Not in benchmarks.
            for each in (self.data, folder):
                each.mkdir(mode=0o700, parents=True, exist_ok=True)
            database.touch(mode=0o600)
            database.write_bytes(migrated_sqlite())

    def configure(self, *providers):
        """Also makes the API token."""
        (self.folder / "site.toml").write_text(as_toml(SENDER, providers))
        self.copy_new_database(self.data)
        done = self.run(command=[sys.executable, "-c", CONFIGURE_AND_TOKEN])
        assert done.returncode == 0, done.stderr
        self.token = done.stdout.split()[-1]

    def serve(self, *arguments):
        """Sets `url`, and `link` if a set-up or demo link was printed."""
        self.copy_new_database(self.data / "demo" if "--demo" in arguments else self.data)
        process = self.spawn("serve", "--port", "0", *arguments)
        self.url = process.wait_for(r"running at (\S+)")[1]
        self.link = "".join(re.findall(r"^ +(http\S+)$", process.output, re.MULTILINE))
        return process

    def api(self, method, path, **options):
        headers = {"Authorization": f"Bearer {self.token}"}
        reply = self.http.request(method, f"{self.url}/api/v1{path}", headers=headers, timeout=30, **options)
        assert reply.ok, reply.text
        return reply.json()

    def register(self, wait=5):
        body = {"reference": next(self._references), "recipient": RECIPIENT, "weight_g": 500}
        return self.api("POST", "/packages", params={"wait": wait}, json=body)

    def status(self, package):
        return self.api("GET", f"/packages/{package['id']}")["status"]

    def close(self):
        self.http.close()
        for process in self.processes:
            process.kill()
            process.wait()
            print(f"--- {process.log.name}\n{process.output}")  # pytest shows this when a test has failed


@pytest.fixture
def product(tmp_path):
    running = Product(tmp_path)
    running.env["PYTHONPATH"] = str(Path(__file__).with_name("startup"))
    yield running
    running.close()
