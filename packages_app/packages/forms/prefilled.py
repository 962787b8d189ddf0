"""The package form, opened with what another package says."""

from collections.abc import Mapping

from packages_app.models import Package
from packages_app.packages.forms.package import PackageForm
from packages_app.packages.forms.problems import show_problems
from packages_app.packages.forms.typed import form_field_of


def to_fix(package: Package, habits: Mapping[str, str]) -> PackageForm:
    """A batch's bad row opens with its problems beside their fields."""
    if not package.problems:
        return PackageForm(package=package, habits=habits)
    form = PackageForm(PackageForm(package=package, habits=habits).initial, package=package)
    form.full_clean()
    problems = {path: words for path, words in package.problems.items() if path != "duplicate"}
    for path in problems:
        form.errors.pop(form_field_of(path), None)
    show_problems(form, problems)
    return form


def to_reship(package: Package, habits: Mapping[str, str]) -> PackageForm:
    """Its token is the package's, so the same form sent from two tabs buys one label."""
    return PackageForm(package=package, habits=habits, token=f"reship-{package.pk}", quote="")


def to_repeat(package: Package, habits: Mapping[str, str]) -> PackageForm:
    """A new order: what belonged to the old one is left out."""
    return PackageForm(
        package=package, habits=habits, quote="", reference="", invoice_number="", notes="", is_return=False
    )


def to_return(package: Package, habits: Mapping[str, str]) -> PackageForm:
    fresh = dict.fromkeys(("quote", "service", "invoice_number", "notes"), "")
    return PackageForm(package=package, habits=habits, is_return=True, contents="returned_goods", **fresh)
