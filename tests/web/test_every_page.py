"""Every page draws, at its defaults and at seeded settings, on a desk and on a phone."""

import re
from itertools import product
from urllib.parse import urlencode

import pytest

from tests.figures import seeded_runs
from tooling import lessons

LAST_FRAME = """() => document.querySelectorAll("[data-figure]").forEach(figure =>
    figure.dispatchEvent(new KeyboardEvent("keydown", {key: "End"})))"""


@pytest.mark.parametrize("entry", lessons.outline(), ids=lambda entry: entry["id"])
def test_a_page_draws_without_a_fault(shared_tab, entry):
    page, names = shared_tab.page, lessons.figure_names(entry["id"])
    shared_tab.faults.clear()
    seeded = {
        f"{name}.{key}": value
        for name in names
        for key, value in seeded_runs(entry["id"], name, 1)[0]["settings"].items()
    }
    for width, query in product((1280, 375), dict.fromkeys(["", urlencode(seeded)])):
        page.set_viewport_size({"width": width, "height": 900})
        shared_tab.go(f"#{entry['route']}?{query}")
        page.evaluate(LAST_FRAME)
        assert page.locator("h1").count() == 1
        assert not page.evaluate("document.documentElement.scrollWidth > innerWidth + 1")
        for name in names:
            figure = shared_tab.figure(name)
            assert figure.problem.inner_text() == ""
            assert "<text" in figure.drawing()
            assert not re.search(r"NaN|undefined|Infinity|\[object", figure.drawing()), name
    assert shared_tab.faults == []
