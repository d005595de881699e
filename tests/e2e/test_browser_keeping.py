"""The safe default: the agent's work goes back, and the person's edits and their server stay."""

import pytest
from playwright.async_api import expect

from dsh_takeback.plugin.demo.client import eventually
from tests.e2e.chat import LINES, after_work, show, texts_in, titled_session
from tests.folders import write_files
from tests.support.steps import Pause, bash, write

newest = pytest.mark.hosts("0.2.1")

TWO = LINES.replace("line 2\n", "two\n")


@pytest.fixture
async def session(dsh, workspace, tmp_path):
    """Its first message started a server that appends to a log."""
    session, end = await titled_session(dsh, workspace), tmp_path / "end"
    server = f"until [ -e {end} ]; do echo request >> server.log; sleep 0.05; done"
    await session.send("start the server", bash(server, background=True))
    await eventually((workspace / "server.log").exists)
    yield session
    await dsh.api("recall/stop", sessionId=session.id)
    end.touch()


async def assert_serves(workspace):
    size = (workspace / "server.log").stat().st_size
    await eventually(lambda: (workspace / "server.log").stat().st_size > size)


async def test_recall_and_enter_keep_hand_edits_and_the_log_and_the_server_lives(
    dsh, session, workspace, open_page
):
    pause, log = Pause(), workspace / "server.log"
    await session.send("do the work", write("first.txt", "agent"))
    write_files(workspace, {"between.txt": "mine"})
    await session.start("go on", write("second.txt", "agent"), pause, write("third.txt", "agent"))
    await pause.reached()
    write_files(workspace, {"meanwhile.txt": "mine too"})
    pause.release()
    await session.idle()

    chat = await show(await open_page(dsh), session)
    await chat.preview("do the work")
    await expect(chat.dialog).to_contain_text("Background job:")
    await expect(chat.button("Stop it")).to_be_visible()
    kept = ["Kept", "between.txt", "meanwhile.txt", "server.log"]
    await expect(chat.dialog.get_by_role("listitem")).to_contain_text(["third.txt", *kept])
    await expect(chat.button("Recall and leave it running")).to_be_focused()
    logged = log.read_text()
    await chat.page.keyboard.press("Enter")
    await chat.shows("start the server")

    now = texts_in(workspace)
    assert now.pop("server.log").startswith(logged)
    assert now == {"between.txt": "mine", "meanwhile.txt": "mine too"}
    await assert_serves(workspace)
    await chat.undo()
    assert (workspace / "third.txt").exists()
    await assert_serves(workspace)


@newest
async def test_a_file_that_keeps_changing_is_named_and_can_be_unticked(dsh, session, workspace, open_page):
    await session.send("do the work", write("first.txt", "agent"))
    chat = await show(await open_page(dsh), session)
    await chat.preview("start the server")
    await chat.box("Take back everything").check()
    await expect(chat.row("server.log").last).to_contain_text("Deleted")
    await assert_serves(workspace)
    await chat.confirm.click()
    await expect(chat.dialog.get_by_role("note").filter(has_text="untick it")).to_contain_text("server.log")
    await expect(chat.confirm).to_be_enabled()
    await chat.box("server.log").uncheck()
    await chat.apply()
    assert texts_in(workspace).keys() == {"server.log"}
    await assert_serves(workspace)


@newest
async def test_stopping_a_turn_spares_the_server_which_can_be_stopped_too(dsh, session, workspace, open_page):
    pause = Pause()
    await session.start("take your time", pause)
    await pause.reached()
    chat = await show(await open_page(dsh), session)
    await chat.preview("take your time")
    turn = chat.dialog.get_by_role("note").filter(has_text="A turn in")
    await chat.button("Stop it", turn).click()
    await expect(turn).to_be_hidden()
    await assert_serves(workspace)
    await chat.button("Stop it").click()
    await expect(chat.confirm).to_have_text("Recall")
    await expect(chat.dialog).not_to_contain_text("Background job")


@newest
async def test_other_changes_are_kept_and_listed_and_one_click_takes_back_everything(
    dsh, workspace, open_page
):
    chat = await after_work(dsh, workspace, open_page, {"a.txt": LINES}, "sed -i 's/^line 2$/two/' a.txt")
    await chat.preview("do the work")
    await expect(chat.box("Take back everything")).to_be_hidden()
    await chat.button("Cancel").click()

    write_files(workspace, {"a.txt": TWO.replace("line 25", "mine"), "mine.txt": "mine"})
    await chat.preview("do the work")
    await expect(chat.dialog).to_contain_text("Other changes in 2 files are kept")
    await expect(chat.dialog.get_by_role("listitem")).to_contain_text(["in part", "Kept", "not by the agent"])
    await chat.box("Take back everything").check()
    await expect(chat.row("mine.txt")).to_contain_text("Deleted")
    await chat.box("Take back everything").uncheck()
    await chat.apply()
    assert texts_in(workspace) == {"a.txt": LINES.replace("line 25", "mine"), "mine.txt": "mine"}
    await chat.undo()

    await chat.preview("do the work")
    await chat.box("Take back everything").check()
    await chat.apply()
    assert texts_in(workspace) == {"a.txt": LINES}


