"""Every page draws, at its defaults and at seeded settings, on a desk and on a phone."""

from urllib.parse import urlencode

import pytest

from tests.figures import seeded_runs
from tooling import lessons

LAST_FRAME = """() => document.querySelectorAll("[data-figure]").forEach(figure =>
    figure.dispatchEvent(new KeyboardEvent("keydown", {key: "End"})))"""
REDRAWN = "async () => { for (let i = 0; i < 3; i++) await new Promise(requestAnimationFrame) }"
# Each figure's complaint, and whether its drawing has words.
FIGURES = """names => Object.fromEntries(names.map(name => {
    const find = part => document.querySelector(`[data-figure="${name}"] ${part}`);
    return [name, [find(".problem").textContent, Boolean(find(".viewport svg text"))]];
}))"""


@pytest.mark.parametrize("entry", lessons.outline(), ids=lambda entry: entry["id"])
def test_a_page_draws_without_a_fault(shared_tab, entry):
    page, names = shared_tab.page, lessons.figure_names(entry["id"])
    shared_tab.faults.clear()
    seeded = {
        f"{name}.{key}": value
        for name in names
        for key, value in seeded_runs(entry["id"], name, 1)[0]["settings"].items()
    }
    # Each state is opened at one width and then turned to the other, which needs no second run.
    for query, widths in (("", (1280, 375)), (urlencode(seeded), (375, 1280))):
        resize(page, widths[0])
        shared_tab.go(f"#{entry['route']}?{query}")
        page.evaluate(LAST_FRAME)
        assert_whole(shared_tab, names)
        resize(page, widths[1])
        assert_whole(shared_tab, names)
    assert shared_tab.faults == []


def resize(page, width):
    page.set_viewport_size({"width": width, "height": 900})
    page.evaluate(REDRAWN)


def assert_whole(tab, names):
    assert tab.page.locator("h1").count() == 1
    assert not tab.page.evaluate("document.documentElement.scrollWidth > innerWidth + 1")
    assert tab.broken_values() == []
    assert tab.page.evaluate(FIGURES, names) == {name: ["", True] for name in names}
