from packages_app.models.autofill import BoxPreset, Contact, FormPreferences
from packages_app.models.batch import Batch, QueuedOrder, SkippedRow, StoreJob
from packages_app.models.bench import AutoPrint, Bench
from packages_app.models.handover import Handover, LoadedBox
from packages_app.models.missing import MissingPackage, RestoreGap
from packages_app.models.order import Order, OrderReason, OrderStatus
from packages_app.models.package import Package
from packages_app.models.picking import OrderPrintout, PickList
from packages_app.models.postage import PostageEntry, PostageProgress, PostageTotal
from packages_app.models.print_run import PrintedLabel, PrintRun
from packages_app.models.printout import Printout
from packages_app.models.product import Product
from packages_app.models.results_export import ResultsExport
from packages_app.models.rule import Rule
from packages_app.models.search_word import OrderWord, PackageWord
from packages_app.models.sender import Sender
from packages_app.models.ship_decision import ShipDecision
from packages_app.models.shop import Shop, ShopSync, SyncedOrder, TrackingNotice
from packages_app.models.token import ApiToken
from packages_app.models.upload import Layout, MethodService, Upload, UploadPart, UploadRow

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
    "Order",
    "OrderPrintout",
    "OrderReason",
    "OrderStatus",
    "OrderWord",
    "Package",
    "PackageWord",
    "PickList",
    "PostageEntry",
    "PostageProgress",
    "PostageTotal",
    "PrintRun",
    "PrintedLabel",
    "Printout",
    "Product",
    "QueuedOrder",
    "RestoreGap",
    "ResultsExport",
    "Rule",
    "Sender",
    "ShipDecision",
    "Shop",
    "ShopSync",
    "SkippedRow",
    "StoreJob",
    "SyncedOrder",
    "TrackingNotice",
    "Upload",
    "UploadPart",
    "UploadRow",
]
