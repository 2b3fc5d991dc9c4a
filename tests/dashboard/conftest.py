"""A real server and a real browser. Every visit is checked for leaks and tracebacks."""

import os
import re
import shutil
from functools import cache
from pathlib import Path

import pytest

from tests.dashboard.driving import (
    LAPTOP,
    NOTE_SOCKETS,
    PASSWORD,
    PATIENCE,
    PHONE,
    TABLET,
    Server,
    follow_runs,
    settle,
)


@pytest.fixture(scope="session")
def browser_in():
    """One browser for each language: a context's locale does not reach a WebSocket's headers."""
    sync_api = pytest.importorskip("playwright.sync_api")
    names = ("/usr/bin/chromium", "chromium", "chromium-browser", "google-chrome")
    chromium = next(filter(None, map(shutil.which, names)), None)
    if chromium is None:
        pytest.skip("no Chromium found: install it, or put it on PATH")
    sync_api.expect.set_options(timeout=1000 * PATIENCE)
    with sync_api.sync_playwright() as playwright:
        yield cache(
            lambda locale: playwright.chromium.launch(
                executable_path=chromium, args=["--disable-gpu", f"--accept-lang={locale}"]
            )
        )


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One server for all tests. They share its records, so each should use names of its own."""
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture
def own_server(tmp_path):
    """A server with empty records, which a test may restart."""
    with Server(tmp_path / "server") as running:
        yield running


@pytest.fixture
def shared_server(tmp_path):
    """The same with a password, and so with officers and members."""
    with Server(tmp_path / "server", password=PASSWORD) as running:
        yield running


@pytest.fixture
def visit(browser_in, request):
    """Open a page as a new visitor: ``visit("colonies")``, or ``visit(on=own_server)``."""
    contexts, faults, servers = [], [], set()

    def stop_outside(route):
        faults.append(f"request to {route.request.url}")
        route.abort()

    def note_refused_load(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def open_page(path="", *, on=None, wait=True, size=LAPTOP, locale="en-GB"):
        running = on or request.getfixturevalue("server")
        servers.add(running)
        browser = browser_in(locale)
        context = browser.new_context(viewport=size, locale=locale, reduced_motion="reduce")
        contexts.append(context)
        context.set_default_timeout(1000 * PATIENCE)
        context.route(re.compile(r"^https?://(?!127\.0\.0\.1[:/])"), stop_outside)
        context.on("console", note_refused_load)
        context.on("page", follow_runs)
        context.add_init_script(NOTE_SOCKETS)
        page = context.new_page()
        page.goto(f"{running.url}/{path}")
        if wait:
            page.get_by_test_id("stMain").locator("h1").first.wait_for()
            settle(page)
        return page

    yield open_page
    for context in contexts:
        context.close()
    logs = "".join(running.new_output() for running in servers)
    assert not faults
    assert "Traceback" not in logs, logs


@pytest.fixture
def screenshot():
    """Save a whole page at each width that suits it, if BEEPY_SCREENSHOTS names a folder."""

    def save(page, name):
        if not (folder := os.environ.get("BEEPY_SCREENSHOTS")):
            return
        before = page.viewport_size
        sizes = {"phone": PHONE} if before == PHONE else {"tablet": TABLET, "laptop": LAPTOP}
        for device, size in sizes.items():
            page.set_viewport_size(size)
            page.wait_for_timeout(500)
            # Streamlit scrolls inside the window, so the window has to grow to the page.
            height = page.get_by_test_id("stMain").evaluate("main => main.scrollHeight")
            page.set_viewport_size(size | {"height": height})
            page.wait_for_timeout(700)
            page.screenshot(path=Path(folder, f"{name}-{device}.png"))
        page.set_viewport_size(before)

    return save