@newest
async def test_an_overlap_is_told_first_and_again_afterwards(dsh, workspace, open_page):
    chat = await after_work(dsh, workspace, open_page, {"a.txt": "old"}, "echo agent > a.txt; touch b.txt")
    write_files(workspace, {"a.txt": "agent, and mine"})
    await chat.preview("do the work")
    told = "Changes overlap in a.txt. It stays as it is, so the agent\N{RIGHT SINGLE QUOTATION MARK}s change"
    await expect(chat.dialog.get_by_role("alert")).to_contain_text(told)
    await chat.apply()
    await expect(chat.toasts).to_contain_text(told)
    assert texts_in(workspace) == {"a.txt": "agent, and mine"}


@newest
async def test_an_undo_takes_back_the_second_attempt_and_keeps_a_hand_edit(dsh, workspace, model, open_page):
    before = {".gitignore": ".env\n", ".env": "KEY=1"}
    chat = await after_work(dsh, workspace, open_page, before, "touch first.txt")
    await chat.preview("do the work")
    await chat.apply()
    await chat.toasts.hover()  # which keeps it on show
    model.script("do the work", bash("touch second.txt"), "Done again.")
    await chat.page.keyboard.press("Enter")
    await expect(chat.page.get_by_text("Done again.")).to_be_visible()
    await expect(chat.page.get_by_text("Completed in")).to_have_count(2)
    write_files(workspace, {"mine.txt": "mine", ".env": "KEY=2"})

    await chat.button("Undo", chat.toasts).click()
    await expect(chat.dialog).to_contain_text("no longer as the recall left them")
    await expect(chat.row("second.txt")).to_contain_text("Deleted")
    await expect(chat.row("mine.txt")).to_contain_text("not by the agent")
    await chat.box(".env").click()
    await expect(chat.row(".env")).to_contain_text("Modified")
    await chat.button("Undo", chat.dialog).click()
    await expect(chat.toasts).to_contain_text("Undone.")
    assert texts_in(workspace) == before | {"first.txt": "", "mine.txt": "mine"}


@newest
async def test_an_unticked_hunk_outlives_other_choices_and_never_goes_back(dsh, workspace, open_page):
    command = "sed -i 's/^line 2$/two/; s/^line 25$/twenty-five/' a.txt; touch b.txt"
    chat = await after_work(dsh, workspace, open_page, {"a.txt": LINES}, command)
    write_files(workspace, {"mine.txt": "mine"})
    await chat.preview("do the work")
    await chat.open_file("a.txt")
    await chat.box("a.txt, line 25").uncheck()
    await chat.choose("Conversation only")
    await chat.choose("Files only")
    await chat.box("Take back everything").check()
    await expect(chat.row("mine.txt")).to_contain_text("Deleted")
    await chat.apply()
    assert texts_in(workspace) == {"a.txt": LINES.replace("line 25", "twenty-five")}
    await chat.undo()

    await chat.preview("do the work")
    await chat.box("Take back everything").check()
    await expect(chat.row("mine.txt")).to_contain_text("Deleted")
    await chat.open_file("a.txt")
    await expect(chat.box("a.txt, line 25")).to_be_visible()
    write_files(workspace, {"a.txt": TWO.replace("line 25", "mine")})
    await chat.box("a.txt, line 25").click()
    await expect(chat.dialog).to_contain_text("This is the new plan")
    await expect(chat.dialog.locator("[data-sign='-'] code")).to_have_text(["two", "mine"])
    await expect(chat.row("a.txt").first).to_contain_text("Left as is")
    await chat.apply()
    assert texts_in(workspace) == {"a.txt": TWO.replace("line 25", "mine")}


@newest
async def test_a_folders_permissions_and_a_file_in_it_are_unticked_separately(dsh, workspace, open_page):
    command = "chmod 700 src; sed -i 's/^line 2$/two/; s/^line 25$/twenty-five/' src/a.txt"
    chat = await after_work(dsh, workspace, open_page, {"src/a.txt": LINES}, command)
    end_only = LINES.replace("line 25", "twenty-five")
    for unticked, stays_private, text in [
        ("src", True, LINES),
        ("src/a.txt", False, end_only.replace("line 2\n", "two\n")),
        ("src/a.txt, line 25", False, end_only),
    ]:
        await chat.preview("do the work")
        await chat.open_file("src/a.txt")
        await chat.box(unticked).uncheck()
        await chat.apply()
        assert ((workspace / "src").stat().st_mode & 0o777 == 0o700) == stays_private
        assert texts_in(workspace) == {"src/a.txt": text}
        await chat.undo()
