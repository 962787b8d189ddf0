"""The link from a lost or damaged parcel to the one that makes up for it."""

from django import template

from packages_app.packages.reshipping import live_replacement

register = template.Library()
register.filter(live_replacement)
