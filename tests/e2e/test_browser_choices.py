"""Taking back exactly what one means: diffs, files, hunks, edits, versions and history."""

from functools import partial

import pytest
from playwright.async_api import expect

from tests.e2e.chat import LINES, Chat, show, texts_in, titled_session
from tests.e2e.chat import after_work as open_after_work
from tests.folders import write_files
from tests.support.steps import bash

newest = pytest.mark.hosts("0.2.1")


@pytest.fixture
def after_work(dsh, workspace, open_page):
    return partial(open_after_work, dsh, workspace, open_page)


@newest
async def test_a_file_opens_to_its_lines_or_to_a_plain_summary(after_work, workspace):
    (workspace / "link").symlink_to("a.txt")
    chat = await after_work(
        {"a.txt": LINES, "data.bin": "\0\1", "run.sh": "true\n"},
        "sed -i 's/^line 2$/<b>two/' a.txt; printf '\\0\\2\\3' > data.bin; chmod 700 run.sh;"
        "ln -sf run.sh link; touch $'odd\\nname'",
    )
    await chat.preview("do the work")
    await expect(chat.row("odd\\u000aname")).to_be_visible()
    for name in ("run.sh", "link", "data.bin", "a.txt"):
        await chat.dialog.get_by_role("button", name=name).click()
    await expect(chat.row("a.txt").first).to_contain_text("+1 \N{MINUS SIGN}1")
    await expect(chat.dialog.locator("[data-sign='-'] code")).to_have_text("<b>two")
    await expect(chat.dialog.locator("[data-sign='+'] code")).to_have_text("line 2")
    for summary in ("Binary file: 3 B → 2 B", "Link: run.sh → a.txt", "Permissions: 700 → 6"):
        await expect(chat.dialog).to_contain_text(summary)


@newest
async def test_only_the_ticked_files_folders_and_hunks_go_back(after_work, workspace):
    chat = await after_work(
        {"a.txt": LINES},
        "sed -i 's/^line 2$/two/; s/^line 25$/twenty-five/' a.txt; mkdir docs src;"
        "touch docs/x docs/y src/x src/y",
    )
    await chat.preview("do the work")
    await chat.box("docs/").uncheck()
    await chat.box("src/y").uncheck()
    await expect(chat.box("src/")).to_have_js_property("indeterminate", True)
    await chat.dialog.get_by_role("button", name="a.txt").click()
    await chat.box("a.txt, line 25").uncheck()
    await expect(chat.row("docs/x")).to_contain_text("Left as is")
    await expect(chat.dialog).to_contain_text("1 deleted")
    await chat.apply()
    kept = {"docs/x": "", "docs/y": "", "src/y": ""}
    assert texts_in(workspace) == kept | {"a.txt": LINES.replace("line 25", "twenty-five")}


@newest
async def test_with_no_file_ticked_only_the_conversation_goes_back(after_work, workspace):
    chat = await after_work({}, "touch a b")
    await chat.preview("do the work")
    await chat.box("All files").uncheck()
    await chat.dialog.get_by_role("radio", name="Files only").check()
    await expect(chat.dialog.locator("[aria-busy=false]")).to_contain_text("No file chosen")
    await expect(chat.confirm).to_be_disabled()
    await chat.dialog.get_by_role("radio", name="Files and conversation").check()
    await chat.apply()
    await chat.shows("say hello")
    assert texts_in(workspace) == {"a": "", "b": ""}


@newest
async def test_an_ignored_file_that_was_changed_by_hand_goes_back_only_if_picked(after_work, workspace):
    before = {".gitignore": ".env\ndata/\n", ".env": "KEY=1", "data/rows": "1"}
    chat = await after_work(before, "touch added.txt")
    await chat.preview("do the work")
    await chat.button("Cancel").click()
    write_files(workspace, {".env": "KEY=2", "data/rows": "2"})
    await chat.preview("do the work")
    await expect(chat.row("data/rows")).to_contain_text("Tick to include it")
    await chat.box(".env").click()
    await expect(chat.row(".env")).to_contain_text("Modified")
    await expect(chat.box(".env")).to_be_focused()
    await chat.apply()
    assert texts_in(workspace) == before | {"data/rows": "2"}


async def test_an_edited_message_is_resent_and_its_versions_can_be_paged(after_work, workspace, model):
    chat = await after_work({}, "touch first.txt")
    model.script("do it better", bash("touch second.txt"), "Better now.")
    await chat.press("Edit and resend", on="do the work")
    editor = chat.page.get_by_role("textbox", name="Edited message")
    await expect(editor).to_have_value("do the work")
    await editor.fill("do it better")
    await editor.press("Enter")
    await expect(chat.row("first.txt")).to_contain_text("Deleted")
    await chat.apply()
    await expect(chat.page.get_by_text("Better now.")).to_be_visible()
    await chat.shows("say hello", "do it better")
    await expect(chat.messages.last).to_contain_text("2/2")

    await chat.press("Previous version", on="do it better")
    await chat.shows("say hello", "do the work")
    await expect(chat.messages.last).to_contain_text("1/2")
    await chat.button("Bring the files along…").click()
    await expect(chat.row("first.txt")).to_contain_text("Restored")
    assert texts_in(workspace) == {"second.txt": ""}
    await chat.apply()
    assert texts_in(workspace) == {"first.txt": ""}


