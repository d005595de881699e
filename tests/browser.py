"""Chromium on a logged-in DSH page, for the tests and the benchmarks."""

import shutil
from contextlib import asynccontextmanager

from playwright.async_api import async_playwright, expect

COMPOSER = "[data-composer-input], [contenteditable=true][role=textbox]"
PATIENCE_MS = 30_000
PROGRAMS = ("chromium-headless-shell", "chromium", "google-chrome")
"""The first draws no window around each page, which makes it much quicker."""
OFFLINE_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]


@asynccontextmanager
async def chromium():
    """The one on PATH, or else the one that `playwright install` fetched."""
    expect.set_options(timeout=PATIENCE_MS)
    async with async_playwright() as playwright:
        path = next(filter(None, map(shutil.which, PROGRAMS)), None)
        async with await playwright.chromium.launch(executable_path=path, args=OFFLINE_FLAGS) as browser:
            yield browser


async def new_page(browser, *, theme="light", locale="en-US", **options):
    options.setdefault("viewport", {"width": 1280, "height": 800})
    page = await browser.new_page(color_scheme=theme, locale=locale, **options)
    page.set_default_timeout(PATIENCE_MS)
    return page


async def log_in(page, dsh):
    await page.goto(dsh.login_url)
    await page.locator(COMPOSER).or_(page.get_by_role("treeitem")).first.wait_for()


async def show_session(page, title):
    """Click the sidebar row with this title."""
    await page.get_by_role("treeitem").filter(has_text=title).last.click()
