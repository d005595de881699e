"""↶, the dialog, the draft and Undo, in a real browser."""

import base64
import re

import pytest
from playwright.async_api import expect

from tests.e2e.chat import show, texts_in, titled_session, without_socket
from tests.e2e.hosting import session_for_images
from tests.folders import write_files
from tests.support.steps import Pause, bash

newest = pytest.mark.hosts("0.2.1")

BEFORE = {"changed.txt": "old\n", "removed.txt": "kept\n"}
AFTER = {"changed.txt": "new\n", "added.txt": "more\n"}
WORK = bash("echo new > changed.txt; echo more > added.txt; rm removed.txt")
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="


@pytest.fixture
async def session(dsh, workspace):
    """Two turns, of which the second turned BEFORE into AFTER."""
    write_files(workspace, BEFORE)
    session = await titled_session(dsh, workspace)
    await session.send("say hello")
    await session.send("do the work", WORK)
    return session


@pytest.fixture
async def chat(dsh, session, open_page):
    return await show(await open_page(dsh), session)


async def test_recall_and_undo_by_mouse_keep_what_was_being_typed(chat, workspace):
    await chat.type("half a thought")
    await chat.preview("do the work")
    await expect(chat.dialog).to_contain_text(re.compile("1 modified.*1 restored.*1 deleted"))
    for name, action in {"changed": "Modified", "removed": "Restored", "added": "Deleted"}.items():
        await expect(chat.row(f"{name}.txt")).to_contain_text(action)
    assert texts_in(workspace) == AFTER

    await chat.apply()
    assert texts_in(workspace) == BEFORE
    await chat.shows("say hello")
    await chat.has_draft("do the work", "half a thought")

    await chat.page.keyboard.insert_text(" and the rest")
    await chat.undo()
    assert texts_in(workspace) == AFTER
    await chat.shows("say hello", "do the work")
    await chat.has_draft("half a thought and the rest")


async def test_the_first_message_is_recalled_by_keyboard_alone(chat, workspace):
    keys = chat.page.keyboard
    button = chat.button("Recall", chat.messages.first)
    await chat.button("Copy", chat.messages.first).focus()
    await keys.press("Tab")
    await expect(button).to_be_focused()
    await keys.press("Enter")
    await expect(chat.confirm).to_be_focused()
    await keys.press("Tab")
    await expect(chat.button("Close", chat.dialog)).to_be_focused()
    await keys.press("Escape")
    await expect(chat.dialog).to_be_hidden()
    await expect(button).to_be_focused()
    assert texts_in(workspace) == AFTER

    await keys.press("Enter")
    await expect(chat.confirm).to_be_focused()
    await keys.press("Enter")
    await chat.has_draft("say hello")
    await expect(chat.composer).to_be_focused()
    await chat.shows()
    assert texts_in(workspace) == BEFORE


async def test_attachments_come_back_and_can_be_sent_again(dsh, workspace, host_version, model, open_page):
    session = await session_for_images(dsh, workspace)
    await session.rename("With attachments")
    await session.send("say hello")
    chat = await show(await open_page(dsh), session)
    attached = [{"name": "dot.png", "mimeType": "image/png", "buffer": base64.b64decode(PIXEL)}]
    if host_version in ("0.1.5", "0.2.1"):
        attached.append({"name": "notes.txt", "mimeType": "text/plain", "buffer": b"some notes"})
        await chat.page.locator("input[type=file]").set_input_files(attached)
    else:
        await chat.composer.evaluate(
            """(composer, pixel) => {
              const clipboardData = new DataTransfer()
              const bytes = Uint8Array.from(atob(pixel), c => c.charCodeAt(0))
              clipboardData.items.add(new File([bytes], 'dot.png', {type: 'image/png'}))
              composer.dispatchEvent(new ClipboardEvent('paste', {clipboardData, bubbles: true}))
            }""",
            PIXEL,
        )
    model.script("look at this", "Seen.")

    async def send_and_read_attachments():
        async with chat.page.expect_request("**/session/prompt") as prompt:
            await chat.button("Send message").click()
        await expect(chat.page.get_by_text("Seen.")).to_be_visible()
        sent = (await prompt.value).post_data_json["payload"]["args"]["request"]["sessionId"]
        await dsh.session(sent).idle()
        logged = [event["data"] for event in await dsh.session(sent).log() if event["type"] == "user/message"]
        content = [message for message in logged if message["source"]["kind"] == "user"][-1]["content"]
        return [block["attachment"] for block in content if "attachment" in block]

    await chat.type("look at this")
    first = await send_and_read_attachments()
    assert [attachment["name"] for attachment in first] == [file["name"] for file in attached]
    await chat.preview("look at this")
    await chat.apply()
    await chat.shows("say hello")
    model.script("look at this", "Seen.")
    assert await send_and_read_attachments() == first


@newest
async def test_a_steering_message_is_recalled_in_a_fork_that_dsh_made(dsh, workspace, open_page):
    session, pause = await titled_session(dsh, workspace), Pause()
    await session.start("begin", pause, bash("touch first.txt"))
    await pause.reached()
    await session.steer("also this", bash("touch second.txt"))
    pause.release()
    await session.idle()
    page = await open_page(dsh)
    fork = await session.fork()
    await fork.rename("Forked by DSH")
    chat = await show(page, fork)
    await chat.preview("also this")
    await chat.apply()
    await chat.shows("begin")
    assert texts_in(workspace) == {"first.txt": ""}