async def test_history_returns_to_a_named_checkpoint_and_to_an_archived_original(after_work, workspace):
    chat = await after_work({}, "touch agent.txt")
    await chat.button("History").click()
    await chat.button("1 file changed", chat.row("do the work")).click()
    await expect(chat.row("do the work")).to_contain_text("agent.txtAdded")
    await chat.dialog.get_by_role("textbox").fill("Known good")
    await chat.button("Save checkpoint").click()
    await expect(chat.row("Known good")).to_be_visible()
    await expect(chat.dialog.get_by_role("textbox")).to_have_value("")
    write_files(workspace, {"later.txt": ""})
    await chat.button("Go back…", chat.row("Known good")).click()
    await chat.page.keyboard.press("Escape")
    await chat.button("Go back…", chat.row("Known good")).click()
    await expect(chat.row("later.txt")).to_contain_text("not by the agent")
    await chat.box("Take back everything").check()
    await chat.apply()
    assert texts_in(workspace) == {"agent.txt": ""}

    await chat.preview("do the work")
    await chat.confirm.click()
    await chat.shows("say hello")
    await chat.page.reload()
    await chat.button("History").click()
    await expect(chat.row("do the work")).to_contain_text("Recalled")
    await chat.button("Undo…").first.click()
    await chat.button("Undo", chat.dialog).click()
    await chat.shows("say hello", "do the work")
    assert texts_in(workspace) == {"agent.txt": ""}


async def test_a_recalled_first_message_leaves_a_way_back_to_the_original(after_work):
    chat = await after_work({}, "touch agent.txt")
    await chat.preview("say hello")
    await chat.apply()
    await chat.shows()
    await chat.button("Previous version").click()
    await chat.shows("say hello", "do the work")


@pytest.mark.hosts("0.1.2a3", "0.1.5")
async def test_without_an_archive_view_an_original_comes_back_once_its_fork_is_purged(
    dsh, workspace, open_page
):
    session = await titled_session(dsh, workspace)
    message = await session.send("do the work", bash("touch agent.txt"))
    title = (await dsh.sessions())[session.id]["projections"]["values"]["title"]
    fork_id = (await session.recall(message))["sessionId"]
    for operation in ("trash/delete", "trash/purge"):
        assert (await dsh.api(operation, sessionIds=[fork_id]))["done"] == [fork_id]

    chat = Chat(await open_page(dsh))
    await chat.button("Settings").click()
    await chat.button("Archived").click()
    await chat.button("Show again", chat.row(title)).click()
    await chat.shows("do the work")
    await chat.button("Bring the files along…").click()
    await expect(chat.row("agent.txt")).to_contain_text("Restored")
    assert texts_in(workspace) == {}
    await chat.apply()
    assert texts_in(workspace) == {"agent.txt": ""}


@pytest.mark.hosts("0.1.2a3", "0.2.1")
async def test_slash_commands_show_the_plan_before_anything_changes(after_work, workspace):
    chat = await after_work({}, "touch agent.txt")
    await chat.send("/recall ")
    await expect(chat.row("agent.txt")).to_contain_text("Deleted")
    await expect(chat.page.get_by_role("dialog")).to_have_count(1)
    assert texts_in(workspace) == {"agent.txt": ""}
    await chat.apply()
    await chat.has_draft("do the work")

    for _ in "do the work":
        await chat.page.keyboard.press("Backspace")
    await chat.has_draft()
    await chat.send("/undo-recall ")
    await expect(chat.row("agent.txt")).to_contain_text("Restored")
    assert texts_in(workspace) == {}
    await chat.button("Undo", chat.dialog).click()
    await chat.shows("say hello", "do the work")
    assert texts_in(workspace) == {"agent.txt": ""}


@pytest.mark.hosts("0.1.2a3", "0.2.1")
async def test_a_second_tab_gets_no_dialog_and_can_follow_with_its_draft(dsh, workspace, open_page):
    session = await titled_session(dsh, workspace)
    await session.send("say hello")
    await session.send("do the work", bash("touch agent.txt"))
    chat, other = [await show(await open_page(dsh), session) for _ in range(2)]
    await other.type("half a thought")
    await chat.send("/recall ")
    await expect(chat.dialog.locator("blockquote")).to_have_text("do the work")
    await expect(chat.confirm).to_be_enabled()
    await expect(other.dialog).to_be_hidden()

    await other.preview("say hello")
    await chat.apply()
    await expect(other.dialog).to_be_hidden()
    await other.button("Continue here").click()
    await other.shows("say hello")
    await other.has_draft("half a thought")
    await expect(chat.button("Continue here")).to_be_hidden()


@newest
@pytest.mark.parametrize("choice", ["untick", "scope"])
async def test_an_edit_made_while_the_dialog_is_open_is_announced(after_work, workspace, choice):
    chat = await after_work({"a.txt": LINES}, "sed -i 's/^line 2$/two/' a.txt; touch b.txt")
    await chat.preview("do the work")
    by_hand = (workspace / "a.txt").read_text() + "by hand\n"
    (workspace / "a.txt").write_text(by_hand)
    await (
        chat.box("b.txt").uncheck() if choice == "untick" else chat.dialog.get_by_text("Files only").click()
    )
    await expect(chat.dialog).to_contain_text("Files have changed in the meantime")
    await expect(chat.row("a.txt")).to_contain_text("in part")
    await expect(chat.box("b.txt")).to_be_checked(checked=choice == "scope")
    await expect(chat.confirm).to_be_enabled()
    assert (workspace / "a.txt").read_text() == by_hand
