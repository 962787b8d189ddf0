"""A place that alerts are sent to."""

from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models

from labels.encryption import EncryptedTextField

ASCII_ONLY = RegexValidator(r"^[ -~]*\Z", "Use only plain letters, digits and punctuation.")


class Channel(models.Model):
    class Kind(models.TextChoices):
        EMAIL = "email", "E-mail"
        SLACK = "slack"
        MATTERMOST = "mattermost"
        TEAMS = "teams", "Microsoft Teams"
        DISCORD = "discord"
        GOOGLE_CHAT = "google_chat"

    class Security(models.TextChoices):
        STARTTLS = "starttls", "STARTTLS (usually port 587)"
        TLS = "tls", "TLS (usually port 465)"
        NONE = "none", "None"

    name = models.CharField(max_length=60, unique=True)
    kind = models.CharField(max_length=20, choices=Kind, default=Kind.EMAIL)
    enabled = models.BooleanField(default=True)

    webhook_url = EncryptedTextField(blank=True)

    recipients = models.JSONField(default=list, blank=True)
    sender = models.EmailField("from", blank=True)
    host = models.CharField(
        "SMTP server",
        max_length=253,
        blank=True,
        validators=[RegexValidator(r"^([\w.-]+|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:]*)\Z", "Give a host name alone.")],
    )
    port = models.PositiveIntegerField(default=587, validators=[MinValueValidator(1), MaxValueValidator(65_535)])
    security = models.CharField(max_length=10, choices=Security, default=Security.STARTTLS)
    username = models.CharField("user name", max_length=254, blank=True, validators=[ASCII_ONLY])
    password = EncryptedTextField(blank=True)

    class Meta:
        verbose_name = "alert channel"
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name
