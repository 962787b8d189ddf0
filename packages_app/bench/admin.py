from django.contrib import admin
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from packages_app.models import Bench


@admin.register(Bench)
class BenchAdmin(admin.ModelAdmin):
    list_display = ["name", "prints_to", "paper", "auto", "slips"]
    list_select_related = ["printer"]
    radio_fields = {"auto": admin.VERTICAL}

    @admin.display(description=gettext_lazy("prints to"))
    def prints_to(self, bench: Bench) -> str:
        return str(bench.printer or _("The browser's dialog"))

    @admin.display(description=gettext_lazy("paper"))
    def paper(self, bench: Bench) -> str:
        return bench.paper_name
