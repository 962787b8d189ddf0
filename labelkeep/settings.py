"""Settings come from the environment; `docs/reference/configuration.md` lists the names."""

import os
from pathlib import Path
from typing import Any

from labelkeep import data_folder, environment
from labelkeep.static_files import fingerprint

PACKAGE_DIR = Path(__file__).parent
DATA_DIR = data_folder.prepare()

SECRET_KEY = os.environ.get("LABELKEEP_SECRET_KEY") or data_folder.secret_key(DATA_DIR)
DEBUG = False
DEMO = False
ALLOWED_HOSTS = environment.allowed_hosts()
REDIS_URL = environment.redis_url()
METRICS_TOKEN = os.environ.get("LABELKEEP_METRICS_TOKEN", "").strip()

DATABASES: dict[str, Any]
if os.environ.get("DATABASE_URL"):
    DATABASES = {"default": environment.postgresql()}
    DATABASES["default"]["OPTIONS"] = {
        "pool": {"min_size": 1, "max_size": 12, "timeout": 10, "reconnect_timeout": 5},
        "connect_timeout": 5,
        # A process that freezes inside a transaction must not keep a provider's lock.
        # On large tables JIT would spend 300 ms compiling a query that runs in 2.
        "options": "-c idle_in_transaction_session_timeout=30s -c jit=off",
        **DATABASES["default"].get("OPTIONS", {}),
    }
else:
    DATABASES = {
        "default": {
            "ENGINE": "labelkeep.db.sqlite",
            "NAME": data_folder.database_file(DATA_DIR),
            "CONN_MAX_AGE": None,
            "OPTIONS": {
                "transaction_mode": "IMMEDIATE",
                "timeout": 30,
                # Without `fullfsync`, macOS leaves a commit in the drive's cache. Other systems ignore it.
                "init_command": (
                    "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA fullfsync=ON; PRAGMA secure_delete=ON"
                ),
            },
        }
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "labelkeep",
    "labelkeep.access",
    "labelkeep.status",
    "labelkeep.backup",
    "fallback_worker",
    "packages_app",
    "packages_app.privacy",
    "labels",
    "labelkeep.apps.AdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django_htmx",
    "ninja",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "labelkeep.access.headers.security_headers",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "labelkeep.access.middleware.SignInRequiredMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "packages_app.privacy.middleware.ErasedMiddleware",
    "packages_app.bench.middleware.BadFileMiddleware",
    "packages_app.bench.middleware.SheetPlaceMiddleware",
]

ROOT_URLCONF = "labelkeep.urls"
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = "sign-in"
CSRF_FAILURE_VIEW = "labelkeep.views.csrf_failure"

HTTPS_URL = environment.https_url()
if HTTPS_URL:  # The web server then trusts the proxy's headers for the scheme and the client's address.
    CSRF_TRUSTED_ORIGINS = [HTTPS_URL]
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    SECURE_SSL_HOST = HTTPS_URL.removeprefix("https://")
    SECURE_REDIRECT_EXEMPT = [r"^(healthz|readyz|metrics)$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SILENCED_SYSTEM_CHECKS = ["security.W021"]  # Joining the browsers' preload list is for the domain's owner.
else:
    SECURE_CROSS_ORIGIN_OPENER_POLICY = None  # Over plain HTTP, browsers ignore it and log an error.

# A wheel carries the templates inside the package; a checkout has them at the top.
TEMPLATE_DIR = PACKAGE_DIR / "templates" if (PACKAGE_DIR / "templates").exists() else PACKAGE_DIR.parent / "templates"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [TEMPLATE_DIR],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "labelkeep.context_processors.site",
                "packages_app.bench.context.bench",
            ]
        },
    }
]

# The URL changes with the files, so after an upgrade a browser also fetches anew what a script or stylesheet imports.
STATIC_URL = f"/static/{fingerprint(PACKAGE_DIR / 'static')}/"
WHITENOISE_IMMUTABLE_FILE_TEST = f"^{STATIC_URL}labelkeep/"
WHITENOISE_USE_FINDERS = True  # Served straight from the packages, so there is no collectstatic step.

AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]

LANGUAGES = [("en", "English"), ("pt-br", "Português (Brasil)")]
LANGUAGE_CODE = environment.language(LANGUAGES)
LOCALE_PATHS = [PACKAGE_DIR / "locale"]
FORMAT_MODULE_PATH = "labelkeep.formats"
TIME_ZONE = environment.time_zone()

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {"class": "labelkeep.logs.Formatter", "format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},  # A 404 or a 422 is the client's mistake, and is not logged.
        "django.security.DisallowedHost": {"level": "CRITICAL"},  # The 400 page explains it.
        "waitress.queue": {"level": "ERROR"},
        "urllib3": {"level": "ERROR"},  # Its warnings quote URLs, and a webhook's URL is its secret.
        "labels": {"level": "INFO"},
    },
}
