from django.contrib import admin

from packages_app.models import Bench


@admin.register(Bench)
class BenchAdmin(admin.ModelAdmin):
    list_display = ["name", "prints_to", "paper", "auto", "slips"]
    list_select_related = ["printer"]
    radio_fields = {"auto": admin.VERTICAL}

    def prints_to(self, bench: Bench) -> str:
        return str(bench.printer or "The browser's dialog")

    def paper(self, bench: Bench) -> str:
        return bench.paper_name
