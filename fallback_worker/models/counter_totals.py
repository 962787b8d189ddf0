"""Running totals that outlive the rows they were counted from. The table has one row at most."""

from django.db import models


class CounterTotals(models.Model):
    id = models.PositiveSmallIntegerField(primary_key=True, default=1)
    calls = models.JSONField(default=dict, help_text="By provider, call and outcome.")
    calls_before = models.DateTimeField(null=True, help_text="Attempts started before this are counted.")
    events = models.JSONField(default=dict, help_text="By kind.")
    events_through = models.BigIntegerField(default=0, help_text="Events up to this id are counted.")
    latest_event = models.BigIntegerField(default=0, help_text="The highest id when this row was written.")
    updated_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Totals at {self.updated_at}"
