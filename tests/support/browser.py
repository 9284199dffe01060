"""Pages in the system's Chromium. A test fails if one of its pages writes an error to the console."""

import asyncio
import os
import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.conf import settings
from django.db import connections
from django.test import Client
from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 30_000
STAY_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
]


def chromium_path():
    names = (os.environ.get("ANCHORGATE_CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


@pytest.fixture(scope="session")
def _chromium():
    if not (path := chromium_path()):
        stop = pytest.fail if os.environ.get("ANCHORGATE_REQUIRE_BROWSER") else pytest.skip
        stop("Chromium is not installed: put it on PATH, or name it in ANCHORGATE_CHROMIUM")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=STAY_OFFLINE)
        # Playwright leaves its event loop marked as running, which would break asyncio.run() in every later test.
        loop = asyncio.get_running_loop()
        asyncio._set_running_loop(None)
        yield chromium, loop
        asyncio._set_running_loop(loop)
        chromium.close()


@pytest.fixture
def browser(_chromium, transactional_db, monkeypatch):
    chromium, loop = _chromium
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
    asyncio._set_running_loop(loop)
    yield chromium
    for context in chromium.contexts:
        context.close()
    connections.close_all()
    asyncio._set_running_loop(None)


@pytest.fixture
def console_errors():
    """Chromium also logs a 4xx or 5xx answer here, so a test that expects one clears the list."""
    errors = []
    yield errors
    assert not errors, f"the browser reported errors: {errors}"


@pytest.fixture
def new_page(live_server, browser, console_errors):
    """Opens a window with cookies of its own. Options are Playwright's, such as `color_scheme` and `viewport`."""

    def open_page(user=None, **options):
        context = browser.new_context(base_url=live_server.url, **options)
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", lambda message: message.type == "error" and console_errors.append(message.text))
        context.on("weberror", lambda error: console_errors.append(str(error.error)))
        if user:
            client = Client()
            client.force_login(user)
            name = settings.SESSION_COOKIE_NAME
            context.add_cookies([{"name": name, "value": client.cookies[name].value, "url": live_server.url}])
        return context.new_page()

    return open_page


def assert_accessible(page):
    """No serious or critical axe-core finding, and nothing that makes the whole page scroll sideways."""
    # What waits for an answer is dimmed, and would fail on contrast.
    expect(page.locator(".htmx-request, .htmx-settling")).to_have_count(0)
    found = Axe().run(page, options={"resultTypes": ["violations"], "preload": 0}).response["violations"]
    grave = [
        f"{finding['id']}: {[node['html'][:160] for node in finding['nodes'][:3]]}"
        for finding in found
        if finding["impact"] in ("serious", "critical")
    ]
    assert not grave, f"{page.url}: {grave}"
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), f"{page.url} scrolls sideways"
