from labels.pricing.services import default_service_title
from tests.support.labels import new_label, one_round


def test_the_default_service_is_named_once_a_label_that_asked_for_none_was_sold(provider, make_provider, sandbox):
    new_label(provider, "A-1", service="Priority")
    one_round(provider)
    assert default_service_title(provider) == f"Default service at {provider.name}"

    new_label(provider, "A-2")
    one_round(provider)
    assert default_service_title(provider) == "Default service (last time Ground)"
    assert default_service_title(make_provider("other", sandbox)) == "Default service at other"
