"""Estimated prices, shown when a provider is down and has no earlier quote for a shipment."""

from django.contrib import admin

from labels.models import Estimate


@admin.register(Estimate)
class EstimateAdmin(admin.ModelAdmin):
    list_display = ["service", "provider", "country", "region", "up_to_g", "amount", "currency", "days"]
    list_editable = ["amount", "days"]
    list_filter = ["provider", "country"]
    save_as = True
