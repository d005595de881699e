"""What the plan and its toast say of ignored data, of what cannot come back, and of files elsewhere."""

import pytest
from playwright.async_api import expect

from tests.e2e.chat import after_work, show, texts_in, texts_outside_git, titled_session
from tests.folders import git, write_files
from tests.support.steps import bash, call, write

newest = pytest.mark.hosts("0.2.1")

TRACKED = {
    ".gitignore": ".env\ndata/\nnode_modules/\ndist/\n__pycache__/\n",
    "package.json": "{}",
    "package-lock.json": "{}",
}
IRREPLACEABLE = {".env": "KEY=1", "data/rows.csv": "1,2", "data/raw/more.csv": "3,4"}
REBUILDABLE = {"node_modules/left-pad/index.js": "pad", "dist/app.js": "built", "__pycache__/a.pyc": "code"}
REBUILD = "Deleted, and has to be built or installed again: dist, node_modules"


@pytest.fixture
def project(workspace):
    write_files(workspace, TRACKED | IRREPLACEABLE | REBUILDABLE)
    git(workspace, "init")
    git(workspace, "add", ".")
    git(workspace, "commit", "-m", "Start")
    return workspace


async def test_after_git_clean_data_comes_back_and_the_rest_is_named(dsh, project, open_page):
    session = await titled_session(dsh, project)
    await session.send("say hello")
    await session.send("do the work", bash("git clean -fdx"))
    page = await open_page(dsh, permissions=["clipboard-read", "clipboard-write"])
    chat = await show(page, session)
    await chat.preview("do the work")

    top = chat.dialog.locator("fieldset > *")
    await expect(top.nth(0)).to_have_text(REBUILD)
    await expect(top.nth(0)).to_have_role("alert")
    await expect(top.nth(1)).to_contain_text("To bring them in line, run: npm ci")
    await chat.button("Copy npm ci").click()
    await expect(top.nth(1)).to_contain_text("Copied")
    assert await page.evaluate("navigator.clipboard.readText()") == "npm ci"
    for name in IRREPLACEABLE:
        await expect(chat.row(name)).to_contain_text("Restored")
    for name in ("dist", "node_modules"):
        await expect(chat.row(name)).to_have_text(f"{name}was deletedCan be rebuilt")
    await expect(chat.row("Not covered")).to_have_text("Not covered, does not go back2")
    await expect(chat.dialog).not_to_contain_text("__pycache__")
    await expect(chat.dialog).not_to_contain_text("as is")

    await page.clock.install()
    await chat.apply()
    await page.clock.fast_forward(60_000)
    await expect(chat.toasts).to_contain_text(REBUILD)
    await expect(chat.button("Copy npm ci", chat.toasts)).to_be_visible()
    assert texts_outside_git(project) == TRACKED | IRREPLACEABLE
    await chat.undo()
    assert texts_outside_git(project) == TRACKED


@newest
async def test_the_toast_tells_of_losses_when_every_file_is_unticked(dsh, project, open_page):
    chat = await after_work(dsh, project, open_page, {}, "rm -r dist node_modules; touch new")
    await chat.preview("do the work")
    await chat.box("All files").uncheck()
    await chat.apply()
    await chat.shows("say hello")
    await expect(chat.toasts).to_contain_text(REBUILD)
    assert (project / "new").exists()


@newest
async def test_no_file_needs_to_change_is_said_only_when_it_is_true(dsh, project, open_page):
    chat = await after_work(dsh, project, open_page, {}, "touch __pycache__/b.pyc")
    await chat.preview("do the work")
    await expect(chat.dialog).to_contain_text("No file needs to change.")
    await expect(chat.dialog.get_by_role("listitem")).to_have_count(0)
    await chat.button("Cancel").click()

    write_files(project, {"dist/app.js": "built again"})
    await chat.preview("do the work")
    await expect(chat.row("dist")).to_contain_text("has changed")
    await expect(chat.dialog).to_contain_text("No file will go back.")
    await expect(chat.dialog.get_by_role("alert")).to_have_count(0)


@newest
async def test_the_slash_command_tells_of_losses_in_chinese(dsh, project, open_page):
    session = await titled_session(dsh, project)
    await session.send("say hello")
    await session.send("do the work", bash("rm -r dist node_modules"))
    chat = await show(await open_page(dsh, locale="zh-CN"), session)
    await chat.send("/recall ")
    told = "需要重新构建或安装\N{FULLWIDTH COLON}dist, node_modules"
    await expect(chat.dialog.get_by_role("alert")).to_contain_text(told)
    await expect(chat.dialog).to_contain_text("没有文件会被还原")
    await chat.button("撤回", chat.dialog).click()
    await expect(chat.toasts).to_contain_text(told)
    await expect(chat.toasts.locator("code")).to_have_text("npm ci")
    await expect(chat.button("撤销", chat.toasts)).to_be_visible()


