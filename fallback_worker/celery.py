"""What `celery -A fallback_worker` loads. It sets up Django, so Labelkeep's own commands never import it."""

import os
import sys

import django
from django.core.exceptions import ImproperlyConfigured

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "labelkeep.settings")
try:
    django.setup()
except (ImproperlyConfigured, OSError) as error:
    sys.exit(f"Error: {error}")

from fallback_worker import celery_hooks
from fallback_worker.app import app

celery_hooks.connect()

__all__ = ["app"]
