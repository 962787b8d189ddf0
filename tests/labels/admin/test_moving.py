import pytest

from labels.models import Label, Status, Step
from tests.support.labels import fresh, paused_provider

LIST = "/admin/labels/label/"


@pytest.fixture
def providers(db):
    return [paused_provider(name) for name in "AB"]


def move(client, labels, **answers):
    ticked = {"action": "move", "_selected_action": [label.pk for label in labels]}
    return client.post(LIST, ticked | answers, follow=True)


def test_only_labels_known_not_to_be_bought_move_and_the_rest_are_named(admin_client, submit, providers):
    source, target = providers
    waiting, in_doubt, cancelled, unticked = submit(source, "WAITING", "DOUBT", "CANCELLED", "UNTICKED")
    Label.objects.filter(pk=in_doubt.pk).update(step=Step.BUY_SENT)
    Label.objects.filter(pk=cancelled.pk).update(status=Status.CANCELLED, next_attempt_at=None)
    labels = [waiting, in_doubt, cancelled, *submit(target, "THERE")]

    page = move(admin_client, labels, confirmed="yes", target=target.pk)

    assert [fresh(label).provider for label in (waiting, in_doubt, cancelled, unticked)] == [target, *[source] * 3]
    assert [str(message) for message in page.context["messages"]] == [
        "1 label was moved to B.",
        "1 label left unchanged. It is with B already. (THERE)",
        "1 label left unchanged. It may have been bought. (DOUBT)",
        "1 label left unchanged. This applies only to labels that are pending or need attention.",
    ]


@pytest.mark.parametrize("answers", [{}, {"confirmed": "yes"}, {"confirmed": "yes", "target": "0"}])
def test_nothing_moves_until_a_provider_is_chosen(admin_client, submit, providers, answers):
    labels = submit(providers[0], "A-1")
    assert "Move these labels?" in move(admin_client, labels, **answers).text
    assert fresh(labels[0]).provider == providers[0]


def test_someone_who_may_only_look_cannot_move(viewer, submit, providers):
    labels = submit(providers[0], "A-1")
    move(viewer, labels, confirmed="yes", target=providers[1].pk)
    assert fresh(labels[0]).provider == providers[0]
