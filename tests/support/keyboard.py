"""Pages tell a person from a barcode scanner by the time between keys, so tests must not leave that to the machine."""

PERSONS_GAP_MS = 80


def press(page, *keys):
    """As a person: on a fast machine, Playwright's own key presses would be taken for a scan."""
    for key in keys:
        page.wait_for_timeout(PERSONS_GAP_MS)
        page.keyboard.press(key)


def scan_keys(page, text, gap_ms=0):
    """As a scanner: each key carries its time, since on a busy machine they would be taken for a person's."""
    browser = page.context.new_cdp_session(page)
    start = page.evaluate("Date.now()") - gap_ms * len(text)
    for place, character in enumerate(text):
        key = {"key": "Enter", "text": "\r"} if character == "\n" else {"key": character, "text": character}
        browser.send("Input.dispatchKeyEvent", {"type": "keyDown", "timestamp": (start + gap_ms * place) / 1000} | key)
    browser.detach()
