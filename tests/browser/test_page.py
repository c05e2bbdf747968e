"""The page in Chromium. `make test-browser` runs this."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from failloud.report.html import render
from tests.drill.results import of_every_outcome
from tests.report.pages import MARKUP, holding

PHONE, DESKTOP = 375, 1280


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium")
    assert program, "chromium is not on PATH: `make test-browser` installs it"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-quic"])


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a report, with its folds open. It must ask for nothing else, and log nothing."""
    file, requests, logged = tmp_path / "report.html", [], []

    def open_(report, width=DESKTOP, scheme="light"):
        file.write_text(render(report))
        page = browser.new_page(viewport={"width": width, "height": 800}, color_scheme=scheme)
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: logged.append(message.text))
        page.on("pageerror", logged.append)
        page.goto(file.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        return page

    yield open_
    assert set(requests) == {file.as_uri()}
    assert logged == []


def test_markup_in_a_value_shows_as_text(opened):
    page = opened(holding(MARKUP))
    assert page.locator(".unlisted code").inner_text() == MARKUP
    assert page.locator("h2").first.inner_text() == f"For {MARKUP}"
    assert page.locator("script, img").count() == 0
    assert page.title() == "failloud: 3 errors, 1 note"


@pytest.mark.parametrize("width", [PHONE, DESKTOP])
@pytest.mark.parametrize("text", [MARKUP, "W" * 300])
def test_nothing_is_wider_than_the_window(opened, width, text):
    page = opened(holding(text), width)
    assert page.evaluate("document.documentElement.scrollWidth") == width


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_page_follows_the_colour_scheme(opened, scheme):
    page = opened(holding("orders"), scheme=scheme)

    def is_dark(selector, part):
        script = f"element => getComputedStyle(element).{part}.match(/\\d+/g).map(Number)"
        return sum(page.locator(selector).first.evaluate(script)[:3]) < 384

    assert is_dark("article", "backgroundColor") == (scheme == "dark")
    assert is_dark("h3", "color") == is_dark("svg text", "fill") == (scheme == "light")


def test_each_verdict_has_its_own_shape_and_its_word(opened):
    key = opened(holding("orders"), PHONE).locator(".key").first
    assert len({mark.get_attribute("d") for mark in key.locator(".mark").all()}) == 4
    assert key.locator("li").all_inner_texts()[1:] == [
        "failed 2026-03-27",
        "warned 2026-03-28",
        "accepted 2026-03-29",
        "not judged 2026-03-30",
    ]


@pytest.mark.parametrize("field", [MARKUP, "W" * 300])
def test_a_drills_grid_fits_a_phone_and_needs_no_colour(opened, field):
    page = opened(of_every_outcome(field), PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE
    row = page.locator(".drills tbody tr").first
    assert row.locator("th").inner_text() == field
    assert len(set(row.locator(".cell").all_inner_texts())) == 5
    assert page.get_by_role("img", name="missed").count() == 1
