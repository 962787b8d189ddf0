"""Read and validate environment variables. Each error names the variable that is wrong."""

import os
import re
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit
from zoneinfo import ZoneInfo

import dj_database_url
import tzlocal
from django.core.exceptions import ImproperlyConfigured

HOST = r"(?:[a-z0-9_.-]+|\[[0-9a-f:.]+\])"


def allowed_hosts() -> list[str]:
    """This machine's own names always work, for the printed links and for health checks."""
    named = os.environ.get("LABELKEEP_ALLOWED_HOSTS", "").replace(",", " ").split()
    if not all(re.fullmatch(rf"\*|{HOST}", name.lower()) for name in named):
        raise ImproperlyConfigured("LABELKEEP_ALLOWED_HOSTS must list names such as labels.example.com, with no port.")
    if url := https_url():
        named.append(re.sub(r":\d+$", "", urlsplit(url).netloc))
    return ["localhost", "127.0.0.1", "[::1]", *named]


def https_url() -> str:
    """Normalised to the form that a browser sends in the Origin header."""
    url = os.environ.get("LABELKEEP_HTTPS_URL", "").strip().lower().removesuffix("/").removesuffix(":443")
    if url and not re.fullmatch(rf"https://{HOST}(:\d+)?", url):
        raise ImproperlyConfigured("LABELKEEP_HTTPS_URL must look like https://labels.example.com, with no path.")
    return url


def language(offered: list[tuple[str, str]]) -> str:
    code = os.environ.get("LABELKEEP_LANGUAGE", "").strip().lower().replace("_", "-") or "en"
    if code not in dict(offered):
        raise ImproperlyConfigured("LABELKEEP_LANGUAGE must be en or pt-BR.")
    return code


def redis_url() -> str:
    url = os.environ.get("REDIS_URL", "")
    if url and not url.startswith(("redis://", "rediss://", "redis+socket://")):
        raise ImproperlyConfigured("REDIS_URL must look like redis://HOST:6379/0.")
    return _with_certificate_check(url) if url.startswith("rediss://") else url


def _with_certificate_check(url: str) -> str:
    """Celery accepts any certificate unless the URL asks for a check, and also when that request is misspelled."""
    address, _, query = url.partition("?")
    options = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true"} | dict(parse_qsl(query))
    options["ssl_cert_reqs"] = options["ssl_cert_reqs"].lower().removeprefix("cert_")  # As both clients read it.
    if options["ssl_cert_reqs"] not in ("required", "optional", "none"):
        raise ImproperlyConfigured("In REDIS_URL, ssl_cert_reqs must be required or none.")
    return f"{address}?{urlencode(options)}"


def postgresql() -> dict[str, Any]:
    try:
        database = dict(dj_database_url.config())
    except ValueError:
        database = {}
    if database.get("ENGINE") != "django.db.backends.postgresql":
        raise ImproperlyConfigured("DATABASE_URL must look like postgres://USER:PASSWORD@HOST:5432/NAME.")
    return database | {"ENGINE": "labelkeep.db.postgresql"}


def time_zone() -> str:
    chosen = os.environ.get("LABELKEEP_TIME_ZONE")
    try:
        return ZoneInfo(chosen or tzlocal.get_localzone_name() or "UTC").key
    except (LookupError, ValueError, OSError):
        if chosen:
            raise ImproperlyConfigured("LABELKEEP_TIME_ZONE must be a name such as America/Chicago.") from None
        return "UTC"
