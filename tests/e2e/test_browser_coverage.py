"""Before the accident: the budget for ignored data, its notice, and choosing what is covered."""

import pytest
from playwright.async_api import expect

from dsh_takeback.plugin.demo.client import eventually
from tests.e2e.chat import Chat, show, texts_in, titled_session
from tests.e2e.test_browser_settings import enter, open_settings, saved
from tests.folders import write_files
from tests.support.steps import bash, call
from tests.trash import talk

newest = pytest.mark.hosts("0.2.1")

DATA = {f"data/{number}.csv": "x" * 1024 for number in range(8)}
PROJECT = DATA | {".gitignore": "data/\ndist/\n", "dist/<b>app.js": "built"}


@pytest.fixture
async def dsh(new_dsh, workspace):
    """Its budget is too small for `data`."""
    write_files(workspace, PROJECT)
    host = await new_dsh()
    await host.api("settings/update", changes={"maxIgnoredFiles": 5})
    return host


async def open_coverage(page, workspace):
    region = await open_settings(page, "Coverage")
    await region.get_by_role("group", name=workspace.name).get_by_role("button").click()
    return region


def item(region, name):
    return region.get_by_role("listitem", name=name, exact=True)


async def test_a_folder_that_is_covered_by_choice_comes_back(dsh, workspace, open_page):
    session = await titled_session(dsh, workspace)
    await session.send("say hello")
    page = await open_page(dsh)
    chat = await show(page, session)
    notice = chat.toasts.filter(has_text="too large to be stored")
    await expect(notice).to_have_role("status")

    asked = []
    page.on("request", lambda request: asked.append(request.url.endswith("coverage/list")))
    region = await open_settings(page, "Coverage")
    opener = region.get_by_role("group", name=workspace.name).get_by_role("button")
    await expect(opener).to_be_visible()
    await expect(notice).to_be_hidden()
    assert not any(asked)
    await opener.click()
    data = item(region, "data/")
    await expect(data).to_contain_text("8 KiB in 8 files")
    await expect(item(region, "dist/")).to_contain_text("Can be rebuilt")
    await chat.button("Cover this", data).click()
    await expect(data).to_contain_text("Covered by your choice")
    await page.keyboard.press("Escape")
    await expect(notice).to_have_count(0)

    await session.send("do the work", bash("rm -rf data"))
    await chat.preview("do the work")
    await expect(chat.dialog).to_contain_text("8 restored")
    await expect(chat.dialog.get_by_role("alert")).to_have_count(0)
    await chat.apply()
    assert texts_in(workspace) == PROJECT


@newest
async def test_a_deleted_folder_that_was_over_the_budget_is_told_first_and_again(dsh, workspace, open_page):
    session = await titled_session(dsh, workspace)
    await session.send("say hello")
    await session.send("do the work", bash("rm -rf data"))
    chat = await show(await open_page(dsh), session)
    await chat.preview("do the work")
    told = "Deleted, and cannot come back because it was not stored: data"
    await expect(chat.dialog.get_by_role("alert")).to_have_text(told)
    await expect(chat.row("data")).to_have_text("datawas deletedIgnored by git and not stored")
    await expect(chat.dialog).to_contain_text("No file will go back.")
    await chat.apply()
    await expect(chat.button("Undo", chat.toasts.filter(has_text=told))).to_be_visible()


@newest
async def test_moving_to_a_folder_that_cannot_be_covered_is_a_warning(dsh, workspace, open_page):
    await dsh.api("settings/update", changes={"maxWorkspaceFiles": 30})
    write_files(large := workspace.parent / "large", {str(number): "" for number in range(50)})
    session = await titled_session(dsh, workspace)
    await session.send("go there", call("working_directory", cd=str(large)), bash("true"))
    chat = await show(await open_page(dsh), session)
    await expect(chat.toasts.filter(has_text="too large to be covered")).to_have_role("alert")


@newest
async def test_covering_can_be_refused_and_taken_back(dsh, workspace, open_page):
    await talk(dsh, workspace)
    page = await open_page(dsh)
    region, chat = await open_coverage(page, workspace), Chat(page)
    data = item(region, "data/")
    await chat.button("Cover this", data).click()
    await chat.button("Stop covering", data).click()
    await expect(data).to_contain_text("Ignored by git and not stored")
    assert not saved(dsh).get("alwaysCover")

    await dsh.api("settings/update", changes={"maxWorkspaceFiles": 4})
    await chat.button("Cover this", data).click()
    await expect(data.get_by_role("alert")).to_contain_text("data is too large to be covered")


@newest
async def test_never_store_adds_a_line_that_an_open_editor_cannot_overwrite(dsh, workspace, open_page):
    await talk(dsh, workspace)
    chat, other = [Chat(await open_page(dsh)) for _ in range(2)]
    editing = await open_settings(other.page, "Exclude list")
    await editing.get_by_role("textbox", name="Your patterns").fill("*.log\n")

    region = await open_coverage(chat.page, workspace)
    data = item(region, "data/")
    await chat.button("Never store this", data).click()
    await expect(data).to_contain_text("Never stored")
    await expect(data.get_by_role("button")).to_have_count(0)
    line = (dsh.state / "exclude.txt").read_text()
    await region.get_by_role("radio", name="Exclude list").click()
    await expect(region.get_by_role("textbox", name="Your patterns")).to_have_value(line)

    await other.button("Save").click()
    await expect(editing.get_by_role("alert")).to_contain_text("changed elsewhere")
    assert (dsh.state / "exclude.txt").read_text() == line


@newest
async def test_the_budget_and_the_rebuildable_folders_can_be_set(dsh, workspace, open_page):
    await dsh.new_session(workspace)
    page = await open_page(dsh)
    region, chat = await open_settings(page), Chat(page)
    await enter(region.get_by_role("textbox", name="Most ignored data"), "1.5")
    await enter(region.get_by_role("textbox", name="Most ignored files"), "0")
    folders = region.get_by_role("textbox", name="Folders that can be rebuilt")
    await folders.fill("out/deep")
    await chat.button("Save").click()
    await expect(region.get_by_role("alert")).to_contain_text("must be a list of folder names")
    await folders.fill("out\n\ndist\n")
    await chat.button("Save").click()
    wanted = {"maxIgnoredBytes": 3 << 19, "maxIgnoredFiles": 0, "rebuildableFolders": ["out", "dist"]}
    await eventually(lambda: saved(dsh) == wanted)

    await expect(folders).to_have_value("out\ndist")
    await chat.button("Reset “Folders that can be rebuilt”").click()
    await chat.button("Save").click()
    await eventually(lambda: "node_modules" in saved(dsh).get("rebuildableFolders", ["node_modules"]))
