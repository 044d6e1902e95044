"""Firefox and WebKit answer a core call and a NumPy call, from the folder and the single file."""

import os
import shutil
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

from tooling.paths import SITE


def need(*names):
    """The first of these programs on PATH. `.ci/run` installs them all, and forbids skipping."""
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    assert not os.environ.get("INFERLAB_ALL_BROWSERS"), f"{names[0]} is not on PATH"
    pytest.skip(f"{names[0]} is not on PATH")


def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = need("firefox-esr", "firefox")
    options.add_argument("--headless")
    return webdriver.Firefox(options, webdriver.FirefoxService(need("geckodriver")))


def webkit():
    service = webdriver.WebKitGTKService(need("WebKitWebDriver"))
    if not os.environ.get("DISPLAY"):
        need("a display for WebKit, such as xvfb-run gives,")
    options = webdriver.WebKitGTKOptions()
    options.binary_location = str(next(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser")))
    options.add_argument("--automation")
    return webdriver.WebKitGTK(options, service)


@pytest.mark.parametrize("launch", [firefox, webkit])
def test_one_core_call_and_one_numpy_call(launch):
    with launch() as driver:

        def wait_for(selector, words):
            read = "return document.querySelector(arguments[0])?.textContent ?? ''"
            WebDriverWait(driver, 120).until(
                lambda _: words in driver.execute_script(read, selector)
            )

        for start in (SITE / "index.html", SITE.with_suffix(".html")):
            driver.get(f"{start.as_uri()}#/kitchen/counter?counter.gpu=h200")
            wait_for(".caption", "there is room for 52")
            driver.execute_script("location.hash = '#/about'")
            wait_for("h1", "About")
            driver.execute_script("document.querySelector('[data-action=check]').click()")
            wait_for("#check-result", "x = 2 and y = 3")
            wait_for("#check-result", "from the quick start")
        driver.execute_script("location.hash = '#/lab/console?code.text=while+True:+print(1)'")
        wait_for(".guest", "from outside")
        driver.execute_script("document.querySelector('[data-action=run]').click()")
        wait_for(".transcript", "It printed more than")
