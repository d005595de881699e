"""The trash by mouse, on each real host."""

# ruff: noqa: RUF001
import re
import uuid

import anyio
import pytest
from playwright.async_api import expect

from dsh_takeback.plugin.demo.client import eventually
from tests.browser import COMPOSER, show_session
from tests.e2e.hosting import PNG, is_running
from tests.stored_sessions import store_session, titled, turn
from tests.support.steps import Pause
from tests.trash import LONG_COMMAND, change, folder_of, long_command_in, open_trash, talk, trashed

PASTE_IMAGE = """(composer, bytes) => {
    const clipboardData = new DataTransfer()
    clipboardData.items.add(new File([new Uint8Array(bytes)], 'dot.png', { type: 'image/png' }))
    composer.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true }))
}"""


def unique(title):
    return f"{title} {uuid.uuid4().hex[:6]}"


def sidebar_row(page, title):
    return page.get_by_role("treeitem").filter(has_text=title)


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


async def click_delete(page, dsh, title):
    if dsh.version.startswith("0.1"):
        await button(page, "Delete session").click()
    else:
        await sidebar_row(page, title).last.hover()
        await button(page, f"Session actions for {title}").click()
        await page.get_by_role("menuitem", name="Delete").click()


async def test_delete_leaves_the_open_session_and_undo_returns_to_it(dsh, workspace, open_page):
    title = unique("Soup")
    session = await talk(dsh, workspace, title)
    page = await open_page(dsh)
    await show_session(page, title)
    await expect(page.get_by_text("Good morning.")).to_be_visible()
    await click_delete(page, dsh, title)
    toast = page.get_by_role("status").filter(has_text=f"“{title}” is in the trash.")
    await toast.hover()
    await expect(sidebar_row(page, title)).to_have_count(0)
    await expect(page.get_by_text("Good morning.")).to_have_count(0)
    await expect(page.get_by_text(re.compile("unavailable", re.I))).to_have_count(0)
    await button(toast, "Undo").click()
    await expect(page.get_by_text("Good morning.")).to_be_visible()

    pause = Pause()
    dsh.model.script("And now?", pause, "Now I am back.")
    await page.locator(COMPOSER).fill("And now?")
    await page.keyboard.press("Enter")
    await pause.reached()
    await click_delete(page, dsh, title)
    await expect(page.get_by_role("alert").filter(has_text="The session is still running")).to_be_visible()
    pause.release()
    await expect(page.get_by_text("Now I am back.")).to_be_visible()

    await session.idle()
    await click_delete(page, dsh, title)
    await expect(toast).to_be_visible()
    await page.mouse.move(5, 700)
    await expect(toast).to_have_count(0, timeout=10_000)
    await page.reload()
    await expect(page.get_by_role("treeitem").first).to_be_visible()
    await expect(sidebar_row(page, title)).to_have_count(0)


async def test_the_page_picks_previews_restores_and_purges_and_another_tab_follows(dsh, workspace, open_page):
    mark = unique("Batch")
    titles = [f"{mark} apples", f"{mark} <img src=x onerror=alert(1)>", f"{mark} pears"]
    apples, markup, pears = [await talk(dsh, workspace, title) for title in titles]
    await markup.send("<b>bold</b>", "Noted.")
    page, other = await open_page(dsh), await open_page(dsh)
    trash, watching = await open_trash(page), await open_trash(other)

    await button(trash, "Delete sessions…").click()
    picker = page.get_by_role("dialog", name="Delete sessions")
    await picker.get_by_role("searchbox").fill(mark)
    await picker.get_by_label("Select all").check()
    await button(picker, "Delete").click()
    await expect(watching.get_by_role("listitem").filter(has_text=mark)).to_have_count(3)

    rows = trash.get_by_role("listitem")
    await trash.get_by_role("searchbox").fill(mark)
    await trash.get_by_label("Sort").select_option(label="Largest first")
    await expect(rows).to_have_count(3)
    await expect(rows.first).to_contain_text(re.compile(r"onerror.*project · Deleted .* · 2 turns · .*KiB"))
    await expect(trash).to_contain_text(re.compile(r"3 sessions · a purge frees [\d.]+ KiB"))
    await button(trash, f"Preview {titles[1]}").click()
    preview = page.get_by_role("dialog", name=titles[1])
    await expect(preview.locator("li p")).to_have_text(["Hello", "Good morning.", "<b>bold</b>", "Noted."])
    await button(preview, "Restore").click()
    await expect(rows).to_have_count(2)
    await expect(other.locator("[role=treeitem]").filter(has_text=titles[1])).to_have_count(1)

    await trash.get_by_label("Select all").check()
    await trash.get_by_role("searchbox").fill(f"{mark} pears")
    await button(trash, "Purge").click()
    question = page.get_by_role("dialog", name=f"Purge “{titles[2]}”?")
    await expect(question).to_contain_text(re.compile("This is final.*attachments"))
    await button(question, "Cancel").click()
    assert pears.id in await trashed(dsh)
    await button(trash, "Purge").click()
    await button(question, "Purge").click()
    await expect(watching.get_by_role("listitem").filter(has_text=mark)).to_have_count(1)
    assert [bool(folder_of(dsh, one.id)) for one in (apples, markup, pears)] == [True, True, False]


