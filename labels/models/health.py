"""The state of a provider's guards, shared by all processes. Lock the row before changing it."""

from django.db import models


class Health(models.Model):
    class Circuit(models.TextChoices):
        CLOSED = "closed"
        OPEN = "open"
        HALF_OPEN = "half-open"

    provider = models.OneToOneField("labels.Provider", primary_key=True, on_delete=models.CASCADE)

    circuit = models.CharField(max_length=10, choices=Circuit, default=Circuit.CLOSED)
    generation = models.PositiveIntegerField(
        default=0, help_text="Rises with each change of circuit or URL. Older calls are not counted."
    )
    window = models.CharField(
        max_length=20, blank=True, help_text="The latest calls: x for a failure, . for a success."
    )
    failures_in_a_row = models.PositiveIntegerField(default=0)
    down_since = models.DateTimeField(null=True)
    probe_at = models.DateTimeField(null=True, help_text="When the next probe is due, or the running one is given up.")
    probe_wait_s = models.FloatField(default=0)
    last_error = models.TextField(blank=True)

    held_since = models.DateTimeField(null=True, help_text="When the account trouble began.")
    held_until = models.DateTimeField(null=True)
    throttled_until = models.DateTimeField(null=True)
    look_up_at = models.DateTimeField(null=True, help_text="The next look-up, where those have their own limit.")
    awaits_restore = models.BooleanField(default=False, help_text="A copy of whether `RestorePause` has its row.")

    ramp = models.PositiveSmallIntegerField(null=True, help_text="Calls allowed at once while recovering.")
    tokens = models.FloatField(default=0)
    tokens_at = models.DateTimeField(null=True)
    url_index = models.PositiveSmallIntegerField(default=0)

    served_at = models.DateTimeField(null=True, help_text="The last purchase that went through.")
    prompt_at = models.DateTimeField(null=True, help_text="The last call that ended within an operator's wait.")

    class Meta:
        verbose_name_plural = "health"

    def __str__(self) -> str:
        return f"Circuit {self.circuit}"

    @property
    def is_down(self) -> bool:
        """False once a probe has passed, even if no label has come along to close the circuit."""
        return self.probe_at is not None
