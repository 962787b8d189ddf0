import pytest
from django.core.cache import cache
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from labelkeep.sandbox import Fault
from labelkeep.status import hourly_stats
from labels.models import Label, Void
from packages_app.models import Package
from tests.support.labels import fresh, one_round, run_for
from tests.support.status import stored

pytestmark = pytest.mark.usefixtures("sender")
ACT = "/status/attention/"


def confirm(client, **fields):
    version = client.post(ACT, fields).context["version"]
    return client.post(ACT, fields | {"confirmed": version}, follow=True)


@pytest.fixture
def bad_row(sender):
    fields = {"reference": "BAD", "recipient_fields": {}, "problems": {"weight_g": "Give a weight."}}
    return Package.objects.create(sender=sender, status="needs_attention", **fields)


def test_only_admins_see_it_and_acting_takes_a_permission(operator, provider, django_user_model):
    posts = [ACT, "/status/voids/", *(f"/status/providers/{provider.pk}/{end}/" for end in ("pause", "move", "probe"))]
    assert operator.get("/status/", follow=True).status_code == 403
    django_user_model.objects.update(is_staff=True)

    assert "Pause" not in operator.get("/status/").text
    assert {operator.post(path).status_code for path in posts} == {403}


def test_queries_do_not_grow_with_providers_or_packages(
    worker, admin_client, refused, provider, make_provider, sandbox
):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            assert admin_client.get("/status/").status_code == 200
        return len(captured)

    stored(provider, "A")
    few = queries()
    other = make_provider("other", sandbox)
    sandbox.switches.refuse = True
    stored(other, *"BCD")
    one_round(other)
    stored(other, *"EFG")

    assert queries() == few


def test_hours_count_labels_and_failures_and_forget_them_after_a_day(provider, house, sandbox, clock):
    def totals(of):
        stats = [hour[of.pk] for hour in hourly_stats.last_day(timezone.now()).values() if of.pk in hour]
        return sum(each.labels for each in stats), sum(each.failures for each in stats)

    cache.clear()
    sandbox.script(Fault.LOSE_REPLY)
    stored(provider, "A", "B")
    stored(house, "C")
    run_for(clock, 60, provider, tick_s=20)
    clock.shift(7200)
    assert totals(provider) == totals(provider) == (2, 1)
    assert totals(house) == (1, 0)
    clock.shift(23 * 3600)
    assert totals(provider) == (0, 0)
    cache.clear()


def test_a_paused_provider_is_sent_nothing_until_it_is_resumed(admin_client, provider):
    stored(provider, "A")
    admin_client.post(f"/status/providers/{provider.pk}/pause/")
    assert not one_round(provider)
    admin_client.post(f"/status/providers/{provider.pk}/resume/")
    assert one_round(provider)


def test_moving_warns_of_house_labels_and_names_the_one_in_doubt(admin_client, provider, house, sandbox, clock):
    sandbox.script(Fault.LOSE_REPLY)
    [doubtful] = stored(provider, "DOUBT-1")
    one_round(provider)
    [plain] = stored(provider, "PLAIN-1")
    path = f"/status/providers/{provider.pk}/move/"
    assert "not postage" in admin_client.get(path).text
    assert fresh(plain.label).provider == provider

    page = admin_client.post(path, {"target": house.pk}).text

    assert "DOUBT-1" in page
    assert "PLAIN-1" not in page
    assert (fresh(plain.label).provider, fresh(doubtful.label).provider) == (house, provider)


def test_retrying_all_joins_the_backlog_and_never_ends_a_doubt(admin_client, refused, in_doubt, bad_row):
    page = confirm(admin_client, action="retry", all="")

    assert [package.reference for *_, packages in page.context["groups"] for package in packages] == ["DOUBT", "BAD"]
    assert fresh(refused.label).status == "pending"
    assert refused.label.priority > Label.URGENT
    assert fresh(in_doubt.label).awaits_decision


def test_cancelling_takes_only_the_chosen_reason_or_rows(admin_client, refused, in_doubt, bad_row):
    confirm(admin_client, action="cancel", all="", reason="invalid")
    assert (fresh(bad_row).status, fresh(refused).status) == ("cancelled", "needs_attention")

    page = confirm(admin_client, action="cancel", package=[refused.pk, in_doubt.pk, bad_row.pk])

    assert (fresh(refused).status, fresh(in_doubt).status) == ("cancelled", "needs_attention")
    assert "1 package was cancelled" in page.text
    assert "2 packages stayed behind" in page.text


def test_a_list_that_grew_since_it_was_shown_needs_a_new_confirmation(admin_client, refused, request):
    fields = {"action": "cancel", "all": ""}
    version = admin_client.post(ACT, fields).context["version"]
    request.getfixturevalue("bad_row")

    assert "The list changed" in admin_client.post(ACT, fields | {"confirmed": version}).text
    assert fresh(refused).status == "needs_attention"


def test_dead_letters_move_to_the_chosen_provider(admin_client, refused, house):
    assert "1 label was moved to own" in confirm(admin_client, action="move", package=refused.pk, target=house.pk).text
    assert fresh(refused.label).provider == house


def test_there_is_no_bulk_decision_for_labels_in_doubt(admin_client, in_doubt):
    assert admin_client.post(ACT, {"action": "not_bought", "all": ""}).status_code == 400


def test_a_void_done_by_hand_is_ticked_off(admin_client, house):
    [package] = stored(house, "A")
    void = Void.objects.create(
        label=package.label, provider=house, account=house.account, tracking_number="TN-77", state="by_hand"
    )
    assert "TN-77" in admin_client.get("/status/").text

    assert "TN-77" not in admin_client.post("/status/voids/", {"void": void.pk}, follow=True).text
    assert fresh(void).state == "done"


def test_labels_that_wait_for_a_price_have_their_own_tab_and_bulk_actions(admin_client, refused, in_doubt):
    Label.objects.filter(pk=refused.label_id).update(reason_code="price")
    assert "Price to approve" in admin_client.get("/status/").text

    confirm(admin_client, action="cancel", all="", reason="price")

    assert (fresh(refused).status, fresh(in_doubt).status) == ("cancelled", "needs_attention")


def test_a_spare_that_is_being_refunded_is_listed_but_cannot_be_ticked_off(admin_client, house):
    [package] = stored(house, "A")
    fields = {"tracking_number": "TN-78", "state": "refunding", "spare": True}
    void = Void.objects.create(label=package.label, provider=house, account=house.account, **fields)

    page = admin_client.post("/status/voids/", {"void": void.pk}, follow=True).text

    assert all(words in page for words in ('id="voids"', "TN-78", "is not paid yet: 1,"))
    assert fresh(void).state == "refunding"