@pytest.mark.hosts("0.1.2", "0.2.1")
async def test_ghosts_are_cleaned_and_the_trash_emptied_in_chinese_with_no_socket(
    new_dsh, workspace, open_page
):
    dsh = await new_dsh()
    alive = await talk(dsh, workspace)
    name = next(folder_of(dsh, alive.id).glob("*.zstd")).name
    lost = {"parentSession": "session-gone", "origin": "subagent", "version": 0 if dsh.version < "0.2" else 4}
    orphan = store_session(dsh.home, workspace, [*turn("Task"), titled("Lost helper")], name=name, **lost)

    async def without_socket(page):
        await page.route_web_socket(re.compile("/takeback/events"), lambda socket: socket.close())

    page = await open_page(dsh, locale="zh-CN", theme="dark", before=without_socket)
    trash = await open_trash(page, "设置", "会话回收站")
    await expect(trash).to_contain_text("回收站是空的")
    await trash.get_by_role("radio", name="残留").check()
    await expect(trash.get_by_role("listitem")).to_have_text([re.compile("Lost helper.*孤立")])
    await button(trash, "全部清理").click()
    await expect(trash).to_contain_text("未发现残留")
    assert orphan.exists()
    await trash.get_by_role("radio", name="已删除").check()
    await button(trash, "清空回收站").click()
    await button(page.get_by_role("dialog", name="彻底删除“Lost helper”？"), "彻底删除").click()
    await expect(trash).to_contain_text("回收站是空的")
    assert not orphan.parent.exists() and folder_of(dsh, alive.id)


@pytest.mark.hosts("0.2.1")
async def test_a_command_in_the_terminal_panel_is_asked_about_and_then_ended(dsh, workspace, open_page):
    title = unique("Server")
    session = await talk(dsh, workspace, title)
    # So that the terminal belongs to a session that was loaded from its log.
    for operation in ("trash/delete", "trash/restore"):
        await change(dsh, operation, session.id)
    page = await open_page(dsh)
    await show_session(page, title)
    await button(page, "Open right sidebar").click()
    await page.get_by_role("button", name="New terminal").first.click()
    await expect(page.locator(".xterm")).to_contain_text(re.compile("[$#]"))

    async def is_idle():
        return (await dsh.api("trash/plan", sessionIds=[session.id]))["terminals"] == []

    await eventually(is_idle, 10)
    await page.locator(".xterm").click()
    await page.keyboard.type(f"{LONG_COMMAND}\n")
    pid = await long_command_in(workspace)
    question = page.get_by_role("dialog", name=f"Delete “{title}”?")
    await click_delete(page, dsh, title)
    await expect(question).to_contain_text("running a command")
    await button(question, "Cancel").click()
    assert is_running(pid) and session.id not in await trashed(dsh)
    await click_delete(page, dsh, title)
    await button(question, "End and delete").click()
    await expect(page.get_by_role("status").filter(has_text="is in the trash")).to_be_visible()
    assert not is_running(pid)


