"""Whatever is clicked, typed or linked to, no page raises an error, hangs or shows a broken value.

Set INFERLAB_MONKEY_SEEDS to a larger number for a longer run.
"""

import os

import pytest

from tests.web.monkey import Monkey
from tooling import lessons

SEEDS = range(int(os.environ.get("INFERLAB_MONKEY_SEEDS", "1")))


@pytest.fixture(scope="module")
def open_tab(shared_tab):
    shared_tab.page.on("filechooser", lambda _: None)
    # Clearing everything reloads the page under the monkey. test_progress.py covers it.
    shared_tab.page.evaluate(
        """addEventListener("click", event => {
            if (event.target.textContent === "Clear everything") event.stopPropagation();
        }, true)"""
    )
    return shared_tab


@pytest.mark.parametrize("entry", lessons.outline(), ids=lambda entry: entry["id"])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_page_outlasts_random_moves_and_a_mangled_link(open_tab, entry, seed):
    open_tab.faults.clear()
    monkey = Monkey(open_tab, entry, seed)
    monkey.play(moves=15)
    monkey.follow_a_mangled_link()
