from django.apps import AppConfig
from django.db.models.signals import pre_delete


class PackagesConfig(AppConfig):
    name = "packages_app"
    verbose_name = "Packages"

    def ready(self) -> None:
        from labels.printing.spool import job_sent, label_left_out
        from labels.signals import labels_amended, stage_changed, status_changed
        from packages_app.bench.auto_print import after_register
        from packages_app.bench.jobs import forget_unsent, record_left_out, withdraw_stopped
        from packages_app.bench.printouts import record_carrier_scan, record_sent
        from packages_app.orders import refreshing
        from packages_app.orders.following import receivers
        from packages_app.packages.changed import on_labels_amended
        from packages_app.packages.status import copy_status
        from packages_app.shops import receivers as shop_receivers
        from packages_app.signals import (
            order_warning_raised,
            package_edited,
            package_registered,
            registered_on_form,
            rows_cancelled,
        )

        registered_on_form.connect(after_register)
        labels_amended.connect(on_labels_amended)
        status_changed.connect(copy_status)
        status_changed.connect(receivers.on_status_changed)
        package_registered.connect(receivers.on_package_registered)
        package_edited.connect(receivers.on_package_edited)
        rows_cancelled.connect(receivers.on_rows_cancelled)
        order_warning_raised.connect(withdraw_stopped)
        label_left_out.connect(record_left_out)
        job_sent.connect(record_sent)
        stage_changed.connect(record_carrier_scan)
        pre_delete.connect(forget_unsent, sender="labels.Printer")
        shop_receivers.connect()
        refreshing.connect()
