"""The scaled set-up as real processes, on a private PostgreSQL and Redis."""

import contextlib
import itertools

import requests

from tests.support.product import RECIPIENT, Product, wait_until
from tests.support.servers import PostgreSQLServer, RedisServer

# What a provider promises. Its sandbox keeps these promises and no others.
TERMS = {
    "keyed": {"idempotent": True, "lookup": False},
    "askable": {"idempotent": False, "lookup": True},
    "mute": {"idempotent": False, "lookup": False},
}


class Stack:
    def __init__(self, product, database, redis):
        self.product, self.database, self.redis = product, database, redis
        self.carriers = {}
        self._numbers = itertools.count(1)
        product.env |= {"DATABASE_URL": database.url, "REDIS_URL": redis.url}

    def start(self, role):
        return self.start_together(role)[0]

    def start_together(self, *roles):
        """Returns the processes once they run. A web process has a `url`."""
        web = ("serve", "--port", "0", "--no-worker")
        processes = [self.product.spawn(*(web if role == "web" else [role])) for role in roles]
        for process in processes:
            process.url = process.wait_for(r"is running(?:\.| at (\S+))")[1]
        return processes

    def sql(self, query, *values):
        with self.database.connect() as connection:
            cursor = connection.execute(query, values or None)
            return None if cursor.description is None else cursor.fetchall()

    def package(self, provider):
        reference = f"BOX-{next(self._numbers)}"
        return {"reference": reference, "recipient": RECIPIENT, "weight_g": 500, "provider": provider}

    def post(self, web, path, body, *, wait=0, key=None):
        headers = {"Authorization": f"Bearer {self.product.token}", "Idempotency-Key": key}
        with requests.Session() as http:
            http.trust_env = False
            return http.post(f"{web.url}/api/v1{path}", params={"wait": wait}, json=body, headers=headers, timeout=60)

    def register(self, web, provider, wait=0):
        """Returns the package's reference."""
        reply = self.post(web, "/packages", self.package(provider), wait=wait)
        assert reply.status_code == 201, reply.text
        return reply.json()["reference"]

    def unfinished(self):
        [(count,)] = self.sql(
            "SELECT (SELECT count(*) FROM labels_label WHERE status = 'pending')"
            " + (SELECT count(*) FROM packages_app_queuedorder)"
        )
        return count

    def settle(self, seconds=60):
        wait_until(lambda: not self.unfinished(), seconds)


@contextlib.contextmanager
def running_stack(folder):
    with PostgreSQLServer() as database, RedisServer() as redis, contextlib.closing(Product(folder)) as product:
        yield Stack(product, database, redis)
