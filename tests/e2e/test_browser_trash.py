"""The trash by mouse, on each real host."""

# ruff: noqa: RUF001

import re
import uuid

import pytest
from playwright.async_api import expect

from dsh_takeback.adapters.testing.steps import Pause
from tests.browser import COMPOSER, show_session
from tests.stored_sessions import store_session, titled, turn
from tests.trash import folder_of, open_trash, talk, trashed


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
