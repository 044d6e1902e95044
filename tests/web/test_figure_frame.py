"""The frame around every figure, driven through the lesson template."""

import pytest
from playwright.sync_api import expect

COUNT_WORK = """
window.work = 0;
for (const name of ["requestAnimationFrame", "setTimeout", "setInterval"]) {
  const original = window[name];
  window[name] = (callback, ...rest) => original(() => (work++, callback()), ...rest);
}
"""


@pytest.fixture
def template(shared_tab):
    shared_tab.go("#/template")
    return shared_tab


def test_the_stepper_follows_its_buttons_dots_and_keys(template):
    stepper, page = template.figure("halving"), template.page
    expect(stepper.root).to_have_attribute("data-steps", "4")
    sizes = []
    for action in ("next", "last", "prev", "replay"):
        stepper.press(action)
        sizes.append(stepper.readout("Weights"))
    stepper.root.locator(".viewport").focus()
    for key in ("ArrowRight", "End", "ArrowLeft", "Home", "ArrowLeft"):
        page.keyboard.press(key)
        sizes.append(stepper.readout("Weights"))
    assert sizes == [*["141 GB", "35.3 GB", "70.6 GB", "282 GB"] * 2, "282 GB"]


def test_a_row_of_dots_and_a_repeated_term_are_each_one_stop_for_tab(template):
    stepper, page = template.figure("halving"), template.page
    stepper.press("replay")
    stepper.root.locator("[data-action=next]").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    expect(stepper.root.get_by_role("button", name="Step 2")).to_be_focused()
    page.keyboard.press("Tab")
    expect(stepper.root.locator("[data-action=math]")).to_be_focused()
    template.go("#/modules/m02")
    every, stops = (
        page.locator(selector).evaluate_all("words => words.map(word => word.dataset.term)")
        for selector in (".term", '.term[tabindex="0"]')
    )
    assert len(every) > len(stops)
    assert sorted(stops) == sorted(set(every))


def test_the_stepper_plays_to_its_end_and_keeps_its_step_when_an_input_changes(template):
    stepper = template.figure("halving")
    stepper.press("next")
    stepper.set(model="llama-3.1-8b")
    assert stepper.readout("Weights") == "16.1 GB"
    stepper.press("play")
    expect(stepper.caption).to_contain_text("INT4")
    expect(stepper.root.get_by_role("button", name="Play")).to_be_visible()


def test_the_loop_waits_under_reduced_motion_then_plays_scrubs_and_replays(template):
    loop = template.figure("reply_race")
    assert loop.root.get_attribute("data-playing") is None
    loop.press("replay")
    expect(loop.caption).to_contain_text("has written 0 tokens")
    loop.root.locator('[name="speed"]').fill("3")
    loop.press("play")
    expect(loop.caption).to_contain_text("has written 20 tokens")
    loop.root.locator('[name="time"]').fill("20")
    # Half-way, the B200 has 10; the A100 has 2,039 / 8,000 of that.
    expect(loop.caption).to_contain_text("has written 10 tokens. The slowest has written 2.")
    assert loop.root.get_attribute("data-playing") is None


def test_show_the_math_follows_the_settings_and_reset_undoes_them(template):
    stepper = template.figure("halving")
    stepper.press("math")
    stepper.set(model="llama-3.1-8b")
    math = stepper.root.locator(".math")
    expect(math).to_contain_text("8.03B parameters × 2 B = 16.06 GB")
    expect(math.locator("code")).to_contain_text('inferlab.deploy("llama-3.1-8b"')
    stepper.press("reset")
    expect(math).to_contain_text("70.55B parameters")
    expect(stepper.root.locator("select")).to_have_value("llama-3.1-70b")


def test_a_shape_glides_and_keeps_its_element(new_tab):
    tab = new_tab(reduced_motion="no-preference").open("#/kitchen/counter")
    widths = tab.figure("counter").root.evaluate(
        """figure => new Promise(resolve => {
            const bar = [...figure.querySelectorAll('rect[fill="var(--weights)"]')][0];
            const seen = [+bar.getAttribute("width")];
            let now = performance.now();
            performance.now = () => now += 5;
            new MutationObserver(() => {
                seen.push(+bar.getAttribute("width"));
                if (seen.length === 4) resolve(seen);
            }).observe(bar, {attributeFilter: ["width"]});
            figure.querySelector('[value="h200"]').click();
        })"""
    )
    assert widths[0] > widths[1] > widths[2] > widths[3] > widths[0] * 80 / 141


