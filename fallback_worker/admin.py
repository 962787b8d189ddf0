"""Django finds this module, and each feature registers its own admin pages."""

from fallback_worker.monitoring import admin as monitoring
from fallback_worker.webhooks import admin as webhooks

__all__ = ["monitoring", "webhooks"]
