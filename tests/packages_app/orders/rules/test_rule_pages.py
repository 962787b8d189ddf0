import pytest

from labels.models import Provider
from labels.purchase.provider_changes import save_provider
from packages_app.models import BoxPreset, Order, Rule
from packages_app.models.rule import Conditions
from packages_app.orders.following.follow_ups import follow_up_due
from packages_app.packages.senders import save_sender
from tests.packages_app.orders.samples import order_for
from tests.packages_app.samples import SENDER

pytestmark = pytest.mark.usefixtures("sender", "house")
NEW = "/orders/rules/new/"


def box(name="Mailer"):
    return BoxPreset.objects.create(name=name, length_mm=200, width_mm=150, height_mm=20, weight_g=15)


def current(order):
    follow_up_due()
    return Order.objects.get(pk=order.pk)


def test_the_preview_shows_what_saving_then_does(admin_client):
    mailer, light, heavy = box(), order_for("LIGHT", weight_g=200), order_for("HEAVY")
    order_for("OWN", weight_g=200, box_id=box("Cube").pk)
    form = {"weight_under_g": "1 lb", "box": mailer.pk, "save": ""}

    preview = admin_client.post(NEW, form, headers={"HX-Request": "true"})

    effects = preview.context["effects"]
    assert "If an order weighs under 1 lb, pack it in Mailer." in preview.text
    assert (effects.examples, effects.unchanged_matches) == ([(light, [("Box", "", "Mailer")])], 1)
    assert not Rule.objects.exists()
    for _ in range(2):
        admin_client.post(NEW, form | {"name": "Light"})
    assert (Rule.objects.count(), current(light).box, current(heavy).box) == (1, mailer, None)


def test_every_condition_is_kept_when_the_form_is_opened_and_saved_again(admin_client):
    typed = {
        "countries": "United States, canada",
        "states": "California, ON",
        "postcode_prefixes": "90, M5",
        "international": "False",
        "po_box": "True",
        "weight_from_g": "4 oz",
        "weight_under_g": "1,5 kg",
        "value_over": "0",
        "value_up_to": "49,90",
        "currency": "usd",
        "shipping_methods": "express",
        "skus": "A, B",
        "tags": "vip",
        "sources": ["api"],
    }
    admin_client.post(NEW, typed | {"name": "All", "service": "fastest", "holds": "on", "save": ""})
    rule = Rule.objects.get()
    assert (rule.conditions.states, rule.conditions.international) == (("CA", "ON"), False)

    form = admin_client.get(f"/orders/rules/{rule.pk}/").context["form"]
    shown = {field.name: field.value() for field in form if field.value() is not None}

    assert admin_client.post(f"/orders/rules/{rule.pk}/", shown | {"save": ""}).status_code == 302
    assert Rule.objects.get().conditions == rule.conditions
    assert "goes to United States or Canada" in admin_client.get("/orders/rules/").text


@pytest.mark.parametrize(
    ("typed", "field"),
    [
        ({"countries": "Narnia"}, "countries"),
        ({"countries": "US", "states": "Bavaria"}, "states"),
        ({"states": "CA"}, "states"),
        ({"postcode_prefixes": "*"}, "postcode_prefixes"),
        ({"weight_under_g": "1"}, "weight_under_g"),
        ({"value_over": "9", "value_up_to": "5"}, "value_up_to"),
        ({"value_over": "lots"}, "value_over"),
        ({"service": "Made up"}, "service"),
        ({"holds": ""}, "__all__"),
    ],
)
def test_a_rule_that_cannot_work_is_refused(admin_client, typed, field):
    reply = admin_client.post(NEW, {"name": "Bad", "holds": "on", "save": ""} | typed)

    assert list(reply.context["form"].errors) == [field]
    assert not Rule.objects.exists()


def test_orders_follow_moving_switching_off_and_deleting(admin_client):
    order = order_for()
    first, second = (Rule.objects.create(name=name, conditions=Conditions(), box=box(name)) for name in "AB")
    assert current(order).box == second.box

    for _ in range(2):
        admin_client.post(f"/orders/rules/{second.pk}/move/", {"up": first.pk})
    assert current(order).box == first.box
    admin_client.post(f"/orders/rules/{first.pk}/switch/", {"off": ""})
    assert current(order).box == second.box
    assert admin_client.get(f"/orders/rules/{second.pk}/delete/").context["effects"].changed == 1
    admin_client.post(f"/orders/rules/{second.pk}/delete/")
    assert current(order).box is None


def test_an_operator_reads_the_rules_and_cannot_change_them(operator):
    rule = Rule.objects.create(name="Check", conditions=Conditions(), holds=True)

    assert "For every order, hold it." in operator.get("/orders/rules/").text
    paths = ["new/", *(f"{rule.pk}/{action}" for action in ("", "move/", "switch/", "delete/"))]
    assert {operator.post(f"/orders/rules/{path}").status_code for path in paths} == {403}


def test_orders_follow_their_box_sender_and_provider_and_ignore_what_changes_nothing(house):
    mailer = box()
    order, other = order_for(weight_g=None, contents_weight_g=100, box_id=mailer.pk), order_for("OTHER")

    def marked():
        found = list(Order.objects.exclude(follow_up_at=None).order_by("pk"))
        follow_up_due()
        return found

    house.paused = True
    save_provider(house)
    save_sender(SENDER)
    assert marked() == []
    mailer.weight_g = 40
    mailer.save()
    assert (marked(), current(order).weight_g) == ([order], 140)
    mailer.delete()
    assert (marked(), current(order).problem_fields) == ([order], "box")
    save_sender(SENDER | {"name": "Someone Else"})
    assert marked() == [order, other]
    save_provider(new := Provider(name="new", kind="house", is_default=True))
    assert current(other).provider == new