@newest
async def test_the_install_command_follows_the_ticks(dsh, project, open_page):
    chat = await after_work(dsh, project, open_page, {}, "echo new > package-lock.json; touch a.txt")
    await chat.preview("do the work")
    await expect(chat.button("Copy npm ci")).to_be_visible()
    await chat.box("package-lock.json").uncheck()
    await expect(chat.button("Copy npm ci")).to_be_hidden()
    await chat.apply()
    await expect(chat.toasts).not_to_contain_text("npm ci")


@newest
async def test_thousands_of_ignored_files_are_one_row_until_they_are_opened(dsh, project, open_page):
    def logs(text):
        return {f"data/{run}/{number}.log": text for run in ("one", "two") for number in range(1500)}

    chat = await after_work(dsh, project, open_page, logs("old"), "touch a.txt")
    write_files(project, logs("mine"))
    await chat.preview("do the work")
    rows = chat.dialog.get_by_role("listitem")
    await expect(rows).to_contain_text(["a.txt", "Ignored by git", "data/3,000 files"])
    await expect(rows).to_have_count(3)
    await chat.open_file("data/")
    await chat.box("data/one/").check()
    await expect(chat.dialog).to_contain_text("1,500 modified")
    await expect(chat.box("data/one/")).to_be_focused()
    await expect(rows).to_have_count(5)
    await chat.apply()
    assert set(texts_in(project / "data/one").values()) == {"old"}
    assert set(texts_in(project / "data/two").values()) == {"mine"}


async def test_a_file_outside_the_workspace_has_its_own_heading(dsh, workspace, open_page):
    outside = workspace.parent / "elsewhere" / "<b>notes.txt"
    session = await titled_session(dsh, workspace)
    outside.parent.mkdir()
    await session.send("say hello")
    await session.send("do the work", write(str(outside), "agent"), write("a.txt", "agent"))
    chat = await show(await open_page(dsh), session)

    await chat.button("History").click()
    await chat.button("2 files changed").click()
    await expect(chat.row(str(outside)).last).to_have_text(f"{outside}outsideAdded")
    await chat.button("2 files changed").click()
    await chat.button("2 steps").click()
    await expect(chat.row(str(outside)).last.get_by_title("Outside the workspace")).to_be_visible()
    await chat.open_file(str(outside))
    await expect(chat.dialog.locator("[data-sign='+'] code")).to_have_text("agent")
    await chat.page.keyboard.press("Escape")

    await chat.preview("do the work")
    await expect(chat.dialog.get_by_role("listitem")).to_contain_text(
        ["Outside the workspace", f"{outside}Deleted", "In the workspace", "a.txtDeleted"]
    )
    await chat.apply()
    assert texts_in(outside.parent) == texts_in(workspace) == {}


@newest
async def test_undo_brings_back_a_file_outside_the_workspace(dsh, workspace, open_page):
    outside = workspace.parent / "notes.txt"
    session = await titled_session(dsh, workspace)
    await session.send("say hello")
    await session.send("do the work", write(str(outside), "agent"), write("a.txt", "agent"))
    chat = await show(await open_page(dsh), session)
    await chat.preview("do the work")
    await chat.apply()
    assert not outside.exists()
    await chat.undo()
    assert outside.read_text() == "agent"


@newest
async def test_a_file_elsewhere_that_the_agent_did_not_change_goes_back_only_if_ticked(
    dsh, workspace, open_page
):
    folder = workspace.parent / "sibling"
    write_files(folder, {"mine.txt": "old", "theirs.txt": "old"})
    session = await titled_session(dsh, workspace)
    await session.send("say hello")
    await session.send(
        "do the work", call("working_directory", cd=str(folder)), bash("echo new > theirs.txt")
    )
    write_files(folder, {"mine.txt": "mine"})
    chat = await show(await open_page(dsh), session)
    await chat.preview("do the work")
    await expect(chat.row("theirs.txt")).to_contain_text("Modified")
    await expect(chat.row("mine.txt")).to_contain_text("Not by the agent; tick to include it")
    await chat.box(str(folder / "mine.txt")).check()
    await expect(chat.row("mine.txt")).to_contain_text("Modified")
    await chat.apply()
    assert texts_in(folder) == {"mine.txt": "old", "theirs.txt": "old"}
