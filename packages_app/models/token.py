"""API tokens. Only a hash of each secret is stored."""

import hashlib
import secrets
from contextlib import suppress
from datetime import timedelta

from django.db import DatabaseError, models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from labels.compiled_queries import compiled

RECORD_USE_EVERY = timedelta(minutes=5)


def _digest(secret: str) -> str:
    # A secret is 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class ApiToken(models.Model):
    name = models.CharField(_("name"), max_length=100, help_text=_("Who uses it. Shown in a package's history."))
    digest = models.CharField(max_length=64, unique=True, editable=False)
    hint = models.CharField(_("starts with"), max_length=8, editable=False)
    created_at = models.DateTimeField(_("created at"), default=timezone.now, editable=False)
    last_used_at = models.DateTimeField(_("last used"), null=True, editable=False)
    revoked_at = models.DateTimeField(_("revoked"), null=True, editable=False)

    class Meta:
        verbose_name_plural = _("API tokens")
        verbose_name = _("API token")

    def __str__(self) -> str:
        return self.name

    @classmethod
    def issue(cls, name: str) -> str:
        """Make a token and return its secret, which cannot be read again."""
        token = cls(name=name)
        secret = token.new_secret()
        token.full_clean()
        token.save()
        return secret

    @classmethod
    def find(cls, secret: str) -> "ApiToken | None":
        return next(iter(_valid_tokens(_digest(secret))), None)

    def record_use(self) -> None:
        now = timezone.now()
        if self.last_used_at is None or now - self.last_used_at > RECORD_USE_EVERY:
            with suppress(DatabaseError):  # On a full disk, labels can still be fetched.
                ApiToken.objects.filter(pk=self.pk).update(last_used_at=now)

    def new_secret(self) -> str:
        secret = f"lk_{secrets.token_urlsafe(32)}"
        self.digest, self.hint = _digest(secret), secret[:8]
        return secret

    @property
    def actor(self) -> str:
        return f"API: {self.name}"


_valid_tokens = compiled(lambda digest: ApiToken.objects.filter(digest=digest, revoked_at=None))


class SecretRequest(models.Model):
    """A form that has made a secret, so that sending it again makes no other."""

    key = models.UUIDField(primary_key=True, help_text="A digest of the form as it was sent.")

    def __str__(self) -> str:
        return str(self.key)
