from django.apps import AppConfig


class StatusConfig(AppConfig):
    name = "labelkeep.status"

    def ready(self) -> None:
        from labelkeep.status.delayed_labels import record_delayed
        from labels.signals import status_changed

        status_changed.connect(record_delayed)
