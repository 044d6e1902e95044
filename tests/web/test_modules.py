"""What stands around a module, and its question that asks why."""

import pytest
from playwright.sync_api import expect

from tests.course.test_every_module import MODULES
from tests.course.test_why import WHY, right_answer

HEADING = "The size of the KV cache"


@pytest.mark.parametrize("width", [1920, 375])
def test_the_contents_follow_the_reader_and_lead_to_a_section(shared_tab, width):
    page = shared_tab.page
    page.set_viewport_size({"width": width, "height": 720})
    shared_tab.go("#/modules/m02?kv_growth.users=2")
    expect(page.locator(".page-heading")).to_contain_text(f"Module 2 of {len(MODULES)}")
    expect(page.locator('[data-figure="kv_growth"] .flag')).to_have_text("--kv-cache-dtype")
    rail = page.get_by_role("navigation", name="Contents")
    if width == 375:
        rail.get_by_role("button").click()
    rail.get_by_role("link", name=HEADING).click()
    expect(rail.locator("[aria-current]")).to_have_text(HEADING)
    expect(rail).to_be_in_viewport()
    top = page.get_by_role("heading", name=HEADING).bounding_box()["y"]
    assert (40 if width == 375 else 0) <= top < 70
    assert "kv_growth.users=2" in page.url
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    expect(rail.locator("[aria-current]")).to_have_text(rail.locator("a").last.text_content())


def test_a_link_with_a_released_heading_opens_that_section(shared_tab):
    shared_tab.go("#/modules/m02?v=1&at=The+bill+comes+in+memory")
    expect(shared_tab.page.get_by_role("heading", name=HEADING)).to_be_focused()


def test_a_figure_moves_to_the_case_of_the_guess_above_it(shared_tab):
    shared_tab.go("#/modules/m13")
    caption = shared_tab.figure("weights_or_both").caption
    expect(caption).to_contain_text("With 16 users")
    shared_tab.page.get_by_role("button", name="Lock in my guess").click()
    expect(caption).to_contain_text("With 512 users")
    shared_tab.go("#/modules/m13?v=1&weights_or_both.gpu=b200")  # as the release wrote it
    expect(caption).to_contain_text("With 512 users")


def test_a_miss_cannot_be_clicked_away_and_matching_earns_the_mark(shared_tab):
    shared_tab.go("#/modules/m02")
    card = shared_tab.page.locator('[data-question="why_decode_is_slow"]')
    claim, reply = next(iter(WHY.pose().misconceptions.items()))
    card.get_by_text(claim).click()
    card.get_by_role("button", name="Check").click()
    expect(card.locator(".feedback")).to_contain_text(reply)
    shared_tab.go("#/modules/m02")
    expect(card.locator("input:enabled")).to_have_count(0)
    expect(card.locator("label:has(:checked)")).to_contain_text(claim)
    for letters, verdict in (("AAAA", "You matched 1 of 4"), (right_answer(WHY, 2), "Right")):
        card.get_by_role("button", name="Try again").click()
        expect(card.locator("select:enabled")).to_have_count(4)
        for menu, letter in zip(card.locator("select").all(), letters, strict=True):
            menu.select_option(letter)
        card.get_by_role("button", name="Check").click()
        expect(card.locator(".feedback")).to_contain_text(verdict)
    shared_tab.go("#/modules/m02")
    expect(card.locator("[data-true]")).to_contain_text(WHY.pose().reason)
    assert shared_tab.faults == []
