from packages_app.models.autofill import BoxPreset, Contact, FormPreferences
from packages_app.models.batch import Batch, SkippedRow, UnstoredRows
from packages_app.models.bench import AutoPrint, Bench
from packages_app.models.handover import Handover, LoadedBox
from packages_app.models.package import Package
from packages_app.models.preview import Draft, Layout, MethodService, SkuWeight
from packages_app.models.print_run import PrintedLabel, PrintRun
from packages_app.models.printout import Printout
from packages_app.models.sender import Sender
from packages_app.models.token import ApiToken

__all__ = [
    "ApiToken",
    "AutoPrint",
    "Batch",
    "Bench",
    "BoxPreset",
    "Contact",
    "Draft",
    "FormPreferences",
    "Handover",
    "Layout",
    "LoadedBox",
    "MethodService",
    "Package",
    "PrintRun",
    "PrintedLabel",
    "Printout",
    "Sender",
    "SkippedRow",
    "SkuWeight",
    "UnstoredRows",
]
