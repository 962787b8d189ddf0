from fallback_worker.registry import task
from labelkeep.backup import backups


@task(every_s=60)
def back_up() -> None:
    backups.run_nightly_if_due()
