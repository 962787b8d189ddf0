"""`/readyz`, the readiness check for load balancers."""

from functools import cache

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import Error, connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from labels.purchase.dispatcher import dispatcher

REDIS_TIMEOUT_S = 0.3  # Probes often allow one second in all.


@login_not_required
@require_safe
@never_cache
def readyz(request: HttpRequest) -> HttpResponse:
    """Redis is reported but does not count, since registering works without it."""
    if dispatcher.is_stopping:
        return JsonResponse({"status": "not ready", "process": "stopping"}, status=503)
    try:
        checks = {"database": "ok", "migrations": "missing" if missing_migrations() else "ok"}
    except Error:
        checks = {"database": "unavailable", "migrations": "unknown"}
    ready = checks["migrations"] == "ok"
    report = {"status": "ok" if ready else "not ready", **checks, "redis": redis_state()}
    return JsonResponse(report, status=200 if ready else 503)


def missing_migrations() -> set[tuple[str, str]]:
    return _known_migrations() - set(MigrationRecorder(connection).applied_migrations())


@cache
def _known_migrations() -> set[tuple[str, str]]:
    return set(MigrationLoader(None).graph.nodes)


def redis_state() -> str:
    if not settings.REDIS_URL:
        return "not used"

    import redis
    from redis.backoff import NoBackoff
    from redis.retry import Retry

    url = settings.REDIS_URL.replace("redis+socket://", "unix://").replace("virtual_host=", "db=")  # Celery's spelling.
    limits = {"socket_connect_timeout": REDIS_TIMEOUT_S, "socket_timeout": REDIS_TIMEOUT_S}
    try:
        with redis.Redis.from_url(url, retry=Retry(NoBackoff(), 0), **limits) as client:
            client.ping()
    except (redis.RedisError, ValueError):
        return "unavailable"
    return "ok"
