from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from labels.models import Event


class SignInAttempt(models.Model):
    """A sign-in that failed, or is being checked."""

    name = models.CharField(max_length=64, db_index=True, help_text="A keyed hash: people type passwords there too.")
    source = models.CharField(max_length=64, help_text="The address, or the mark of a known browser.")
    known_browser = models.BooleanField()
    at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"Sign-in attempt {self.pk}"


class Person(User):
    """An account. An admin is Django's staff and superuser at once, and an operator is neither."""

    class Role(models.TextChoices):
        OPERATOR = "operator", _("Operator")
        ADMIN = "admin", _("Admin")

    class Meta:
        verbose_name = _("person")
        proxy = True
        verbose_name_plural = _("people")

    @property
    def role(self) -> Role:
        return self.Role.ADMIN if self.is_superuser else self.Role.OPERATOR

    @role.setter
    def role(self, role: str) -> None:
        self.is_staff = self.is_superuser = role == self.Role.ADMIN


class Activity(Event):
    """The events that a person or an API token caused."""

    class Meta:
        verbose_name_plural = _("activity records")
        proxy = True
        verbose_name = _("activity record")
