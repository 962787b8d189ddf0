"""The settings that an adapter declares for itself. They are stored in `Provider.adapter_settings`."""

from typing import Any, ClassVar

import pydantic
from django.core.exceptions import ValidationError
from django.core.validators import MaxLengthValidator
from pydantic_core import ErrorDetails

from labels.models import Provider

SETTING_TYPES = (str, bool, int, float)


class AdapterSettings(pydantic.BaseModel):
    """Each field is a key in the site file and a field in the admin, which shows its `title` and `description`."""

    model_config = pydantic.ConfigDict(frozen=True, strict=True, allow_inf_nan=False)

    admin_heading: ClassVar[str] = ""  # Empty: the adapter's title.
    admin_description: ClassVar[str] = ""

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        super().__pydantic_init_subclass__(**kwargs)
        reserved = {field.name for field in Provider._meta.fields} | {"same_account", "new_key", "remove_key"}
        for name, field in cls.model_fields.items():
            if name in reserved:
                raise TypeError(f"{cls.__name__}.{name}: every provider already has a setting of this name.")
            if field.annotation not in SETTING_TYPES:
                raise TypeError(f"{cls.__name__}.{name} must be a str, bool, int or float.")
            if field.is_required():  # A provider that was saved before the setting existed must still load.
                raise TypeError(f"{cls.__name__}.{name} needs a default.")

    @classmethod
    def clean(cls, values: object) -> dict[str, Any]:
        """Return the values to store, without defaults and unknown keys, or raise Django's ValidationError."""
        try:
            return cls.model_validate(values).model_dump(exclude_defaults=True)
        except pydantic.ValidationError as error:
            raise ValidationError(dict(map(_field_error, error.errors()))) from None


def _field_error(error: ErrorDetails) -> tuple[str, ValidationError]:
    name = str(error["loc"][0]) if error["loc"] else "__all__"
    if error["type"] == "string_too_long":  # Worded as for the provider's other fields.
        lengths = {"limit_value": error["ctx"]["max_length"], "show_value": len(error["input"])}
        return name, ValidationError(MaxLengthValidator.message, params=lengths)
    return name, ValidationError(error["msg"].removeprefix("Value error, "))
