"""A place that alerts are sent to."""

from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from labels.encryption import EncryptedTextField

ASCII_ONLY = RegexValidator(r"^[ -~]*\Z", _("Use only plain letters, digits and punctuation."))


class Channel(models.Model):
    class Kind(models.TextChoices):
        EMAIL = "email", _("E-mail")
        SLACK = "slack", _("Slack")
        MATTERMOST = "mattermost", _("Mattermost")
        TEAMS = "teams", _("Microsoft Teams")
        DISCORD = "discord", _("Discord")
        GOOGLE_CHAT = "google_chat", _("Google Chat")

    class Security(models.TextChoices):
        STARTTLS = "starttls", _("STARTTLS (usually port 587)")
        TLS = "tls", _("TLS (usually port 465)")
        NONE = "none", _("None")

    name = models.CharField(_("name"), max_length=60, unique=True)
    kind = models.CharField(_("kind"), max_length=20, choices=Kind, default=Kind.EMAIL)
    enabled = models.BooleanField(_("enabled"), default=True)

    webhook_url = EncryptedTextField(blank=True)

    recipients = models.JSONField(default=list, blank=True)
    sender = models.EmailField(_("from"), blank=True)
    host = models.CharField(
        _("SMTP server"),
        max_length=253,
        blank=True,
        validators=[
            RegexValidator(r"^([\w.-]+|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:]*)\Z", _("Give a host name alone."))
        ],
    )
    port = models.PositiveIntegerField(
        _("port"), default=587, validators=[MinValueValidator(1), MaxValueValidator(65_535)]
    )
    security = models.CharField(_("security"), max_length=10, choices=Security, default=Security.STARTTLS)
    username = models.CharField(_("user name"), max_length=254, blank=True, validators=[ASCII_ONLY])
    password = EncryptedTextField(blank=True)

    class Meta:
        verbose_name_plural = _("alert channels")
        verbose_name = _("alert channel")
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name
