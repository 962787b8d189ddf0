from django.contrib import admin

from packages_app.models import BoxPreset


@admin.register(BoxPreset)
class BoxPresetAdmin(admin.ModelAdmin):
    list_display = ["name", "length_mm", "width_mm", "height_mm", "weight_g"]
