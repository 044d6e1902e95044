"""A learner's first minutes, from a stick, with the network off."""

from playwright.sync_api import expect


def test_overflow_the_counter_turn_the_dial_and_step_through_a_request(tab, stick):
    for path in [stick, *stick.rglob("*")]:
        path.chmod(0o555)
    page = tab.open(site=stick).page
    (worker,) = page.workers

    page.get_by_role("link", name="The counter").click()
    counter = tab.figure("counter")
    counter.set(model="llama-3.1-70b", gpu="h100")
    for _ in range(3):
        counter.root.locator('[name="users"]').press("ArrowRight")
    expect(counter.caption).to_contain_text("Overflow: 1 diner must wait outside")
    assert counter.readout("Diners that fit") == "7"

    page.locator('.pager [rel="next"]').click()
    dial = tab.figure("batch_dial")
    dial.set(gpus=1, context=1024, batch=1)
    # 0.7 × 3.35 TB/s over 70.55 GB of weights and 168 MB for each ticket.
    assert (dial.readout("Your speed"), dial.readout("All diners (throughput)")) == ("33.2", "33.2")
    dial.set(batch=50)
    assert (dial.readout("Your speed"), dial.readout("All diners (throughput)")) == (
        "29.7",
        "1,485",
    )

    page.get_by_text("Go deeper").click()
    page.get_by_role("link", name="Module 02").first.click()
    request = tab.figure("prefill_decode")
    expect(request.caption).to_contain_text("Prefill: all 506 tokens")
    request.press("next")
    expect(request.caption).to_contain_text("“Leek” goes in alone")
    assert page.workers == [worker]


def test_a_term_explains_itself_on_hover_focus_and_tap(new_tab):
    page = new_tab(has_touch=True).open("#/kitchen/counter").page
    page.get_by_text("What GPU memory holds").click()
    term, tip = page.locator('[data-term="HBM"]').first, page.get_by_role("tooltip")
    for reach in (term.hover, term.focus, term.tap):
        reach()
        expect(tip).to_contain_text("The counter")
        page.keyboard.press("Escape")
        expect(tip).to_be_hidden()


def test_the_glossary_is_searched_by_term_or_kitchen_name(tab):
    page = tab.open("#/glossary").page
    page.get_by_role("searchbox").fill("Quantization")
    expect(page.locator("dt").first).to_have_text("quantisation")
    page.get_by_role("searchbox").fill("ticket")
    expect(page.locator("dt").first).to_contain_text("KV cache")


def test_the_light_theme_is_kept(tab):
    page = tab.open().page
    expect(page.locator("body")).to_have_css("background-color", "rgb(11, 14, 21)")
    page.get_by_role("button", name="Switch to the light theme").click()
    tab.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(245, 244, 240)")
