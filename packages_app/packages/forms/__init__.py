from packages_app.packages.forms.address import AddressForm
from packages_app.packages.forms.decision import BoughtForm, LabelFileForm
from packages_app.packages.forms.package import PackageForm

__all__ = ["AddressForm", "BoughtForm", "LabelFileForm", "PackageForm"]
