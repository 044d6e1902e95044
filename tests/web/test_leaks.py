"""A page that has been left holds on to nothing."""

from benchmarks.tour import live_things, tour


def test_touring_every_page_again_leaves_no_more_alive(tab):
    page = tab.open().page

    def after_a_tour():
        tour(page, works_figures=False)
        return live_things(page)

    before = after_a_tour()
    assert before["workers"] == 1
    growing = set(before)
    # The browser's caches may keep one more page for a while. A leak grows on every tour.
    for _ in range(3):
        after = after_a_tour()
        growing = {name for name in growing if after[name] > before[name]}
        if not growing:
            break
        before = after
    assert not growing, after
