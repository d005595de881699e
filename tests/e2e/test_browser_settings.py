"""The Checkpoints page by mouse, on each real host: settings, storage, the doctor and the import."""

import json
import os
import re
import shutil
from contextlib import suppress
from subprocess import CalledProcessError

import pytest
from playwright.async_api import expect

from dsh_takeback.handlers.core.settings import FIELDS
from dsh_takeback.plugin.demo.client import eventually
from tests.e2e.chat import Chat, show, texts_in, titled_session
from tests.folders import git, write_files
from tests.other_plugins import RecallPlugin, recycle
from tests.support.steps import write
from tests.trash import open_trash, talk, trashed


async def open_settings(page, view=None, names=("Settings", "Checkpoints")):
    region = await open_trash(page, *names)
    if view:
        await region.get_by_role("radio", name=view, exact=True).click()
    return region


async def enter(field, text):
    await field.fill(text)
    await field.press("Enter")


@pytest.fixture
def restored_settings(dsh):
    yield
    for name in ("settings.json", "exclude.txt"):
        (dsh.state / name).unlink(missing_ok=True)


def saved(dsh):
    path = dsh.state / "settings.json"
    return path.exists() and json.loads(path.read_text())


async def test_settings_apply_at_once_and_a_bad_value_leaves_the_old_one(
    dsh, workspace, open_page, restored_settings
):
    await talk(dsh, workspace)
    page = await open_page(dsh)
    region, chat = await open_settings(page), Chat(page)
    largest = region.get_by_role("textbox", name="Largest file")
    await expect(largest).to_have_value("100")
    drawn = await region.locator("label[title]").evaluate_all("labels => labels.map(label => label.title)")
    assert {*drawn, "baseExcludes", "alwaysCover"} == set(FIELDS)
    await enter(largest, "1.5")
    await region.get_by_role("switch", name="Archive the original conversation").click()
    await eventually(lambda: saved(dsh) == {"maxFileBytes": 3 << 19, "archiveOriginal": False})
    await enter(largest, "1,5")
    await expect(region.get_by_role("alert")).to_contain_text("maxFileBytes must be a whole number")
    await expect(largest).to_have_value("1.5")
    await chat.button("Reset “Largest file”").click()
    await expect(largest).to_have_value("100")

    await region.get_by_role("radio", name="Exclude list").click()
    await region.get_by_role("textbox", name="Your patterns").fill("*.log\n")
    await chat.button("Save").click()
    await expect(chat.toasts).to_contain_text("Saved.")
    await region.get_by_role("textbox", name="Base patterns").fill("node_modules/\n\ndist/")
    await chat.button("Save").click()
    await eventually(lambda: saved(dsh).get("baseExcludes") == ["node_modules/", "dist/"])
    assert (dsh.state / "exclude.txt").read_text() == "*.log\n"


async def test_the_storage_manager_excludes_deletes_and_cleans_up(
    dsh, workspace, open_page, restored_settings
):
    (folder := workspace / f"photos-{os.urandom(3).hex()}").mkdir()
    (folder / "<b>raw [1].bin").write_bytes(os.urandom(2 << 20))
    session = await dsh.new_session(folder, title="Holiday")
    first = await session.send("One", write("note", "text\n" * 20_000))
    await session.send("Two", "Done.")
    page = await open_page(dsh)
    region, chat = await open_settings(page, "Storage"), Chat(page)
    group = region.get_by_role("group", name=folder.name)
    await group.get_by_role("button", name=re.compile("2 checkpoints")).click()
    await chat.button("Exclude <b>raw [1].bin", group).click()
    await expect(group.get_by_text("Excluded", exact=True)).to_be_visible()
    await chat.button("Clean up now").click()
    await expect(region.get_by_role("status")).to_contain_text("Freed")

    await group.get_by_role("button", name=re.compile("^Holiday")).click()
    await chat.button("Delete the checkpoint “Before message 1”").click()
    await chat.button("Delete", chat.dialog).click()
    await expect(group.get_by_text("Before message 1")).to_have_count(0)
    assert (await session.checkpoint(first))["reason"]["code"] == "dropped"
    await chat.button(f"Delete the checkpoints of “{folder.name}”").click()
    await chat.button("Delete", chat.dialog).click()
    await expect(chat.toasts.filter(has_text="Freed 2 MiB")).to_be_visible()
    await expect(group).to_have_count(0)


