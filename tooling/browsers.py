"""Finds the Chromium that the page tests and the benchmark drive."""

import os
import shutil

from tooling.errors import BuildError

_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome", "msedge")
# The address bar's menus are pages too, and drawing them unseen is a quarter of a new tab's cost.
_UNSEEN = "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,PreloadTopChromeWebUI"
# Chromium heeds only the last such flag, so these are repeated from Playwright's own.
_ONLINE = "MediaRouter,OptimizationHints,NetworkTimeServiceQuerying,PreconnectToSearch,AimEnabled"
_UNSTEADY = "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,PaintHolding"
# Keeps the browser itself idle and off the network, so that any request seen is the page's.
QUIET_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    f"--disable-features={_UNSEEN},{_ONLINE},{_UNSTEADY}",
]


def find_chromium() -> str:
    for name in (os.environ.get("CHROMIUM"), *_NAMES):
        if name and (path := shutil.which(name)):
            return path
    raise BuildError(
        "the page tests need Chromium or Chrome on PATH.\n"
        "  Debian, Ubuntu: sudo apt install chromium\n"
        "  macOS, Windows: install Chrome, and set CHROMIUM to the path of its executable"
    )
