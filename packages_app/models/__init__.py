from packages_app.models.autofill import BoxPreset, Contact, FormPreferences
from packages_app.models.batch import Batch, SkippedRow, StagedRows, StoreJob
from packages_app.models.bench import AutoPrint, Bench
from packages_app.models.handover import Handover, LoadedBox
from packages_app.models.missing import MissingPackage
from packages_app.models.package import Package
from packages_app.models.print_run import PrintedLabel, PrintRun
from packages_app.models.printout import Printout
from packages_app.models.sender import Sender
from packages_app.models.token import ApiToken
from packages_app.models.upload import Layout, MethodService, SkuWeight, Upload

__all__ = [
    "ApiToken",
    "AutoPrint",
    "Batch",
    "Bench",
    "BoxPreset",
    "Contact",
    "FormPreferences",
    "Handover",
    "Layout",
    "LoadedBox",
    "MethodService",
    "MissingPackage",
    "Package",
    "PrintRun",
    "PrintedLabel",
    "Printout",
    "Sender",
    "SkippedRow",
    "SkuWeight",
    "StagedRows",
    "StoreJob",
    "Upload",
]
