import pytest

from labels.models import Provider, Tracking
from packages_app.models import Package
from packages_app.packages import actions
from tests.packages_app.shops.steps import number, order, print_labels, printed, sync, tell

pytestmark = pytest.mark.usefixtures("transactional_db", "house")


@pytest.fixture
def lost(stand_in, connect):
    connect(stand_in)
    reference = stand_in.place()
    sync()
    [package] = printed(reference)
    return package


def form_of(client, package, action="replacement"):
    url = f"/packages/{package.pk}/{action}/"
    form = client.get(url).context["form"]
    return url, {field.name: field.value() for field in form if field.value()}


def test_the_buyer_hears_of_one_replacement_once_and_nothing_is_voided(operator, stand_in, lost):
    tell(), sync()
    (url, form), (_url, other_tab) = form_of(operator, lost), form_of(operator, lost)
    led_to = {operator.post(url, each).url for each in (form, form, other_tab)}
    new = Package.objects.get(replacement_for=lost)
    assert led_to == {new.get_absolute_url()}
    assert (new.order, new.reference, new.items) == (lost.order, lost.reference, lost.items)
    assert new.items
    for one, other in ((lost, new), (new, lost)):
        assert f'href="{other.get_absolute_url()}"' in operator.get(one.get_absolute_url()).text

    tell()
    assert len(stand_in.told(lost.reference)) == 1
    print_labels(new)
    tell(), sync(), tell()
    _first, second = stand_in.told(lost.reference)
    assert number(new) in second
    assert list(Package.objects.values_list("status", "warning")) == [("ready", "")] * 2

    Tracking.objects.create(label=new.label, provider=new.label.provider, stage="delivered")
    for page in ("/orders/?status=all", order(lost.reference).get_absolute_url()):
        assert ">Delivered</span>" in operator.get(page).text


def test_a_buyer_who_never_heard_of_the_first_hears_only_of_the_second(operator, stand_in, lost):
    operator.post(*form_of(operator, lost))
    print_labels(new := Package.objects.get(replacement_for=lost))
    tell()
    [text] = stand_in.told(lost.reference)
    assert (number(new) in text, number(lost) in text) == (True, False)


def test_a_waiting_replacement_outlasts_the_shop_calling_the_order_shipped(operator, stand_in, lost):
    Provider.objects.update(paused=True)
    operator.post(*form_of(operator, lost))
    stand_in.ship_by_hand(lost.reference)
    sync(), tell()
    assert Package.objects.get(replacement_for=lost).status == "pending"


def test_a_voided_replacement_is_sent_again_by_only_one_way(operator, lost):
    operator.post(*form_of(operator, lost))
    actions.cancel_or_void(voided := Package.objects.get(replacement_for=lost), "olga")
    ways = form_of(operator, voided, "reship"), form_of(operator, lost)
    assert len({operator.post(*way).url for way in ways}) == 1
    assert Package.objects.filter(replacement_for=lost, status="ready").count() == 1
