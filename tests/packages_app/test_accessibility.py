import pytest
from axe_playwright_python.base import AXE_SCRIPT

from tests.packages_app.tour import Tour

SERIOUS_FAULTS = """async (options) => {
    const {violations} = await axe.run({...options, resultTypes: ["violations"], preload: false});
    return violations.filter(({impact}) => ["serious", "critical"].includes(impact))
        .flatMap(({id, nodes}) => nodes.map(({html}) => `${id}: ${html.slice(0, 120)}`));
}"""
SCROLLS_SIDEWAYS = """[...document.querySelectorAll("html, #changelist .results, .form-row")]
    .some((part) => part.scrollWidth > part.clientWidth)"""
NARROW_SCREENS = (390, 768)
# The dark scheme changes nothing but colors.
RULES = {"light": {}, "dark": {"runOnly": ["color-contrast", "link-in-text-block"]}}


def faults_of(page):
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT)
    found = []
    for scheme, options in RULES.items():
        page.emulate_media(color_scheme=scheme)
        found += [f"{scheme}, {fault}" for fault in page.evaluate(SERIOUS_FAULTS, options)]
    size = page.viewport_size
    for width in NARROW_SCREENS:
        page.set_viewport_size(size | {"width": width})
        if page.evaluate(SCROLLS_SIDEWAYS):
            found.append(f"scrolls sideways at {width} px")
    page.set_viewport_size(size)
    return found


@pytest.mark.parametrize("leg", ["exceptions", "shipping", "entering"])
def test_axe_finds_no_serious_fault_on_any_page(leg, house, post, sandbox, make_provider, operator, live_server, page):
    stops = Tour(page, live_server.url, operator).stops(leg, house, post, sandbox, make_provider("acme", sandbox))
    assert [f"{stop}, {fault}" for stop in stops for fault in faults_of(page)] == []

    page.evaluate("document.querySelector('main').append(document.createElement('button'))")
    page.evaluate("document.querySelector('main').style.minWidth = '500px'")
    assert {"light, button-name: <button></button>", "scrolls sideways at 390 px"} <= set(faults_of(page))
