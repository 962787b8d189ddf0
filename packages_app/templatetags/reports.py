"""Figures that other pages link to a report with."""

from django import template

from packages_app.reports.views.unused import unused_labels

register = template.Library()


@register.simple_tag
def count_unused() -> int:
    return unused_labels().count()