async def test_a_limit_that_would_delete_asks_first_and_says_what(new_dsh, workspace, open_page):
    dsh = await new_dsh()
    await dsh.api("settings/update", changes={"maxSnapshotsPerWorkspace": 30})
    session = await dsh.new_session(workspace)
    messages = [await session.send(f"Turn {number}", "Done.") for number in range(5)]
    page = await open_page(dsh)
    region, chat = await open_settings(page), Chat(page)
    field = region.get_by_role("textbox", name="Checkpoints per workspace")
    await field.fill("3")
    await region.get_by_role("heading", name="Limits").click()
    await expect(chat.dialog).to_contain_text(f"{workspace.name} · 2 checkpoints")
    await page.keyboard.press("Enter")
    await expect(field).to_have_value("30")
    assert (await dsh.api("storage/clean"))["dropped"] == 0

    await enter(field, "3")
    await chat.button("Set and delete", chat.dialog).click()
    await expect(chat.button("Set and delete")).to_have_count(0)
    await expect(field).to_have_value("3")
    await dsh.api("storage/clean")
    assert [(await session.checkpoint(each))["state"] for each in messages].count("ready") == 3


def stored(dsh, content):
    reading = ("cat-file", "--batch-all-objects", "--batch")
    # Git fails if a pack is replaced while it reads.
    with suppress(CalledProcessError):
        return any(content in git(store, *reading) for store in dsh.state.glob("stores/*.git"))


async def test_a_path_excluded_by_hand_leaves_the_snapshot_of_the_opened_session(new_dsh, workspace):
    dsh = await new_dsh()
    write_files(workspace, {"secrets/key": "hush", "a": "kept"})
    session = await dsh.new_session(workspace)
    await eventually(lambda: stored(dsh, b"hush"))
    (dsh.state / "exclude.txt").write_text("secrets/\n")
    message = await session.send("Hello", "Hi.")
    await eventually(lambda: stored(dsh, b"hush") is False)
    assert (await session.checkpoint(message))["state"] == "ready"


async def test_the_other_plugins_exclude_list_is_offered_and_then_removal(new_dsh, workspace, open_page):
    dsh = await new_dsh(start=False)
    write_files(workspace, {"secrets/key": "hush", "a": "kept"})
    write_files(RecallPlugin(dsh.home, workspace).top, {"exclude.txt": "secrets/\n*.pem\n"})
    await dsh.start()
    assert [each["code"] for each in (await dsh.api("status"))["problems"]] == ["foreign-excludes"]
    await talk(dsh, workspace)
    page = await open_page(dsh)
    region, chat = await open_settings(page), Chat(page)
    await expect(region).to_contain_text("secrets/")
    await chat.button("Exclude them").click()
    await chat.button("Remove them…").click()
    await expect(chat.dialog).to_contain_text("1 file in 1 checkpoint")
    assert stored(dsh, b"hush")
    await chat.button("Remove", chat.dialog).click()
    await expect(chat.toasts.filter(has_text="Removed.")).to_be_visible()
    await expect(chat.button("Remove them…")).to_have_count(0)
    assert stored(dsh, b"kept") and stored(dsh, b"hush") is False
    assert (await dsh.api("status"))["problems"] == []


async def test_the_doctors_report_is_copied_without_message_text(dsh, workspace, open_page):
    session = await dsh.new_session(workspace, title="A private title")
    await session.send("Some private words", "Done.")
    page = await open_page(dsh, permissions=["clipboard-read", "clipboard-write"])
    region, chat = await open_settings(page, "Doctor"), Chat(page)
    await expect(region.get_by_text(re.compile(r"DSH 0\.\d.*, adapter 0\.\d"))).to_be_visible()
    await chat.button("Copy report").click()
    await expect(chat.toasts).to_contain_text("on the clipboard")
    report = await page.evaluate("navigator.clipboard.readText()")
    assert "git version" in report and "Sound stores" in report
    assert "private" not in report and session.id not in report


