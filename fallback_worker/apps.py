from django.apps import AppConfig
from django.conf import settings


class FallbackWorkerConfig(AppConfig):
    name = "fallback_worker"
    verbose_name = "Monitoring"

    def ready(self) -> None:
        from fallback_worker.monitoring import crashes
        from fallback_worker.webhooks import events

        crashes.listen()
        events.listen()
        # The memory broker reaches only a worker in this process, and that worker connects the waker itself.
        if settings.REDIS_URL:
            from fallback_worker.wake_up import waker

            waker.listen()
