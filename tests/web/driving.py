"""Operates the site as a learner does."""

from playwright.sync_api import expect

from benchmarks.tour import SCRIPT
from tooling.paths import SITE

PATIENCE_MS = 60_000
# A crowded machine gives up on the snapshot after 30 s, and then makes the slow, plain start.
START_PATIENCE_MS = 180_000


class Tab:
    def __init__(self, page):
        self.page, self.faults = page, []
        page.set_default_timeout(PATIENCE_MS)
        page.add_init_script(path=SCRIPT)
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("console", lambda line: line.type == "error" and self.faults.append(line.text))
        page.on(
            "request", lambda sent: sent.url.startswith("http") and self.faults.append(sent.url)
        )

    def open(self, address="#/", site=SITE, python="ready"):
        self.page.goto((site / "index.html").as_uri() + address)
        if python:
            self.wait_for_python(python)
            self.settle()
        return self

    def reload(self):
        self.page.reload()
        self.wait_for_python("ready")
        self.settle()

    def wait_for_python(self, state):
        root = self.page.locator("html")
        expect(root).to_have_attribute("data-python", state, timeout=START_PATIENCE_MS)

    def go(self, address):
        """Moves within the page, by way of a blank one so that the same address opens afresh."""
        for each in ("#/blank", address):
            self.page.evaluate(
                """hash => new Promise(resolve => {
                    if (location.hash === hash) return resolve();
                    addEventListener("hashchange", resolve, {once: true});
                    location.hash = hash;
                })""",
                each,
            )
        self.settle()

    def settle(self):
        expect(self.page.locator('[aria-busy="true"]')).to_have_count(0)

    def broken_values(self):
        return self.page.evaluate("tour.brokenValues()")

    def figure(self, name):
        return FigureOnPage(self, self.page.locator(f'[data-figure="{name}"]'))

    def call(self, name, **arguments):
        return self.page.evaluate(
            """async ([name, parameters]) =>
                (await import("python/client.js")).python.call(name, parameters)""",
            [name, arguments],
        )


class FigureOnPage:
    def __init__(self, tab, root):
        self.tab, self.root = tab, root
        self.caption, self.problem = root.locator(".caption"), root.locator(".problem")

    def set(self, **settings):
        """Uses each input's own control. A slider's value is typed in the box beside it."""
        for name, value in settings.items():
            control = self.root.locator(f'.inputs [name="{name}"]').first
            kind = control.evaluate("control => control.type")  # It waits for the figure.
            if control.is_hidden():
                self.press("show-everything")
            if kind == "radio":
                self.root.locator(f'[name="{name}"][value="{value}"]').check()
            elif kind == "select-one":
                control.select_option(str(value))
            elif kind == "checkbox":
                control.set_checked(value)
            elif kind == "range":
                self.value_box(name).fill(str(value))
                self.value_box(name).press("Enter")
            else:
                control.fill(value)
            self.tab.settle()

    def value_box(self, name):
        return self.root.locator(f'.slider:has([name="{name}"]) [type="text"]')

    def press(self, action):
        self.root.locator(f'[data-action="{action}"]').first.click()

    def readout(self, label):
        term = self.tab.page.get_by_text(label, exact=True)
        return self.root.locator(".readouts > div").filter(has=term).locator("b").inner_text()

    def drawing(self):
        return self.root.locator(".viewport svg").inner_html()