async def test_earlier_versions_are_offered_ticked_and_follow_an_undo_and_a_purge(dsh, workspace, open_page):
    title = unique("Stew")
    original = await talk(dsh, workspace, title)
    fork = (await original.recall(await original.send("Again", "Once more.")))["sessionId"]
    both = {original.id, fork}
    page = await open_page(dsh)
    await show_session(page, title)
    await click_delete(page, dsh, title)
    question = page.get_by_role("dialog", name=f"Delete “{title}”?")
    await expect(question.get_by_label("Also delete 1 earlier version")).to_be_checked()
    await button(question, "Delete").click()
    toast = page.get_by_role("status").filter(has_text="is in the trash")
    await toast.hover()
    assert both <= (await trashed(dsh)).keys()
    await button(toast, "Undo").click()
    await expect(page.get_by_text("Good morning.")).to_be_visible()
    assert (both & (await trashed(dsh)).keys(), both & await dsh.archived()) == (set(), {original.id})

    # DSH closes its settings when the open session goes, so the rest is done in a page that has another open.
    page = await open_page(dsh, theme="dark")
    question = page.get_by_role("dialog", name=f"Delete “{title}”?")
    trash = await open_trash(page)
    await button(trash, "Delete sessions…").click()
    picker = page.get_by_role("dialog", name="Delete sessions")
    await picker.get_by_role("searchbox").fill(fork)
    await picker.get_by_label("Select all").check()
    await button(picker, "Delete").click()
    await button(question, "Delete").click()
    rows = trash.get_by_role("listitem").filter(has_text=title)
    await expect(rows).to_have_count(2)
    await button(rows.filter(has_not_text="Earlier version"), f"Purge {title}").click()
    final = page.get_by_role("dialog", name=f"Purge “{title}”?")
    await expect(final.get_by_label("Also purge 1 earlier version")).to_be_checked()
    await button(final, "Purge").click()
    await expect(rows).to_have_count(0)
    assert [folder_of(dsh, one) for one in both] == [None, None]


async def test_a_draft_outlasts_the_trash_and_goes_with_a_purge(dsh, workspace, open_page):
    title, draft = unique("Letter"), unique("Dear reader")
    session = await talk(dsh, workspace, title)
    page = await open_page(dsh)
    is_stored = "draft => Object.values(localStorage).some(value => value.includes(draft))"
    toast = page.get_by_role("status").filter(has_text="is in the trash")
    await show_session(page, title)
    await expect(page.get_by_text("Good morning.")).to_be_visible()
    await page.locator(COMPOSER).fill(draft)
    await page.locator(COMPOSER).evaluate(PASTE_IMAGE, list(PNG))
    await expect(page.locator("img[alt='dot.png']")).to_be_visible()
    await click_delete(page, dsh, title)
    await button(toast, "Undo").click()
    await expect(page.get_by_text("Good morning.")).to_be_visible()
    await expect(page.locator(COMPOSER)).to_have_text(draft, timeout=5000)
    await expect(page.locator("img[alt='dot.png']")).to_be_visible()

    # Deleted and restored from elsewhere, with a new page in between.
    await change(dsh, "trash/delete", session.id)
    await expect(sidebar_row(page, title)).to_have_count(0)
    await page.reload()
    await expect(page.get_by_role("treeitem").first).to_be_visible()
    await change(dsh, "trash/restore", session.id)
    await show_session(page, title)
    await expect(page.locator(COMPOSER)).to_have_text(draft, timeout=5000)

    await click_delete(page, dsh, title)
    await expect(toast).to_be_visible()
    assert await page.evaluate(is_stored, draft)
    await change(dsh, "trash/purge", session.id)
    await page.wait_for_function(f"draft => !({is_stored})(draft)", arg=draft, timeout=10_000)


@pytest.mark.hosts("0.1.5", "0.2.1")
async def test_a_list_that_was_on_its_way_during_a_delete_does_not_bring_the_row_back(
    dsh, workspace, open_page
):
    session = await talk(dsh, workspace, title := unique("Overtaken"))
    page = await open_page(dsh)
    await show_session(page, title)
    await click_delete(page, dsh, title)
    fetched, deleted = anyio.Event(), anyio.Event()

    async def hold(route):
        response = await route.fetch()
        fetched.set()
        await deleted.wait()
        await route.fulfill(response=response)

    await page.route("**/session/list", hold, times=1)
    await button(page.get_by_role("status").filter(has_text="is in the trash"), "Undo").click()
    await fetched.wait()
    await change(dsh, "trash/delete", session.id)
    async with page.expect_response("**/session/list"):
        deleted.set()
    await page.wait_for_timeout(500)
    await expect(sidebar_row(page, title)).to_have_count(0, timeout=5000)
