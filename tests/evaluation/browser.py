"""Open a page in headless Chromium."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


@contextmanager
def opened(address):
    """Yield the Playwright page of a file, or of a server that the test started.

    Fails if the page logs an error, or asks for anything but that file or that server.
    """
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    url = address.resolve().as_uri() if isinstance(address, Path) else address
    problems = []

    def guard(route):
        if route.request.url.startswith(url):
            route.continue_()
        else:
            problems.append(f"request to {route.request.url}")
            route.abort()

    def note_error(message):
        # This includes what the page's own content policy stopped before it became a request.
        if message.type == "error":
            problems.append(message.text)

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=_QUIET)
        page = browser.new_page(viewport={"width": 1200, "height": 900})
        page.route("**/*", guard)
        page.on("console", note_error)
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.goto(url)
        yield page
        browser.close()
    assert not problems