@pytest.mark.hosts("0.2.1")
async def test_a_broken_file_is_shown_in_chinese_and_locks_the_fields(
    dsh, workspace, open_page, restored_settings
):
    await talk(dsh, workspace)
    (dsh.state / "settings.json").write_text('{\n"gcSnaps": -1}')
    page = await open_page(dsh, locale="zh-CN")
    region = await open_settings(page, names=("设置", "检查点"))
    await expect(region.get_by_role("alert")).to_contain_text(re.compile("settings.json.*2.*gcSnaps.*整数"))
    await expect(region.get_by_role("textbox", name="单个文件上限")).to_be_disabled()


async def test_the_offer_imports_and_an_imported_message_is_recalled(
    dsh, workspace, open_page, restored_settings
):
    # As before the plugin was installed: the message gets no checkpoint of ours.
    await dsh.api("settings/update", changes={"snapshotEnabled": False})
    write_files(workspace, {"recipe.txt": "soup", ".gitignore": ".env", ".env": "KEY=1"})
    session, recycled = await titled_session(dsh, workspace), await talk(dsh, workspace)
    source = RecallPlugin(dsh.home, workspace)
    await session.send("Hello", "Hi.")
    source.snapshot("placeholder")
    message_id = await session.send("Add a cake", write("cake.txt", "flour"), "Done.")
    source.git("tag", f"snap-{message_id}", "snap-placeholder")
    index = recycle(dsh.home, recycled.id)
    await dsh.api("settings/update", changes={"snapshotEnabled": True})

    page = await open_page(dsh)
    chat = await show(page, session)
    region = await open_settings(page)
    await expect(region).to_contain_text("history from dsh-recall-plugin and dsh-session-recycle")
    await chat.button("Import").click()
    await expect(region.get_by_role("status")).to_contain_text(
        "Imported 2 checkpoints and 1 deleted session."
    )
    await chat.button("Dismiss", region).click()
    await expect(chat.button("Import")).to_have_count(0)
    await page.keyboard.press("Escape")
    shutil.rmtree(source.top)
    shutil.rmtree(index.parent)

    await chat.preview("Add a cake")
    await chat.apply()
    await chat.shows("Hello")
    assert texts_in(workspace) == {"recipe.txt": "soup", ".gitignore": ".env", ".env": "KEY=1"}
    assert recycled.id in await trashed(dsh)
    await eventually(lambda: is_archived(dsh, recycled.id))
    await dsh.api("trash/restore", sessionIds=[recycled.id])


async def is_archived(dsh, session_id):
    return session_id in await dsh.archived()


@pytest.mark.hosts("0.2.1")
async def test_an_idle_host_packs_and_limits_and_a_removed_session_is_forgotten(new_dsh, workspace):
    dsh = await new_dsh(config={"gcSnaps": 3, "maxSnapshotsPerWorkspace": 2})
    kept, removed = await dsh.new_session(workspace), await dsh.new_session(workspace)
    messages = [await kept.send(f"Turn {number}", write(f"file{number}", "text")) for number in range(3)]
    await eventually(lambda: len(list(dsh.state.glob("stores/*/objects/pack/*.pack"))) == 1)
    assert [(await kept.checkpoint(each))["state"] for each in messages] == ["failed", "ready", "ready"]
    await removed.send("Soon gone", "Done.")
    await dsh.stop()
    shutil.rmtree(next(dsh.home.glob(f"sessions/*/{removed.id}")))
    await dsh.start()
    await dsh.api("storage/clean")
    [store] = (await dsh.api("storage/list"))["items"]
    groups = (await dsh.api("storage/contents", workspaceId=store["id"]))["sessions"]
    assert [group["id"] for group in groups] == [kept.id]
