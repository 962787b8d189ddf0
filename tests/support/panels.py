"""The package form's prices, address advice and customs, which load by themselves."""

from playwright.sync_api import expect


def wait_for_panels(page):
    """A panel that arrives between a click's press and its release moves the button, and the click is lost."""
    expect(page.locator(".stale")).to_have_count(0)
