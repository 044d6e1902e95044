"""On call, played as a learner plays it."""

import json

from playwright.sync_api import expect

from inferlab.course.grading.items import items_of
from inferlab.course.grading.marks import mark_work
from inferlab.course.grading.work import read_work
from inferlab.course.on_call.view import view

PAGE = "#/modules/on-call"
TRANSLATOR = f"{PAGE}?incident.shift=5&incident.name=translator"


def answer(tab, action, **menus):
    for name, value in menus.items():
        tab.page.select_option(f'.on-call [name="{name}"]', str(value))
    tab.page.click(f'.on-call [data-action="{action}"]')
    tab.settle()


def test_an_incident_is_solved_kept_and_marked_as_the_teacher_marks_it(tab):
    page = tab.page
    page.set_viewport_size({"width": 1366, "height": 768})
    tab.open(TRANSLATOR)
    page.locator(".on-call").evaluate("figure => figure.scrollIntoView()")
    for part in (".viewport", ".answer", ".caption"):
        expect(page.locator(f".on-call {part}")).to_be_in_viewport(ratio=0.99)

    page.select_option('[name="cause"]', "routing")  # Only looking, which is not a try.
    expect(page.locator(".diagnosis")).to_contain_text("If this is the cause")
    answer(tab, "name", cause="overload")
    expect(page.locator(".diagnosis")).to_contain_text("not the cause")
    answer(tab, "name", cause="few_sequences")
    tab.go("#/progress")
    expect(page.get_by_title("still needs a fix")).to_have_count(1)
    expect(page.locator('.tracks [data-look="wrong"]')).to_have_count(0)
    tab.go(TRANSLATOR)
    answer(tab, "submit", replicas=4)
    expect(page.locator(".on-call .caption")).to_contain_text("does not count")
    expect(page.locator(".shift")).to_contain_text("0 of 11 solved")
    answer(tab, "submit", replicas=1, max_num_seqs=64)
    expect(page.locator(".debrief a")).to_have_attribute("href", "#/modules/m04")
    expect(page.locator(".launch mark")).to_have_text("--max-num-seqs 64")
    in_cpython = view(5, "translator", "", {"max_num_seqs": 64})["tiles"]
    expect(page.locator(".objectives b")).to_have_text([each["value"] for each in in_cpython])

    tab.go("#/progress")
    expect(page.locator(".rings")).to_contain_text("1 of 11 Incidents solved")
    expect(page.locator(".rings")).to_contain_text("0 of 16 Modules")
    tab.go(PAGE)
    expect(page.locator(".debrief")).to_be_visible()
    page.get_by_role("button", name="New shift").click()
    tab.settle()
    page.get_by_title("Translator").click()
    page.get_by_role("button", name="Show my fix").click()
    expect(page.locator(".debrief")).to_contain_text("--max-num-seqs 64")

    work = read_work(json.loads(page.evaluate("localStorage['inferlab-progress']")))
    mark = mark_work(items_of("on_call"), work, None)["on_call/translator"]
    assert (mark["state"], mark["retried"]) == ("right", True)
    assert len(mark["slips"]) == 1


def test_settings_that_cannot_run_are_explained(shared_tab):
    page = shared_tab.page
    shared_tab.go(f"{TRANSLATOR}&incident.tp=3")
    expect(page.locator(".on-call .problem")).to_contain_text("There is no choice “3”")
    expect(page.locator(".on-call h3")).to_contain_text("Translator")
    answer(shared_tab, "submit", prefill_replicas=2)
    expect(page.locator(".on-call .problem")).to_contain_text("must decode")
    answer(shared_tab, "submit", prefill_replicas=0, memory_percent=100)
    expect(page.locator(".on-call .log")).to_contain_text("Free memory on device")