@newest
async def test_each_scope_changes_only_its_own_half(chat, workspace):
    await chat.preview("do the work")
    await chat.dialog.get_by_role("radio", name="Files only").check()
    await chat.apply()
    assert texts_in(workspace) == BEFORE
    await chat.shows("say hello", "do the work")
    await chat.undo()

    await chat.preview("do the work")
    await chat.dialog.get_by_role("radio", name="Conversation only").check()
    await expect(chat.row("changed.txt")).to_be_hidden()
    await chat.apply()
    assert texts_in(workspace) == AFTER
    await chat.shows("say hello")


@newest
async def test_a_stale_plan_is_replaced_and_asked_about_again(chat, workspace):
    by_hand = {"added.txt": "by hand", "late.txt": "by hand"}
    await chat.preview("do the work")
    write_files(workspace, by_hand)
    await chat.confirm.click()
    await expect(chat.dialog).to_contain_text(re.compile("added.txt has changed.*This is the new plan"))
    await expect(chat.row("late.txt")).to_contain_text("not by the agent")
    assert texts_in(workspace) == AFTER | by_hand
    await chat.apply()
    assert texts_in(workspace) == BEFORE | by_hand


@newest
async def test_undo_shows_its_plan_when_files_have_changed_since(chat, workspace):
    await chat.preview("do the work")
    await chat.apply()
    write_files(workspace, {"changed.txt": "by hand"})
    await chat.button("Undo", chat.toasts).click()
    await expect(chat.dialog.get_by_role("alert")).to_contain_text("Changes overlap in changed.txt")
    await chat.box("Take back everything").check()
    await expect(chat.row("changed.txt")).to_contain_text("Modified")
    assert texts_in(workspace)["changed.txt"] == "by hand"
    await chat.button("Undo", chat.dialog).click()
    await chat.shows("say hello", "do the work")
    assert texts_in(workspace) == AFTER


@newest
async def test_work_in_the_way_is_named_and_can_be_stopped(chat, dsh, workspace):
    other, pause = await dsh.new_session(workspace, title="Long errand"), Pause()
    await other.start("take your time", pause)
    await pause.reached()
    await chat.preview("do the work")
    await expect(chat.dialog).to_contain_text("A turn in Long errand")
    await chat.confirm.click()
    await expect(chat.dialog.get_by_role("alert")).to_be_visible()
    assert texts_in(workspace) == AFTER

    await chat.button("Stop it").click()
    await expect(chat.dialog).not_to_contain_text("Long errand")
    await chat.apply()
    assert texts_in(workspace) == BEFORE


@newest
async def test_the_plan_follows_when_the_work_in_its_way_ends(chat, session, workspace):
    pause = Pause()
    await session.start("one more thing", pause, bash("touch last.txt"))
    await pause.reached()
    await chat.preview("do the work")
    await expect(chat.dialog).to_contain_text("A turn in this conversation")
    pause.release()
    await expect(chat.row("last.txt")).to_contain_text("Deleted")
    await expect(chat.button("Stop it")).to_be_hidden()


@newest
async def test_a_replaced_workspace_must_be_acknowledged(chat, workspace):
    workspace.rename(workspace.with_name("moved"))
    write_files(workspace, {"other-project.txt": "precious"})
    await chat.press("Recall", on="do the work")
    await expect(chat.row("other-project.txt")).to_contain_text("not by the agent")
    await chat.box("Take back everything").check()
    await expect(chat.row("other-project.txt")).to_contain_text("Deleted")
    await expect(chat.confirm).to_be_disabled()
    await chat.page.keyboard.press("Enter")
    await chat.box("I understand, and want to go on").check()
    assert texts_in(workspace) == {"other-project.txt": "precious"}
    await chat.apply()
    assert texts_in(workspace) == BEFORE


@pytest.mark.hosts("0.1.5", "0.2.1")
async def test_all_of_it_works_without_the_socket(dsh, session, workspace, model, open_page):
    chat = await show(await open_page(dsh, before=without_socket), session)
    await chat.send("/recall ")
    await expect(chat.row("added.txt")).to_be_visible()
    await chat.apply()
    assert texts_in(workspace) == BEFORE

    model.script("do the work", WORK, "Done again.")
    await chat.page.keyboard.press("Enter")
    await expect(chat.page.get_by_text("Done again.")).to_be_visible()
    await expect(chat.messages.last).to_contain_text("2/2")
    await chat.preview("do the work")
    await expect(chat.row("added.txt")).to_be_visible()


@newest
async def test_ten_thousand_paths_are_counted_and_reachable_but_not_all_drawn(dsh, workspace, open_page):
    session = await titled_session(dsh, workspace)
    await session.send("generate", bash("seq -f 'file%05g' 10000 | xargs touch"))
    chat = await show(await open_page(dsh), session)
    await chat.preview("generate")
    await expect(chat.dialog).to_contain_text("10,000 deleted")
    assert await chat.dialog.get_by_role("listitem").count() < 100

    await chat.box("file00001").focus()
    await chat.page.keyboard.press("End")
    await expect(chat.box("file10000")).to_be_focused()
    await expect(chat.box("file10000")).to_be_in_viewport()
    body = chat.dialog.locator(".tb-dialog-body")
    assert await body.evaluate("body => body.scrollHeight <= body.clientHeight"), "only the list may scroll"
    await chat.page.keyboard.press("Space")
    await expect(chat.dialog).to_contain_text("9,999 deleted")
    await chat.apply()
    assert texts_in(workspace) == {"file10000": ""}
