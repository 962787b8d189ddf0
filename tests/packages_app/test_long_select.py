import pytest
from django import forms
from pytest_django.asserts import assertHTMLEqual

from packages_app.common.fields import LongSelect

CHOICES = [("", ""), ("CI", "Côte d'Ivoire"), ('"X', "<b>A & B</b>")]


@pytest.mark.parametrize("value", [None, "", "CI", '"X', "unknown"])
def test_it_draws_what_djangos_select_does(value):
    ours, djangos = (
        widget({"data-note": '"<'}, CHOICES).render("country", value, {"id": "c", "required": True, "disabled": False})
        for widget in (LongSelect, forms.Select)
    )
    assertHTMLEqual(ours, djangos)
