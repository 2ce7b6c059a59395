"""Open a page in headless Chromium."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
PHONE = {"viewport": {"width": 390, "height": 844}}
DARK = {"color_scheme": "dark"}
CHINESE = {"locale": "zh-CN"}
_running = []


@contextmanager
def shared_browser():
    """Pages that are opened inside share one browser.

    Hold it for a module at most: while Playwright runs, `asyncio.run` fails.
    """
    if _running:
        yield _running[0]
        return
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        _running.append(playwright.chromium.launch(executable_path=chromium, args=_QUIET))
        try:
            yield _running[0]
        finally:
            _running.pop().close()


@contextmanager
def opened(address, **options):
    """Yield the Playwright page of a file, or of a server that the test started.

    `options` are those of Playwright's `new_page`, such as `**PHONE`.
    Fails if the page logs an error, or asks for anything but that file or that server.
    """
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

    options = {"viewport": {"width": 1200, "height": 900}, "locale": "en-GB", **options}
    with shared_browser() as browser, browser.new_page(**options) as page:
        page.route("**/*", guard)
        page.on("console", note_error)
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.goto(url)
        yield page
    assert not problems
