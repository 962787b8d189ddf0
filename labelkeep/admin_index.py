"""Where each of the admin's pages is listed, and the line that describes it. A test fails for one that is missing."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _


class Group(NamedTuple):
    heading: Promise
    descriptions: dict[str, Promise]  # By the model's label.


Section = list[Group]

SETTINGS: Section = [
    Group(
        _("Shipping"),
        {
            "labels.provider": _("The accounts that labels are bought from."),
            "packages_app.sender": _("The addresses that packages are sent from."),
            "packages_app.shop": _("The shops that orders come from and tracking goes back to."),
            "packages_app.boxpreset": _("The boxes you pack in, with their size and weight."),
            "labels.estimate": _("Prices to show while a provider is down."),
        },
    ),
    Group(
        _("Printing"),
        {
            "labels.printer": _("Printers that Labelkeep sends to directly."),
            "packages_app.bench": _("Each packing station, with its printer and paper."),
            "labels.sitesettings": _("Pounds or kilograms, and the language of printed papers."),
            "labels.logo": _("The picture on house labels and packing slips."),
        },
    ),
    Group(
        _("People and programs"),
        {
            "access.person": _("Who can sign in, and who is an admin."),
            "packages_app.apitoken": _("Keys that let other programs use Labelkeep."),
            "fallback_worker.endpoint": _("Programs to tell when a label or package changes."),
        },
    ),
    Group(
        _("This site"),
        {
            "fallback_worker.channel": _("Where alerts are sent, by e-mail or chat."),
            "fallback_worker.monitoring": _("How long trouble must last before you are told."),
            "backup.schedule": _("Where and when a copy of everything is saved."),
            "retention.policy": _("How long addresses and files are kept."),
            "retention.erasure": _("Remove one person’s addresses when they ask."),
        },
    ),
]
INSPECT: Section = [
    Group(
        _("Labels and postage"),
        {
            "labels.label": _("Why a label is waiting. Retry, move or cancel it."),
            "labels.attempt": _("Every call to a provider, and its answer."),
            "labels.void": _("Labels being voided for a refund."),
            "labels.manifest": _("The carriers’ lists of what a driver picks up."),
            "packages_app.package": _("Everything that is stored about a package."),
        },
    ),
    Group(
        _("Shops and webhooks"),
        {
            "packages_app.shopsync": _("When each shop’s orders were last read."),
            "packages_app.trackingnotice": _("Tracking numbers sent to shops, or still to send."),
            "fallback_worker.webhookdelivery": _("Events sent to other programs, or still to send."),
        },
    ),
    Group(
        _("What happened"),
        {
            "access.activity": _("Who registered, printed or voided what."),
            "fallback_worker.alert": _("Trouble that was reported, and who was told."),
            "backup.restore": _("What a restored backup lacks, and resuming after it."),
        },
    ),
]


@dataclass(frozen=True)
class Entry:
    name: str
    url: str
    description: Promise


def groups(section: Section, app_list: list[dict[str, Any]]) -> list[tuple[Promise, list[Entry]]]:
    """The section's headings, each with those of its pages that are in the user's `app_list`."""
    allowed = {page["model"]._meta.label_lower: page for app in app_list for page in app["models"] if page["admin_url"]}
    found = []
    for heading, descriptions in section:
        pages = [(allowed[key], text) for key, text in descriptions.items() if key in allowed]
        if pages:
            found.append((heading, [Entry(page["name"], page["admin_url"], text) for page, text in pages]))
    return found
