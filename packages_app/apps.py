from django.apps import AppConfig


class PackagesConfig(AppConfig):
    name = "packages_app"
    verbose_name = "Packages"

    def ready(self) -> None:
        from labels.printing.spool import label_left_out
        from labels.signals import status_changed
        from packages_app.bench.jobs import note_left_out
        from packages_app.packages.status import copy_status

        status_changed.connect(copy_status)
        label_left_out.connect(note_left_out)
