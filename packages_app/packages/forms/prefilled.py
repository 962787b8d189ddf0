"""The package form, prefilled from a stored package."""

from collections.abc import Mapping

from packages_app.models import Package
from packages_app.packages.forms.initial import form_field_of
from packages_app.packages.forms.options import OPTION_FIELDS
from packages_app.packages.forms.package import PackageForm
from packages_app.packages.forms.problems import show_problems


def fix_form(package: Package, preferences: Mapping[str, str]) -> PackageForm:
    """For an invalid batch row, the form opens with the row's problems as field errors."""
    if not package.problems:
        return PackageForm(package=package, preferences=preferences)
    form = PackageForm(PackageForm(package=package, preferences=preferences).initial, package=package)
    form.full_clean()
    problems = {path: message for path, message in package.problems.items() if path != "duplicate"}
    for path in problems:
        form.errors.pop(form_field_of(path), None)
    show_problems(form, problems)
    return form


def reship_form(package: Package, preferences: Mapping[str, str]) -> PackageForm:
    """The token is derived from the package, so the same form sent from two tabs buys one label."""
    return PackageForm(package=package, preferences=preferences, token=f"reship-{package.pk}", quote="")


def replacement_form(package: Package, preferences: Mapping[str, str]) -> PackageForm:
    return PackageForm(package=package, preferences=preferences, quote="")


def repeat_form(package: Package, preferences: Mapping[str, str]) -> PackageForm:
    """A new order to the same customer, with nothing but the address."""
    return PackageForm(preferences=preferences, **package.recipient_fields)


def return_form(package: Package, preferences: Mapping[str, str]) -> PackageForm:
    fresh = dict.fromkeys(("quote", "service", "invoice_number", "notes", *OPTION_FIELDS), "")
    return PackageForm(package=package, preferences=preferences, is_return=True, contents="returned_goods", **fresh)
