"""A real Chromium, and one server that the page's tests share. Each keeps to its own channels."""

import os
import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.runtime.kafka.site import PATIENCE
from tests.web.desk import Desk

expect.set_options(timeout=PATIENCE * 1000)


@pytest.fixture(scope="package")
def browser():
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if not program:
        problem = "chromium is not installed; run `make services`"
        assert os.environ.get("CI") != "true", problem
        pytest.skip(f"NOT TESTED IN A REAL BROWSER: {problem}")
    with sync_playwright() as playwright:
        flags = ["--no-sandbox", "--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=program, args=flags)


@pytest.fixture(scope="package")
def desk(tmp_path_factory):
    with Desk(tmp_path_factory.mktemp("desk")) as served:
        yield served


@pytest.fixture
def visit(browser):
    """Opens a tab in a new browser, or `beside` another. Nothing may fail, or come from elsewhere.

    A question is answered as the page's `answer` says, and kept in its `questions`.
    """
    contexts, problems = [], []

    def open_page(url, locale="en-US", width=1280, beside=None):
        if not beside:
            size = {"width": width, "height": 800}
            contexts.append(browser.new_context(locale=locale, viewport=size, timezone_id="UTC"))
            contexts[-1].set_default_timeout(PATIENCE * 1000)
        page = (beside.context if beside else contexts[-1]).new_page()
        page.questions, page.answer = [], False

        def answer(dialog):
            page.questions.append(dialog.type)
            dialog.accept() if page.answer else dialog.dismiss()

        origin = f"http://{urlsplit(url).netloc}/"
        own = (origin, f"blob:{origin}", "data:")
        page.on("pageerror", problems.append)
        page.on("dialog", answer)
        page.on("console", lambda line: "Security Policy" in line.text and problems.append(line))
        page.on("request", lambda r: r.url.startswith(own) or problems.append(r.url))
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []
