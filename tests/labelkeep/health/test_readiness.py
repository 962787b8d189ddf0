from django.db import OperationalError, connection
from django.db.migrations.recorder import MigrationRecorder


def test_redis_is_reported_but_does_not_decide(client, db, settings, redis_server):
    assert client.get("/readyz").json()["redis"] == "not used"
    settings.REDIS_URL = redis_server.url
    assert client.get("/readyz").json()["redis"] == "ok"
    redis_server.stop()
    reply = client.get("/readyz")
    assert (reply.status_code, reply.json()["redis"]) == (200, "unavailable")


def test_a_missing_migration_means_not_ready(client, db):
    MigrationRecorder(connection).record_unapplied("labels", "0001_initial")
    reply = client.get("/readyz")
    assert (reply.status_code, reply.json()["migrations"]) == (503, "missing")


def test_a_failing_database_means_not_ready(client, db):
    def fail(*query):
        raise OperationalError

    with connection.execute_wrapper(fail):
        reply = client.get("/readyz")
    assert (reply.status_code, reply.json()["database"]) == (503, "unavailable")
