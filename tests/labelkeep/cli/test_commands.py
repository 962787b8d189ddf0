import os
import signal
import socket
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest

from labels.purchase.waiting import WAIT_S
from tests.support.product import COMMAND, free_port, table_for, wait_until


def test_help_and_the_sandbox_touch_no_data(product):
    assert "--demo" in product.run("serve", "--help").stdout
    product.spawn("sandbox", "--port", "0").wait_for("http://127.0.0.1")

    assert not product.data.exists()


def assert_one_line_error(done, words):
    assert done.returncode == 1
    assert done.stdout == ""
    [line] = done.stderr.splitlines()
    assert words in line


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("LABELKEEP_TIME_ZONE", "Mars/Olympus", "LABELKEEP_TIME_ZONE must"),
        ("DATABASE_URL", "nonsense", "DATABASE_URL must"),
        ("DATABASE_URL", "postgres://127.0.0.1:{closed_port}/labelkeep", "Cannot use the database"),
        ("LABELKEEP_HTTPS_URL", "http://labels.test", "LABELKEEP_HTTPS_URL must"),
        ("LABELKEEP_ALLOWED_HOSTS", "labels.test:8000", "LABELKEEP_ALLOWED_HOSTS must"),
        ("LABELKEEP_LANGUAGE", "klingon", "LABELKEEP_LANGUAGE must"),
        ("REDIS_URL", "localhost", "REDIS_URL must"),
        ("LABELKEEP_DATA_DIR", f"{__file__}/data", "Not a directory"),
    ],
    ids=["time zone", "database URL", "database down", "HTTPS URL", "hosts", "language", "Redis URL", "data folder"],
)
def test_a_bad_setting_is_a_one_line_error(product, name, value, words):
    product.env[name] = value.format(closed_port=free_port())

    assert_one_line_error(product.run("token", "erp"), words)


def test_a_taken_port_is_a_one_line_error(product):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert_one_line_error(product.run("serve", "--port", str(taken.getsockname()[1])), "another --port")


def test_a_worker_without_redis_is_a_one_line_error(product):
    assert_one_line_error(product.run("worker"), "needs REDIS_URL")


def test_a_command_ends_quietly_when_nobody_reads_its_output(product):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb") as pipe:
        command = [*COMMAND, "sandbox", "--port", "0"]
        done = subprocess.run(command, env=product.env, stdout=pipe, stderr=subprocess.PIPE, timeout=60, check=False)

    assert (done.returncode, done.stderr) == (1, b"")


def test_a_start_that_is_refused_says_why_and_loses_nothing(product, sandbox):
    database = product.data / "labelkeep.sqlite3"

    def change(sql):
        with closing(sqlite3.connect(database)) as connection, connection:
            connection.execute(sql)

    def refused(words, command=COMMAND):
        assert_one_line_error(product.run("serve", "--port", "0", command=command), words)

    product.configure(table_for(sandbox))
    first = product.serve("--no-worker")
    refused("Another Labelkeep is running")
    package = product.register()
    first.kill()
    first.wait()

    product.env["LABELKEEP_SECRET_KEY"] = "not the one that encrypted the provider's key"
    refused("Set LABELKEEP_SECRET_KEY")
    del product.env["LABELKEEP_SECRET_KEY"]

    change("INSERT INTO django_migrations (app, name, applied) VALUES ('labels', '9999_later', '2099-01-01')")
    refused("A newer Labelkeep")
    change("DELETE FROM django_migrations WHERE name = '9999_later'")

    bound_by_modes = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    for path in (product.data, database):
        path.chmod(0o500)
        refused(f"Cannot use {path}: this user may not write", [*bound_by_modes, *COMMAND])
        path.chmod(0o700)

    product.serve("--no-worker")
    assert product.status(package) == product.status(product.register()) == "ready"


def test_commands_that_start_together_migrate_once(product):
    commands = [product.spawn("token", name) for name in ("erp", "shop")]

    assert [command.wait(120) for command in commands] == [0, 0]
    assert all(command.output.startswith("lk_") for command in commands)


def test_a_stop_lets_the_call_in_flight_finish_and_a_second_one_does_not_wait(product, gated_carrier):
    def stopping_during_a_call(number):
        server = product.serve()
        gated_carrier.hold("POST", "/labels")
        product.register(wait=0)
        wait_until(lambda: gated_carrier.held)
        server.send_signal(number)
        server.wait_for("Finishing 1 call")
        return server

    product.configure(table_for(gated_carrier))
    patient = stopping_during_a_call(signal.SIGINT)
    gated_carrier.release()
    assert patient.wait(30) == 0

    hurried = stopping_during_a_call(signal.SIGTERM)
    wait_until(lambda: product.http.get(f"{product.url}/readyz", timeout=30).status_code == 503)
    began = time.monotonic()
    assert product.register()["status"] == "pending"
    assert time.monotonic() - began < WAIT_S  # It is stored, and nobody waits for a call that will not start.
    hurried.send_signal(signal.SIGINT)
    assert hurried.wait(30) == 130

    assert "Traceback" not in patient.output + hurried.output
    with closing(sqlite3.connect(product.data / "labelkeep.sqlite3")) as database:
        steps = database.execute("SELECT step FROM labels_label ORDER BY id").fetchall()
    assert steps == [("stored",), ("buy_sent",), ("new",)]
