"""Second attempts: versions and their files, other tabs, lost answers and drafts."""

import pytest
from playwright.async_api import expect

from tests.browser import show_session
from tests.e2e.chat import after_work, show, texts_in, titled_session
from tests.support.steps import bash

newest = pytest.mark.hosts("0.2.1")


@pytest.fixture
async def chat(dsh, workspace, open_page):
    return await after_work(dsh, workspace, open_page, {}, "touch agent.txt")


@pytest.fixture
async def tabs(dsh, workspace, open_page):
    session = await titled_session(dsh, workspace)
    await session.send("say hello")
    await session.send("and again")
    await session.send("do the work", bash("touch agent.txt"))
    return [await show(await open_page(dsh), session) for _ in range(2)]


async def undo_from_history(chat):
    await chat.button("History").click()
    await chat.button("Undo…").first.click()
    await chat.button("Undo", chat.dialog).click()
    await expect(chat.toasts).to_contain_text("Undone.")


@newest
async def test_the_offer_to_bring_the_files_stays_until_they_are_brought(chat, workspace):
    offer = chat.button("Bring the files along…")
    await chat.preview("do the work")
    await chat.apply()
    await expect(offer).to_be_hidden()
    await chat.button("Previous version").click()
    await offer.click()
    await chat.button("Cancel").click()
    await chat.page.reload()
    await offer.click()
    await chat.apply()
    assert texts_in(workspace) == {"agent.txt": ""}
    await expect(offer).to_be_hidden()
    await chat.press("Next version", on="do the work")
    await expect(offer).to_be_visible()


@pytest.mark.hosts("0.1.5")
async def test_after_show_again_each_version_can_bring_its_files(chat, workspace):
    title = await chat.page.get_by_role("treeitem", selected=True).get_by_text("Chat").inner_text()
    await chat.preview("do the work")
    await chat.apply()
    await chat.button("Settings").click()
    await chat.button("Archived").click()
    await chat.button("Show again", chat.row(title)).click()
    await chat.button("Bring the files along…").click()
    await chat.apply()
    assert texts_in(workspace) == {"agent.txt": ""}
    await chat.press("Next version", on="do the work")
    await chat.shows("say hello")
    await chat.button("Bring the files along…").click()
    await chat.apply()
    assert texts_in(workspace) == {}


async def test_a_recalled_first_message_stays_in_the_list_with_its_draft_and_history(
    dsh, workspace, open_page
):
    other = await titled_session(dsh, workspace)
    await other.send("something else")
    session = await titled_session(dsh, workspace)
    await session.send("do the work", bash("touch agent.txt"))
    title = (await dsh.sessions())[session.id]["projections"]["values"]["title"]
    chat = await show(await open_page(dsh), session)
    await chat.preview("do the work")
    await chat.apply()
    await chat.has_draft("do the work")

    await show(chat.page, other)
    await chat.page.get_by_role("button", name="New session").first.click()
    await chat.shows()
    await chat.has_draft()
    await show_session(chat.page, title)
    await chat.has_draft("do the work")
    await undo_from_history(chat)
    await chat.shows("do the work")
    assert texts_in(workspace) == {"agent.txt": ""}


@newest
async def test_a_second_tab_keeps_its_edit_and_follows_two_recalls_and_paging(tabs):
    chat, other = tabs
    await other.press("Edit and resend", on="do the work")
    await other.page.get_by_role("textbox", name="Edited message").fill("do it better")
    for text, left in (("do the work", ["say hello", "and again"]), ("and again", ["say hello"])):
        await chat.preview(text)
        await chat.confirm.click()
        await chat.shows(*left)
    await other.button("Continue here").click()
    await other.shows("say hello")
    await other.has_draft("do it better")

    await chat.button("Previous version").click()
    await chat.shows("say hello", "and again")
    await other.button("Continue here").click()
    await other.shows("say hello", "and again")
    await other.has_draft("do it better")
    await expect(chat.button("Continue here")).to_be_hidden()


@newest
async def test_a_lost_answer_shows_what_happened_and_a_lost_request_that_nothing_did(chat, workspace):
    async def lose_answer(route):
        await route.fetch()
        await route.abort()

    await chat.preview("do the work")
    await chat.page.route("**/takeback/recall/apply", lambda route: route.abort(), times=1)
    await chat.confirm.click()
    await expect(chat.dialog.get_by_role("alert")).to_contain_text("cannot be reached")
    assert texts_in(workspace) == {"agent.txt": ""}

    await chat.page.route("**/takeback/recall/outcome", lambda route: route.abort(), times=1)
    for operation in ("apply", "undo"):
        await chat.page.route(f"**/takeback/recall/{operation}", lose_answer)
    await chat.apply()
    await expect(chat.toasts).to_have_text(["Message recalled. 1 file went back.Undo"])
    await chat.has_draft("do the work")
    assert texts_in(workspace) == {}
    await chat.undo()
    await chat.shows("say hello", "do the work")
    assert texts_in(workspace) == {"agent.txt": ""}


@pytest.mark.hosts("0.1.2a3", "0.2.1")
async def test_after_a_reload_an_undo_leaves_the_recalled_text_behind(chat):
    await chat.type("half a thought")
    await chat.preview("do the work")
    await chat.apply()
    await chat.page.reload()
    await chat.has_draft("do the work", "half a thought")
    await undo_from_history(chat)
    await chat.shows("say hello", "do the work")
    await chat.has_draft("half a thought")


@newest
async def test_a_draft_that_begins_with_a_recalled_text_keeps_its_first_line(chat):
    async def type_two_lines():
        await chat.type("do the work")
        await chat.page.keyboard.press("Shift+Enter")
        await chat.page.keyboard.insert_text("but better")

    await chat.preview("do the work")
    await chat.apply()
    await chat.page.keyboard.press("Enter")
    await chat.shows("say hello", "do the work")
    await expect(chat.page.get_by_text("Completed in")).to_have_count(2)
    await type_two_lines()
    await chat.press("Previous version", on="do the work")
    await expect(chat.messages.last).to_contain_text("1/2")
    await chat.has_draft("do the work", "but better")

    await chat.preview("do the work")
    await chat.apply()
    await chat.undo()
    await chat.has_draft("do the work", "but better")
