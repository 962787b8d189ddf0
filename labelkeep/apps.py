from django.apps import AppConfig
from django.contrib.admin import apps as admin_apps

from fallback_worker.signals import celery_command_starting, celery_worker_starting
from labelkeep.cli.startup import prepare_for_celery_command, prepare_worker


class SiteConfig(AppConfig):
    name = "labelkeep"
    default = True

    def ready(self) -> None:
        celery_command_starting.connect(prepare_for_celery_command)
        celery_worker_starting.connect(prepare_worker)


class AdminConfig(admin_apps.AdminConfig):
    default_site = "labelkeep.admin_site.AdminSite"
    default = False
