"""Run the commands and health checks of docker-compose.yml as plain processes, with only the addresses changed."""

import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import yaml

from tests.support.gated_carrier import GatedCarrier
from tests.support.product import free_port, table_for, wait_until
from tests.support.programs import require
from tests.support.servers import PostgreSQLServer, RedisServer

ROOT = Path(__file__).parents[2]
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
OWN = ("web", "worker", "beat")
REQUIRED = re.compile(r"\$\{(\w+):\?[^}]*\}")


def test_every_secret_must_be_given_and_is_shared():
    example = dict(re.findall(r"^(\w+)=(.*)$", (ROOT / ".env.example").read_text(), re.MULTILINE))
    secrets = {
        value
        for service in SERVICES.values()
        for name, value in service.get("environment", {}).items()
        if "PASSWORD" in name or "SECRET" in name
    }

    assert {REQUIRED.fullmatch(value)[1]: "" for value in secrets} == example
    assert SERVICES["web"]["environment"] == SERVICES["worker"]["environment"] == SERVICES["beat"]["environment"]


def test_its_commands_make_a_healthy_site_that_finishes_a_call_when_stopped(product):
    redis_options = SERVICES["redis"]["command"][1:]
    with PostgreSQLServer() as database, RedisServer(redis_options) as redis, GatedCarrier() as carrier:
        port = free_port()
        here = {
            "postgres:5432": f"127.0.0.1:{database.port}",
            "redis:6379": f"127.0.0.1:{redis.port}",
            "6379": str(redis.port),
            "0.0.0.0": "127.0.0.1",
            "8000": str(port),
        }

        def local(text):
            return re.sub("|".join(map(re.escape, here)), lambda found: here[found[0]], REQUIRED.sub("secret", text))

        def is_healthy(service):
            _, program, *arguments = map(local, SERVICES[service]["healthcheck"]["test"])
            own = Path(sys.executable).with_name(program)
            program = own if service in OWN else require(program, folder_pattern="usr/lib/postgresql/*/bin")
            env = product.env | {"PGPORT": str(database.port)}
            return subprocess.run([program, *arguments], env=env, capture_output=True, check=False).returncode == 0

        with database.connect() as connection:
            connection.execute("CREATE USER {POSTGRES_USER}".format(**SERVICES["postgres"]["environment"]))
            connection.execute(
                "CREATE DATABASE {POSTGRES_DB} OWNER {POSTGRES_USER}".format(**SERVICES["postgres"]["environment"])
            )
        product.env |= {name: local(value) for name, value in SERVICES["web"]["environment"].items()}
        assert product.env["LABELKEEP_METRICS_TOKEN"] == "${LABELKEEP_METRICS_TOKEN:-}"
        product.env["LABELKEEP_METRICS_TOKEN"] = ""  # What Compose makes of that when it is not set.
        assert not is_healthy("web")

        running = {}
        for service in OWN:
            program, *arguments = map(local, SERVICES[service]["command"])
            assert program == "labelkeep"
            running[service] = product.spawn(*arguments)
        for process in running.values():
            process.wait_for("is running")
        with ThreadPoolExecutor() as checks:
            list(checks.map(lambda service: wait_until(lambda: is_healthy(service)), SERVICES))

        product.url = f"http://127.0.0.1:{port}"
        assert product.http.get(f"{product.url}/metrics").status_code == 404
        product.configure(table_for(carrier))
        carrier.hold("POST", "/labels")
        product.register(wait=0)
        wait_until(lambda: carrier.held)
        for process in running.values():
            process.terminate()
        wait_until(lambda: any("Finishing 1 call" in process.output for process in running.values()))
        carrier.release()

        assert [process.wait(30) for process in running.values()] == [0, 0, 0]
        assert not list(product.folder.glob("celerybeat*"))
        with database.connect(SERVICES["postgres"]["environment"]["POSTGRES_DB"]) as connection:
            labels = connection.execute("SELECT status, tracking_number FROM labels_label").fetchall()
        assert labels == [("ready", sale.tracking_number) for sale in carrier.ledger.sales]
