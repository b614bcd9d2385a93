"""The system's Chromium, kept off the network, for the tests of the pages."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

LAPTOP = {"width": 1280, "height": 800}
# A 390 by 844 phone, less the browser's own bars.
PHONE = {"width": 390, "height": 700}
CHROMIUM = shutil.which(os.environ.get("INDICT_TEST_CHROMIUM", "chromium"))
_FLAGS = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
)


@contextmanager
def chromium_tab():
    assert CHROMIUM, "Chromium is missing. On Debian: apt-get install chromium"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=_FLAGS)
        try:
            yield browser.new_page()
        finally:
            browser.close()
