"""The package form, opened with what another package says."""

from collections.abc import Mapping

from packages_app.models import Package
from packages_app.packages.forms.initial import form_field_of
from packages_app.packages.forms.package import PackageForm
from packages_app.packages.forms.problems import show_problems


def to_fix(package: Package, preferences: Mapping[str, str]) -> PackageForm:
    """A batch's bad row opens with its problems beside their fields."""
    if not package.problems:
        return PackageForm(package=package, preferences=preferences)
    form = PackageForm(PackageForm(package=package, preferences=preferences).initial, package=package)
    form.full_clean()
    problems = {path: words for path, words in package.problems.items() if path != "duplicate"}
    for path in problems:
        form.errors.pop(form_field_of(path), None)
    show_problems(form, problems)
    return form


def to_reship(package: Package, preferences: Mapping[str, str]) -> PackageForm:
    """Its token is the package's, so the same form sent from two tabs buys one label."""
    return PackageForm(package=package, preferences=preferences, token=f"reship-{package.pk}", quote="")


def to_repeat(package: Package, preferences: Mapping[str, str]) -> PackageForm:
    """A new order: what belonged to the old one is left out."""
    return PackageForm(
        package=package, preferences=preferences, quote="", reference="", invoice_number="", notes="", is_return=False
    )


def to_return(package: Package, preferences: Mapping[str, str]) -> PackageForm:
    fresh = dict.fromkeys(("quote", "service", "invoice_number", "notes"), "")
    return PackageForm(package=package, preferences=preferences, is_return=True, contents="returned_goods", **fresh)
