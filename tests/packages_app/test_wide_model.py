"""Labels, packages and orders are made as Django itself would make them."""

import pytest
import time_machine
from django.db import models

from labels.models import Label, Provider
from packages_app.models import Order, Package
from tests.packages_app.orders.samples import order_for


def made_by_django(model, **named):
    row = model.__new__(model)
    models.Model.__init__(row, **named)
    return row


def state_of(row):
    """A label's key is random."""
    fields = {name: type(value) if name == "key" else value for name, value in vars(row).items()}
    return fields | {"_state": (row._state.adding, row._state.db, row._state.fields_cache)}


@pytest.mark.parametrize(
    ("model", "named"),
    [
        (Label, {}),
        (Label, {"provider": Provider(pk=4), "replaces": None, "reference": "SO-1"}),
        (Package, {"order_id": 3, "problems": {"weight_g": "Missing."}}),
        (Order, {"pk": 9, "reference": "SO-1"}),
        (Order, {"reference": "SO-1"}),
    ],
)
def test_a_new_row_has_djangos_values_and_shares_no_list(model, named):
    with time_machine.travel(0, tick=False):
        first, second = model(**named), model(**named)
        assert state_of(first) == state_of(made_by_django(model, **named))

    mutable = [name for name, value in vars(first).items() if isinstance(value, list | dict) and name not in named]
    assert mutable
    assert [name for name in mutable if getattr(first, name) is getattr(second, name)] == []


def test_an_unknown_name_is_refused():
    with pytest.raises(TypeError, match="colour"):
        Label(colour="red")


def test_a_stored_row_is_loaded_whole_or_in_part(house, sender):
    order_for("SO-1")
    names = [field.attname for field in Order._meta.concrete_fields]
    by_django = models.Model.from_db.__func__(Order, "default", names, Order.objects.values_list(*names).get())
    assert state_of(Order.objects.get()) == state_of(by_django)

    part = Order.objects.only("status").get()
    assert part.get_deferred_fields() == set(names) - {"id", "status"}
    assert part.reference == "SO-1"
