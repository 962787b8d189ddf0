from django.db import models


class SetupLink(models.Model):
    """The token that lets a visitor create the first admin. It is deleted when it is used."""

    token = models.CharField(max_length=64)

    def __str__(self) -> str:
        return "Set-up link"
