"""Leave wording out of migrations. A label, a help text or a choice's name changes nothing in the database."""

from typing import Any

from django.db import models
from django.db.migrations.autodetector import MigrationAutodetector

NAMES = ("verbose_name", "verbose_name_plural")


class SchemaAutodetector(MigrationAutodetector):
    def deep_deconstruct(self, obj: Any) -> Any:
        parts = super().deep_deconstruct(obj)
        if isinstance(obj, models.Field):
            _path, _args, options = parts
            for name in ("verbose_name", "help_text"):
                options.pop(name, None)
            if isinstance(options.get("choices"), list):
                options["choices"] = [value for value, _name in obj.flatchoices]
        return parts

    def generate_altered_options(self) -> None:
        for key in self.from_state.models.keys() & self.to_state.models.keys():
            old, new = self.from_state.models[key].options, self.to_state.models[key].options
            for name in NAMES:
                old.pop(name, None)
                if name in new:
                    old[name] = new[name]
        super().generate_altered_options()
