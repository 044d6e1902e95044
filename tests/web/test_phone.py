"""On a phone, a result or a question is never out of reach of the controls."""

import pytest
from playwright.sync_api import expect

PHONE = {"width": 375, "height": 700}


@pytest.fixture(scope="module")
def phone(shared_tab):
    before = shared_tab.page.viewport_size
    shared_tab.page.set_viewport_size(PHONE)
    yield shared_tab
    shared_tab.page.set_viewport_size(before)


def test_a_verdict_below_the_screen_is_echoed_and_a_tap_leads_to_it(phone):
    phone.go("#/kitchen/capstone")
    plan = phone.figure("capstone_code")
    echo = plan.root.locator(".echo")
    expect(echo).to_be_hidden()
    plan.press("submit")
    expect(echo).to_contain_text("Turned down")
    expect(echo).to_be_in_viewport()
    expect(plan.caption).not_to_be_in_viewport()
    echo.click()
    expect(plan.caption).to_be_in_viewport()
    expect(echo).to_be_hidden()


def test_a_quiz_question_follows_the_learner_down_its_figure(phone):
    phone.go("#/kitchen/quiz")
    card, reminder = phone.page.locator(".question").first, phone.page.locator(".reminder")
    card.get_by_role("button", name="Figure").click()
    expect(reminder).to_be_attached()
    card.get_by_role("button", name="New numbers").click()
    phone.settle()
    expect(card.locator('.prompt [data-term="BF16"]')).to_be_visible()
    phone.figure("counter").caption.scroll_into_view_if_needed()
    expect(reminder).to_be_in_viewport()
    expect(reminder).to_contain_text(card.locator(".prompt").inner_text())
    reminder.get_by_role("button", name="Answer").click()
    expect(card.get_by_role("textbox")).to_be_focused()
