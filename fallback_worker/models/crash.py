"""Where background work has lately failed with an unexpected error."""

from django.db import models


class Crash(models.Model):
    place = models.CharField(max_length=200, unique=True)
    error = models.CharField(max_length=200, help_text="Only its type: its text could quote an address or a key.")
    count = models.PositiveBigIntegerField(default=0)
    first_at = models.DateTimeField()
    last_at = models.DateTimeField()

    class Meta:
        verbose_name_plural = "crashes"

    def __str__(self) -> str:
        return f"{self.error} in {self.place}"
