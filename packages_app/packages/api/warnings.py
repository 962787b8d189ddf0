"""What a page would warn of, for the reply to a call that has succeeded."""

from typing import Literal, Self

from pydantic import BaseModel, Field

from labels.manifests.actions import may_be_manifested
from packages_app.models import Package
from packages_app.packages.api.schemas import StoredPackage
from packages_app.packages.editing import boxes_going_elsewhere
from packages_app.packages.tracking import with_the_carrier


class PackageWarning(BaseModel):
    code: Literal["old_address", "label_used", "shipped", "loaded", "manifested"]
    message: str
    package_id: int = Field(description="The package that it is about, which may be another of the `boxes`.")


class PackageWithWarnings(StoredPackage):
    warnings: list[PackageWarning] = Field(description="The call succeeded, but a person should know these.")

    @classmethod
    def after_fix(cls, package: Package) -> Self:
        return cls(**dict(StoredPackage.of(package)), warnings=list(map(_old_address, boxes_going_elsewhere(package))))

    @classmethod
    def after_void(cls, package: Package) -> Self:
        return cls(**dict(StoredPackage.of(package)), warnings=_already_on_its_way(package) + _manifested(package))


def _old_address(box: Package) -> PackageWarning:
    message = f"Box {box.piece} of {box.pieces} keeps another address, since its label is or may be bought."
    return PackageWarning(code="old_address", message=message, package_id=box.pk)


def _already_on_its_way(package: Package) -> list[PackageWarning]:
    if tracking := with_the_carrier(package.label):
        message = f"Its tracking says '{tracking.stage}'. The carrier has used this label, so a refund is unlikely."
        return [PackageWarning(code="label_used", message=message, package_id=package.pk)]
    if package.shipped_at:
        message = "It has been shipped. The carrier may return it or charge for it."
        return [PackageWarning(code="shipped", message=message, package_id=package.pk)]
    if package.loaded_at:
        message = "It is on a truck, whose handover cannot be closed until it is taken off."
        return [PackageWarning(code="loaded", message=message, package_id=package.pk)]
    return []


def _manifested(package: Package) -> list[PackageWarning]:
    if not may_be_manifested(package.label):
        return []
    message = "It was sent for the carrier's manifest, so the refund may be refused."
    return [PackageWarning(code="manifested", message=message, package_id=package.pk)]
