from labels.models.attempt import Attempt, CallKind, Outcome
from labels.models.clock_check import ClockCheck
from labels.models.health import Health
from labels.models.job import Job
from labels.models.label import CustomsForm, Event, Label, LabelFile, Reason, Status, Step
from labels.models.logo import Logo
from labels.models.manifest import Manifest, ManifestFile
from labels.models.pricing import Estimate, Quote
from labels.models.printer import Printer, PrintJob
from labels.models.provider import Provider, Serial
from labels.models.restore import RestorePause
from labels.models.site_settings import SiteSettings, Units
from labels.models.tracking import Tracking, TrackingStage
from labels.models.void import Void

__all__ = [
    "Attempt",
    "CallKind",
    "ClockCheck",
    "CustomsForm",
    "Estimate",
    "Event",
    "Health",
    "Job",
    "Label",
    "LabelFile",
    "Logo",
    "Manifest",
    "ManifestFile",
    "Outcome",
    "PrintJob",
    "Printer",
    "Provider",
    "Quote",
    "Reason",
    "RestorePause",
    "Serial",
    "SiteSettings",
    "Status",
    "Step",
    "Tracking",
    "TrackingStage",
    "Units",
    "Void",
]
