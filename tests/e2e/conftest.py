"""One Chromium for all tests, and a fresh logged-in page for each. And the package, as people get it."""

import shutil

import pytest

from dsh_takeback.adapters.profile import PACKAGE_FOLDER
from tests.browser import chromium, log_in, new_page
from tests.e2e.installing import run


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


@pytest.fixture(scope="session")
def source(tmp_path_factory):
    """The working tree, uncommitted work included, as a repository of its own."""
    copy = tmp_path_factory.mktemp("source")
    for name in run("git", "ls-files", "-zco", "--exclude-standard", cwd=PACKAGE_FOLDER).split("\0"):
        if (PACKAGE_FOLDER / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(PACKAGE_FOLDER / name, copy / name)
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "--all"], ["commit", "--message", "Source"]):
        run(*git, *arguments, cwd=copy)
    return copy


@pytest.fixture(scope="session")
def tarball(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tarball")
    run("npm", "pack", "--pack-destination", folder, cwd=source)
    return next(folder.glob("*.tgz"))
