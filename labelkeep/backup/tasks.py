from fallback_worker.celery import app
from fallback_worker.tasks import Sweep
from labelkeep.backup import backups


@app.task(base=Sweep)
def back_up() -> None:
    backups.nightly()
