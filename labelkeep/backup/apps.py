from django.apps import AppConfig


class BackupConfig(AppConfig):
    name = "labelkeep.backup"
    verbose_name = "Backups"

    def ready(self) -> None:
        from fallback_worker.monitoring import problems
        from labelkeep.backup.problems import current

        problems.EXTRA_CHECKS.append(current)
