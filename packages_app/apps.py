from django.apps import AppConfig


class PackagesConfig(AppConfig):
    name = "packages_app"
    verbose_name = "Packages"

    def ready(self) -> None:
        from labels.printing.spool import label_left_out
        from labels.signals import status_changed
        from packages_app.bench.auto_print import after_register
        from packages_app.bench.jobs import record_left_out
        from packages_app.packages.status import copy_status
        from packages_app.signals import registered_on_form

        registered_on_form.connect(after_register)
        status_changed.connect(copy_status)
        label_left_out.connect(record_left_out)
