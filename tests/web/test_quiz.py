"""The quiz's sets, classes and score. `test_kitchen_walk.py` passes it by working its figures."""

from playwright.sync_api import expect

from inferlab.course import registry
from tests.web.driving import Tab

QUESTION_SET = 41
QUESTIONS = registry.questions("kitchen_quiz")


def test_another_set_has_its_own_numbers_and_the_pass_survives_a_reload(tab):
    page = tab.open("#/kitchen/quiz").page
    page.get_by_text("choose a question set").click()
    page.get_by_label("Question set").fill(str(QUESTION_SET))
    page.get_by_role("button", name="Start this set").click()
    for name, check in QUESTIONS.items():
        problem, card = check.problem(QUESTION_SET), page.locator(f'[data-question="{name}"]')
        expect(card).to_contain_text(problem.prompt)
        card.get_by_role("textbox").fill(f"{problem.answer:f}")
        card.get_by_role("button", name="Check").click()
        expect(card).to_contain_text("Right:")
    tab.reload()
    expect(page.locator(".score")).to_contain_text("8 of 8 right. You have passed.")


def test_a_class_code_sets_the_numbers_and_leaving_loses_no_answer(shared_tab):
    page, check = shared_tab.page, registry.question("kitchen_quiz", "ticket")
    same, own = check.problem(4122684088), check.problem(1502280924)
    card = page.locator('[data-question="ticket"]')
    shared_tab.go("#/kitchen/quiz?v=1&class.code=Oven42&class.numbers=own")
    expect(card).to_be_hidden()
    page.get_by_label("Student ID").fill(" 007")
    page.get_by_role("button", name="Join").click()
    expect(card).to_contain_text(own.prompt)
    expect(card.get_by_role("button", name="New numbers")).to_be_hidden()
    card.get_by_role("textbox").fill(str(own.answer))
    card.get_by_role("textbox").press("Enter")
    expect(card).to_contain_text("Right:")

    for numbers, shown in (("same", same.prompt), ("own", "Right:")):
        page.get_by_role("button", name="Leave the class").click()
        expect(card).to_contain_text(check.problem(0).prompt)
        page.get_by_label("Class code").fill(" oven 42 ")
        page.get_by_label("Your teacher chose").select_option(numbers)
        page.get_by_role("button", name="Join").click()
        expect(card).to_contain_text(shown)


def test_an_open_quiz_follows_another_tab_but_spares_what_is_being_typed(tab):
    page, (first, second) = tab.open("#/kitchen/quiz").page, list(QUESTIONS)[:2]
    done, busy = (page.locator(f'[data-question="{name}"]') for name in (first, second))
    busy.get_by_role("textbox").fill("12")
    other = Tab(page.context.new_page()).open("#/progress", python=None)
    answers = {
        f"kitchen_quiz/{name}": [
            {"at": 1, "seed": QUESTION_SET, "text": f"{check.problem(QUESTION_SET).answer:f}"}
        ]
        for name, check in QUESTIONS.items()
    }
    add = 'async (change) => (await import("app/progress.js")).addProgress(change)'
    other.page.evaluate(add, {"answers": answers})
    expect(done).to_contain_text(QUESTIONS[first].problem(QUESTION_SET).prompt)
    expect(done).to_contain_text("Right:")
    expect(busy).to_contain_text("you keep that mark")
    expect(busy.get_by_role("textbox")).to_have_value("12")
    other.page.evaluate(add, {"details": {"classCode": {"at": 1, "text": "Oven42"}}})
    expect(page.locator(".class-box")).to_contain_text("Class “Oven42”")
    expect(done).to_contain_text(QUESTIONS[first].problem(4122684088).prompt)


def test_a_phone_shows_the_first_question_at_once_and_the_score_leads_back_to_it(tab):
    page = tab.open("#/kitchen/quiz", python=None).page
    page.set_viewport_size({"width": 375, "height": 667})
    card = page.locator('[data-question="ticket"]')
    expect(card.get_by_role("button", name="Figure")).to_be_in_viewport(ratio=1)
    tab.wait_for_python("ready")
    tab.settle()  # The score is drawn again once Python has marked it.
    mark = page.get_by_role("button", name="Question 1: not answered")
    mark.scroll_into_view_if_needed()
    expect(card).not_to_be_in_viewport()
    mark.click()
    expect(card).to_be_in_viewport(ratio=1)
