"""What the database's clock read when it was last checked, so that a step back is noticed. It has one row."""

from django.db import models


class ClockCheck(models.Model):
    at = models.DateTimeField()
    timer = models.JSONField(help_text="The time that has really passed since then.")

    def __str__(self) -> str:
        return f"Clock checked at {self.at}"
