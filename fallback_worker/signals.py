from django.dispatch import Signal

# Sent before `celery worker` or `celery beat` first uses the database. A receiver may exit to refuse the start.
celery_command_starting = Signal()

# Sent after that by `celery worker`, before it starts its threads.
celery_worker_starting = Signal()
