"""Starting Python, and every way in which that can fail."""

import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tooling.site import as_script

NEVER_START = "Worker.prototype.postMessage = () => {}"


@pytest.fixture
def server(stick):
    """A static server above the stick's folder, and the paths that it has been asked for."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    shutil.move(stick, stick.parent / "course")
    handler = partial(Handler, directory=stick.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as running:
        threading.Thread(target=running.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}", asked
        running.shutdown()


def assert_lessons_still_step(tab):
    request = tab.figure("prefill_decode")
    request.press("next")
    expect(request.caption).to_contain_text("Decode:")
    expect(request.root.locator('[name="prompt"]')).to_be_disabled()


@pytest.mark.parametrize(("query", "boot"), [("", "snapshot"), ("?boot=plain", "plain")])
def test_numpy_is_absent_at_ready_and_comes_when_asked(tab, query, boot):
    tab.open(f"{query}#/about")
    expect(tab.page.locator("html")).to_have_attribute("data-boot", boot)
    assert tab.call("status")["numpyLoaded"] is False
    tab.page.get_by_role("button", name="Run the check").click()
    expect(tab.page.locator("#check-result")).to_contain_text("x = 2 and y = 3")
    assert tab.call("status")["numpyLoaded"] is True


def test_defaults_show_while_python_starts_unless_a_link_asks_for_more(tab):
    tab.page.add_init_script(NEVER_START)
    tab.open("#/kitchen/counter", python=None)
    counter = tab.figure("counter")
    expect(counter.caption).to_contain_text("there is room for 7")
    tab.open("#/kitchen/counter?counter.gpu=h200", python=None)
    expect(counter.root).to_have_attribute("aria-busy", "true")
    expect(counter.caption).to_be_hidden()
    tab.wait_for_python("loading")


def test_a_lesson_answers_before_the_files_are_read_and_a_call_that_needs_one_waits(tab):
    tab.page.add_init_script("""{
        const post = Worker.prototype.postMessage, held = [];
        Worker.prototype.postMessage = function (...args) {
            if (args[0].payload === "core") held.push(() => post.apply(this, args));
            else post.apply(this, args);
        };
        window.held = held;
    }""")
    tab.open("#/kitchen/counter?counter.gpu=h200")
    assert tab.figure("counter").readout("Diners that fit") == "52"
    tab.page.wait_for_function("() => held.length")
    files = tab.page.evaluate("""async () => {
        const answer = (await import("python/client.js")).python.call("source_files", {});
        held[0](await new Promise(resolve => setTimeout(resolve, 200)));
        return JSON.stringify(await answer);
    }""")
    assert "scheduler.py" in files


def test_it_runs_under_a_sub_path_and_may_not_call_even_that_server(new_tab, server):
    origin, asked = server
    tab = new_tab(offline=False)
    tab.page.goto(f"{origin}/course/#/kitchen/counter?counter.gpu=h200")
    expect(tab.figure("counter").caption).to_contain_text("room for 52")
    attempt = "url => fetch(url).then(() => 'sent', () => 'blocked')"
    assert tab.page.evaluate(attempt, f"{origin}/leak") == "blocked"
    in_worker = """url => new Promise(resolve => Object.assign(new XMLHttpRequest(), {
        onload: () => resolve("sent"), onerror: () => resolve("blocked"),
        go() { this.open("GET", url); this.send() },
    }).go())"""
    assert tab.page.workers[0].evaluate(in_worker, f"{origin}/leak") == "blocked"
    assert "/leak" not in asked


def cut_short(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def change_one_letter(path):
    data = bytearray(path.read_bytes())
    middle = len(data) // 2
    data[middle] = ord("A") if data[middle] != ord("A") else ord("B")
    path.write_bytes(data)


def swap_for_nonsense(path):
    """Whole as a file, and with the expected digest, but not what it claims to be."""
    digest = path.read_text()[:80].split('"')[3]
    path.write_bytes(as_script(path.stem, digest, b"nonsense" * 1000))


def swap_for_another_version(path):
    path.write_bytes(as_script(path.stem, "0" * 16, b""))


@pytest.mark.parametrize(
    "damage", [lambda path: path.unlink(), change_one_letter, swap_for_nonsense]
)
def test_a_damaged_snapshot_leads_to_the_plain_start(new_tab, stick, damage):
    damage(stick / "python" / "snapshot.js")
    tab = new_tab().open("#/kitchen/counter?counter.gpu=h200", stick)
    expect(tab.page.locator("html")).to_have_attribute("data-boot", "plain")
    assert tab.figure("counter").readout("Diners that fit") == "52"


@pytest.mark.parametrize(
    ("name", "damage", "words"),
    [
        ("engine.js", cut_short, "python/engine.js is damaged"),
        ("stdlib.js", change_one_letter, "python/stdlib.js is damaged"),
        ("core.js", swap_for_another_version, "python/core.js is from another version"),
        ("", shutil.rmtree, "is missing. If you opened index.html from inside a zip"),
    ],
)
def test_a_missing_or_damaged_file_is_named(new_tab, stick, name, damage, words):
    damage(stick / "python" / name)
    tab = new_tab().open("#/modules/m02", stick, python="failed")
    expect(tab.page.locator(".notice")).to_contain_text(words)
    assert_lessons_still_step(tab)


def test_missing_numpy_spoils_only_what_needs_it(new_tab, stick):
    (stick / "python" / "numpy.js").unlink()
    tab = new_tab().open("#/about", stick)
    tab.page.get_by_role("button", name="Run the check").click()
    expect(tab.page.locator("#check-result")).to_contain_text("python/numpy.js is missing")
    tab.go("#/kitchen/counter?counter.gpu=h200")
    assert tab.figure("counter").readout("Diners that fit") == "52"


def test_without_webassembly_lessons_step_at_their_defaults(tab):
    tab.page.add_init_script("delete window.WebAssembly")
    tab.open("#/modules/m02?prefill_decode.gpu=b200", python="failed")
    expect(tab.page.locator(".notice")).to_contain_text("WebAssembly is turned off")
    expect(tab.figure("prefill_decode").root.locator('[value="h100"]')).to_be_checked()
    assert_lessons_still_step(tab)


def test_without_javascript_the_page_says_so(new_tab):
    tab = new_tab(java_script_enabled=False).open(python=None)
    assert "JavaScript is turned off" in tab.page.locator("body").inner_text()


def test_an_old_browser_is_told_which_would_do(new_tab):
    tab = new_tab()
    tab.page.add_init_script("delete window.DecompressionStream")
    tab.open(python="failed")
    expect(tab.page.get_by_text("This browser is too old")).to_be_visible()


@pytest.mark.parametrize("kept_bytes", [4096, 20_000, -5000])
def test_a_half_copied_page_is_not_blank(new_tab, stick, kept_bytes):
    index = stick / "index.html"
    index.write_bytes(index.read_bytes()[:kept_bytes])
    tab = new_tab().open(site=stick, python=None)
    expect(tab.page.get_by_text("the file may be incomplete")).to_be_visible()
