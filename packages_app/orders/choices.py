"""What an operator has chosen and typed in a preview. Text is kept as typed, so a slip loses nothing."""

from dataclasses import dataclass, field

from django.utils import timezone

from labels.serialization import Serializable
from packages_app.models import Upload


@dataclass(kw_only=True)
class Choices(Serializable):
    settings: dict[str, str] = field(default_factory=dict)  # Provider, sender, and defaults for the file's gaps.
    mapping: dict[str, str] | None = None  # By column. None until the operator has saved one.
    no_header: bool | None = None
    row_weights: dict[str, str] = field(default_factory=dict)
    sku_weights: dict[str, str] = field(default_factory=dict)
    service: dict[str, str] = field(default_factory=dict)  # By provider, since each has its own names.
    methods: dict[str, dict[str, str]] = field(default_factory=dict)  # Services by provider, then shipping method.
    ship_again: list[int] = field(default_factory=list)

    def save_to(self, upload: Upload) -> None:
        upload.choices = self.to_json()
        Upload.objects.filter(pk=upload.pk).update(choices=upload.choices, changed_at=timezone.now())