def test_glides_that_are_cut_short_still_end_in_the_last_picture(new_tab):
    page = new_tab(reduced_motion="no-preference").open("#/").page
    glided, drawn_afresh = page.evaluate(
        """async () => {
            const { Stage } = await import("figure/stage.js");
            const { group, rect, text, times } = await import("figure/svg.js");
            const picture = (n) => times(2 + n % 3, (i) => group(
                { key: (i + n) % 4, x: 9 * Math.min(n, 4), opacity: n === 3 && 0.5 },
                rect({ x: i, y: 0, width: n, height: 5, rx: n % 2 === 0 && 2, from: { ry: 1 } }),
                text(n % 2 ? n : "", 0, 0),
            ));
            const [one, other] = [new Stage(), new Stage()], size = { width: 99, height: 99 };
            const frame = () => new Promise(requestAnimationFrame);
            for (const n of [0, 1, 2, 3, 4, 5]) {
                one.show(picture(n), size, { milliseconds: 5000, ease: Number });
                await frame();
            }
            one.show(picture(5), size, { milliseconds: 1, ease: Number });
            await frame();
            other.show(picture(5), size);
            return [one, other].map(({ svg }) => [...svg.querySelectorAll("*")].map((each) => ({
                opacity: "1",
                words: each.textContent,
                ...Object.fromEntries([...each.attributes].map((a) => [a.name, a.value])),
            })));
        }"""
    )
    assert len(glided) == 12
    assert glided == drawn_afresh


def test_a_loop_plays_by_itself_and_does_no_work_off_screen_or_paused(new_tab):
    tab = new_tab(reduced_motion="no-preference", viewport={"width": 1280, "height": 500})
    tab.page.add_init_script(COUNT_WORK)
    loop = tab.open("#/template").figure("reply_race")

    def work_in_a_second():
        tab.page.wait_for_timeout(1000)
        before = tab.page.evaluate("work")
        tab.page.wait_for_timeout(1000)
        return tab.page.evaluate("work") - before

    assert work_in_a_second() == 0
    loop.root.locator(".viewport").scroll_into_view_if_needed()
    expect(loop.caption).to_contain_text("has written 20 tokens")
    loop.press("play")
    assert tab.page.evaluate("work") > 0
    assert work_in_a_second() == 0


@pytest.mark.parametrize(("typed", "shown"), [("1,000", "1,000"), ("1k", "1,000"), (" 53 ", "53")])
def test_a_slider_takes_a_typed_value(shared_tab, typed, shown):
    shared_tab.go("#/kitchen/counter")
    counter = shared_tab.figure("counter")
    counter.set(users=typed)
    expect(counter.value_box("users")).to_have_value(shown)


def test_a_bad_typed_value_is_explained_and_loses_nothing(shared_tab):
    shared_tab.go("#/kitchen/counter?counter.users=20")
    counter = shared_tab.figure("counter")
    counter.set(users="5000")
    expect(counter.problem).to_contain_text("Give a whole number from 1 to 1,024")
    expect(counter.value_box("users")).to_have_value("20")
    expect(counter.caption).to_contain_text("13 diners must wait")


def test_typed_markup_stays_text(shared_tab):
    shared_tab.go("#/modules/m02")
    request = shared_tab.figure("prefill_decode")
    request.set(reply="<img src=x>")
    expect(request.caption).to_contain_text("“<” comes out")
    assert request.root.locator("img").count() == 0


# The most that any step needs for the drawing, the main controls and the caption.
HEIGHT_NEEDED = """figure => {
    const parts = [".viewport", ".inputs .control", ".caption", "[data-action=next]"];
    return Math.max(...Array.from({length: figure.dataset.steps ?? 1}, () => {
        const boxes = parts.flatMap(part => figure.querySelector(`${part}:not([hidden])`) ?? [])
            .map(part => part.getBoundingClientRect());
        figure.querySelector("[data-action=next]")?.click();
        return Math.max(...boxes.map(box => box.bottom)) - Math.min(...boxes.map(box => box.top));
    }));
}"""


@pytest.mark.parametrize("route", ["kitchen/dinner", "modules/m01", "modules/m05", "modules/m11"])
def test_on_a_laptop_a_drawing_its_controls_and_its_caption_are_in_view_together(shared_tab, route):
    before = shared_tab.page.viewport_size
    shared_tab.page.set_viewport_size({"width": 1366, "height": 768})
    shared_tab.go(f"#/{route}")
    for figure in shared_tab.page.locator("figure[data-kind]").all():
        boxes = [figure.locator(part).bounding_box() for part in (".viewport", ".inputs")]
        last = figure.locator(".inputs > :visible").last.bounding_box()
        assert boxes[0]["width"] == 920
        assert max(box["y"] + box["height"] for box in (boxes[0], last)) - boxes[1]["y"] < 650
        # The browser's own bars and the contents bar take the rest of the 768.
        assert figure.evaluate(HEIGHT_NEEDED) <= 610
    shared_tab.page.set_viewport_size(before)
