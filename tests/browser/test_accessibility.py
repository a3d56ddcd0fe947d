import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from ctxlab.course.lessons import lessons
from tests.browser.actions import caption, settled

AXE = Path(sys.prefix) / "node_modules" / "axe-core" / "axe.min.js"
#: Our own markup is what is inside the live view.
RUN = """async () => (await axe.run("[data-testid=stBidiComponentIsolated]")).violations
    .filter((found) => ["serious", "critical"].includes(found.impact))
    .map((found) => [found.id, found.nodes[0].html, found.nodes[0].failureSummary])"""


@pytest.mark.parametrize(("scheme", "width"), [("light", 1366), ("dark", 390)])
@pytest.mark.parametrize("path", ["", "your-chat", *lessons()])
def test_axe_finds_nothing_serious_and_nothing_spills(visit, need, path, scheme, width):
    need(AXE.exists(), f"axe-core is not installed: npm install --prefix {sys.prefix} axe-core")
    page = visit(path, color_scheme=scheme, viewport={"width": width, "height": 900}, reduced_motion="reduce")
    expect(caption(page)).to_be_visible()
    page.evaluate(AXE.read_text())
    for tab in page.get_by_role("tab").all() or [None]:
        if tab:
            tab.click()
        settled(page)
        assert page.evaluate(RUN) == []
        assert page.locator("[data-testid=stMain]").evaluate("main => main.scrollWidth <= main.clientWidth")
