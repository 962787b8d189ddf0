"""A page in real Chromium. A script error or a breach of the content security policy fails the test."""

import threading
from contextlib import closing

import pytest
from django.core.signals import request_finished, request_started
from playwright.sync_api import expect, sync_playwright

from tests.support.product import wait_until
from tests.support.programs import require

# This list takes the place of Playwright's. The address bar's pop-ups take half a second to load for each new window.
UNUSED_FEATURES = [
    "WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "AimEnabled", "LensOverlay", "MediaRouter",
    "OptimizationHints", "NetworkTimeServiceQuerying", "PreconnectToSearch", "PaintHolding", "HttpsUpgrades",
    "HttpsFirstBalancedModeAutoEnable", "AvoidUnnecessaryBeforeUnloadCheckSync", "DestroyProfileOnBrowserClose",
    "AvoidCorsURLLoaderRestartOnRedirect", "ThirdPartyStoragePartitioning",
]  # fmt: skip
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    f"--disable-features={','.join(UNUSED_FEATURES)}",
]
EXPECT_TIMEOUT_MS = 15_000
NETWORK_NAME = "warehouse.test"  # Loopback, but to the browser a machine on a plain-HTTP network.
# Headless Chromium has no print dialog, and its tab crashes seconds after framed PDFs ask for one, even on a bare page.
# test_kiosk.py prints for real.
NOTE_THE_DIALOG = """Object.defineProperty(HTMLIFrameElement.prototype, "contentWindow", {
    configurable: true,
    get() {
        return this.standIn ??= Object.assign(new EventTarget(), {print: () => {
            this.dataset.printed = "yes";
            this.standIn.dispatchEvent(new Event("afterprint"));
        }});
    },
})"""

# Autofocus is applied before a frame's callbacks, and a page's scripts have run before its first frame.
NOTE_THE_FIRST_FRAME = """addEventListener("DOMContentLoaded", () => {
    requestAnimationFrame(() => { document.documentElement.dataset.drawn = ""; });
})"""


def act_only_on_drawn_pages(page):
    """Playwright would fill in and read a page that nobody can see yet, and whose scripts are not listening."""
    page.add_init_script(NOTE_THE_FIRST_FRAME)
    page.add_locator_handler(page.locator("html:not([data-drawn])"), lambda: None)  # It waits for that to go.
    return page


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Browser tests go last, so that no other test runs beside Playwright's event loop."""
    items.sort(key=lambda item: "playwright" in item.fixturenames)


@pytest.fixture(scope="session")
def playwright():
    # Playwright keeps an event loop on this thread, which Django would take for async code.
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as started:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
        expect.set_options(timeout=EXPECT_TIMEOUT_MS)
        yield started


@pytest.fixture(scope="session")
def browser(playwright):
    program = require("chromium", "chromium-browser", "google-chrome")
    arguments = [*QUIET, f"--host-resolver-rules=MAP {NETWORK_NAME} 127.0.0.1"]
    with closing(playwright.chromium.launch(executable_path=program, args=arguments)) as launched:
        yield launched


@pytest.fixture
def _requests_finish():
    """A closed page's last request could otherwise write into the next test's tables."""
    serving = set()

    def note(signal, **details):
        (serving.add if signal is request_started else serving.discard)(threading.current_thread())

    request_started.connect(note)
    request_finished.connect(note)
    yield
    wait_until(lambda: not any(each.is_alive() for each in serving.copy() - {threading.current_thread()}))
    request_started.disconnect(note)
    request_finished.disconnect(note)


@pytest.fixture
def page(browser, _requests_finish):
    errors = []
    with closing(browser.new_context(viewport={"width": 1280, "height": 860})) as context:
        context.add_init_script(NOTE_THE_DIALOG)
        context.on("weberror", lambda problem: errors.append(problem.error))
        context.on("console", lambda line: "Content Security Policy" in line.text and errors.append(line.text))
        yield act_only_on_drawn_pages(context.new_page())
    assert not errors
