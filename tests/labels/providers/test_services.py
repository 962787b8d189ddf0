import pytest

from labels.providers.services import is_restricted


@pytest.mark.parametrize(
    "name",
    [
        *("USPS MediaMail", "USPS LibraryMail", "UPSMailInnovations BPMParcels", "DhlEcs DHLBPMGround", "USPS First"),
        *("USPS FirstClassMailInternational", "usps_media_mail", "ups_surepost_media", "dhl_ecommerce_bpm_ground"),
        *("ups_surepost_bound_printed_matter", "usps_priority_mail_flat_rate_envelope", "dhl_express_worldwide_doc"),
    ],
)
def test_a_service_for_certain_contents_or_packaging_is_restricted(name):
    assert is_restricted(name)


@pytest.mark.parametrize(
    "name",
    [
        *("USPS GroundAdvantage", "usps_priority", "USPS FirstClassPackageInternationalService", "UPS Ground"),
        *("FedEx FIRST_OVERNIGHT", "dhl_express_worldwide_nondoc", "DHLExpress ExpressWorldwideNonDoc", "Immediate"),
    ],
)
def test_an_ordinary_service_is_not(name):
    assert not is_restricted(name)
