"""Keys for browser tests. Pages tell a person from a barcode scanner by the time between keys, so tests set it."""

PERSONS_GAP_MS = 80


def _keyboard_once_drawn(page):
    page.locator("html[data-drawn]").wait_for(state="attached")
    return page.keyboard


def press(page, *keys):
    """As a person: on a fast machine, Playwright's own key presses would be taken for a scan."""
    for key in keys:
        page.wait_for_timeout(PERSONS_GAP_MS)
        _keyboard_once_drawn(page).press(key)


def type_text(page, text):
    """Into the field that has the focus."""
    _keyboard_once_drawn(page).type(text)


def scan_keys(page, text, gap_ms=0):
    """As a scanner: each key carries its time, since on a busy machine they would be taken for a person's."""
    _keyboard_once_drawn(page)
    browser = page.context.new_cdp_session(page)
    start = page.evaluate("Date.now()") - gap_ms * len(text)
    for place, character in enumerate(text):
        key = {"key": "Enter", "text": "\r"} if character == "\n" else {"key": character, "text": character}
        browser.send("Input.dispatchKeyEvent", {"type": "keyDown", "timestamp": (start + gap_ms * place) / 1000} | key)
    browser.detach()
