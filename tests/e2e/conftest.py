"""One Chromium for all tests, and a fresh logged-in page for each."""

import pytest

from tests.browser import chromium, log_in, new_page


@pytest.fixture(scope="session")
async def browser():
    async with chromium() as browser:
        yield browser


@pytest.fixture
async def open_page(browser):
    """`await open_page(dsh, theme="dark", locale="zh-CN", before=None, **context options)`.

    `before(page)` is awaited ahead of the first request, for routes and init scripts.
    """
    pages = []

    async def open_(dsh, *, before=None, **options):
        page = await new_page(browser, **options)
        pages.append(page)
        if before:
            await before(page)
        await log_in(page, dsh)
        return page

    yield open_
    for page in pages:
        await page.close()
