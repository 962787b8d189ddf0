from django.apps import AppConfig


class StatusConfig(AppConfig):
    name = "labelkeep.status"

    def ready(self) -> None:
        from labelkeep.status.delayed_labels import note_late
        from labels.signals import status_changed

        status_changed.connect(note_late)
