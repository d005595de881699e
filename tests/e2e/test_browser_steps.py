"""Going back to a step, from its tool row and from History, and taking back just one."""

import re

import pytest
from playwright.async_api import expect

from dsh_takeback.plugin.demo.client import eventually
from tests.e2e.chat import LINES, show, texts_in, titled_session
from tests.e2e.hosting import files_in
from tests.folders import write_files
from tests.support.steps import Pause, bash, call, subagent, write

newest = pytest.mark.hosts("0.2.1")


def named(description, command):
    return call("bash", command=command, description=description)


@pytest.fixture
async def chat(dsh, workspace, open_page):
    """Three steps, of which the first and last changed one file, and then a further message."""
    write_files(workspace, {"a.txt": LINES})
    session = await titled_session(dsh, workspace)
    await session.send(
        "do the work",
        named("Mend the top", "sed -i 's/^line 2$/two/' a.txt"),
        write("notes.txt", "notes"),
        named("Mend the end", "sed -i 's/^line 25$/twenty-five/' a.txt"),
    )
    await session.send("one more thing", named("Finish", "touch last.txt"))
    return await show(await open_page(dsh), session)


def step(chat, number):
    return chat.dialog.get_by_role("group", name=f"Step {number}", exact=True)


async def test_the_last_five_of_forty_steps_go_back(dsh, workspace, model, open_page):
    session, pause = await titled_session(dsh, workspace), Pause()
    good = [named(f"Good {n}.", f"echo {n} >> log; echo {n} > file{n % 7}") for n in range(1, 36)]
    wrong = [named(f"Wrong {n}.", f"echo {n} > log; rm file{n % 7}; touch junk{n}") for n in range(36, 41)]
    await session.start("a long job", *good, pause, *wrong, "All done.")
    await pause.reached()
    after_35 = files_in(workspace)
    pause.release()
    await session.idle()

    chat = await show(await open_page(dsh), session, whole=False)
    await chat.back_to("Wrong 36.")
    await expect(chat.dialog.get_by_role("heading")).to_have_text("Go back to before step 36?")
    await expect(chat.dialog.locator("blockquote")).to_contain_text("Wrong 36.")
    asked = len(model.requests)
    await chat.apply()
    assert files_in(workspace) == after_35
    await expect(chat.tool_rows.last).to_contain_text("Good 35.")
    await chat.has_draft()
    assert len(model.requests) == asked

    model.script("try another way", "As you wish.")
    await chat.type("try another way")
    await chat.button("Send message").click()
    await expect(chat.page.get_by_text("As you wish.")).to_be_visible()
    request = model.requests[-1]
    assert len(request.texts("assistant")) == len(request.texts("tool")) == 35


@pytest.mark.hosts("0.1.2a3", "0.2.1")
async def test_a_question_and_the_approval_of_a_plan_are_steps(dsh, workspace, open_page):
    session = await titled_session(dsh, workspace)
    await session.send("say hello")
    chat = await show(await open_page(dsh), session)
    await session.command("/plan")
    question = {"id": "tea", "question": "Which tea?", "options": [{"label": "Green"}, {"label": "Black"}]}
    await session.start(
        "make tea",
        call("ask_user_question", questions=[question]),
        call("exit_plan_mode", plan="# Brew it"),
        write("tea.txt", "green"),
    )
    await chat.page.get_by_text("Green").click()
    await chat.button("Submit").click()
    await chat.page.get_by_role("button", name="Approve").click()
    await session.idle()

    await chat.back_to("exit_plan_mode")
    await expect(chat.dialog).to_contain_text("before step 2?")
    await chat.apply()
    assert texts_in(workspace) == {}
    await expect(chat.tool_rows).to_have_count(1)
    await expect(chat.composer).to_contain_text("Brew it")

    await chat.back_to("Ask question")
    await expect(chat.dialog.locator("blockquote")).to_contain_text("Which tea?")
    await chat.confirm.click()
    await expect(chat.tool_rows).to_have_count(0)
    await expect(chat.composer).to_contain_text("Green")


@newest
async def test_a_tool_row_is_reached_by_keyboard_and_costs_no_request_until_then(chat, workspace):
    keys, asked, before = chat.page.keyboard, [], texts_in(workspace)
    chat.page.on("request", lambda request: "takeback/steps" in request.url and asked.append(request))
    await chat.page.reload()
    await chat.unfold()
    row = chat.tool_rows.filter(has_text="Mend the end")
    button = chat.button("Back to here", row)
    await expect(button).to_have_css("opacity", "0")
    await row.get_by_role("button").first.focus()
    await keys.press("Tab")
    await expect(button).to_be_focused()
    await expect(button).to_have_css("opacity", "1")
    assert asked == []
    await keys.press("Enter")
    await expect(chat.confirm).to_be_focused()
    await keys.press("Enter")
    await chat.shows("do the work")
    assert texts_in(workspace) == {"a.txt": LINES.replace("line 2\n", "two\n"), "notes.txt": "notes"}

    await chat.undo()
    await chat.shows("do the work", "one more thing")
    assert texts_in(workspace) == before


@newest
async def test_a_subagents_tool_rows_offer_nothing(dsh, workspace, model, open_page):
    session = await titled_session(dsh, workspace)
    model.script("the errand", named("Run the errand", "touch errand.txt"))
    await session.send("delegate", subagent("the errand"))
    await eventually((workspace / "errand.txt").exists)
    chat = await show(await open_page(dsh), session)
    await chat.page.get_by_role("button", name=re.compile("1 subagent")).first.click()
    await chat.page.get_by_role("treeitem").filter(has_text="Delegate a task").click()
    row = chat.tool_rows.filter(has_text="Run the errand")
    await expect(row).to_be_attached()
    await expect(row).not_to_contain_text("Back to here")


@newest
async def test_history_opens_to_steps_and_their_diffs_and_takes_back_just_one(chat, workspace):
    before = texts_in(workspace)
    await chat.button("History").click()
    await chat.button("3 steps").click()
    await expect(chat.dialog.get_by_role("group")).to_contain_text(
        ["Mend the end", "notes.txt", "Mend the top"]
    )
    await chat.dialog.get_by_role("button", name="a.txt").last.click()
    await expect(chat.dialog.locator("[data-sign='-'] code")).to_have_text("line 2")
    await expect(chat.dialog.locator("[data-sign='+'] code")).to_have_text("two")

    await chat.button("Just this one", step(chat, 1)).click()
    await expect(chat.dialog.get_by_role("heading")).to_have_text("Take back just step 1?")
    await chat.apply()
    assert texts_in(workspace) == before | {"a.txt": LINES.replace("line 25", "twenty-five")}
    await chat.shows("do the work", "one more thing")

    await chat.button("History").click()
    await chat.button("3 steps").click()
    await chat.button("Back to here", step(chat, 2)).click()
    await chat.apply()
    await chat.shows("do the work")
    assert texts_in(workspace).keys() == {"a.txt"}


@newest
async def test_just_one_message_goes_back_from_history_or_from_its_plan(chat, workspace):
    await chat.button("History").click()
    await chat.button("Just this one", chat.row("do the work")).click()
    await chat.apply()
    assert texts_in(workspace) == {"a.txt": LINES, "last.txt": ""}
    await chat.undo()

    await chat.preview("do the work")
    await expect(chat.row("last.txt")).to_contain_text("Deleted")
    await chat.choose("Just this one")
    await expect(chat.dialog).to_contain_text("All later work stays")
    await chat.apply()
    assert texts_in(workspace) == {"a.txt": LINES, "last.txt": ""}
    await chat.shows("do the work", "one more thing")


@newest
async def test_a_thousand_steps_are_reachable_but_not_all_drawn(chat):
    async def a_thousand(route):
        first = (await (await route.fetch()).json())["items"][0]
        await route.fulfill(json={"items": [first | {"id": str(n), "number": n} for n in range(1, 1001)]})

    await chat.page.route("**/takeback/steps/list", a_thousand)
    await chat.button("History").click()
    await chat.button("3 steps").click()
    await expect(step(chat, "1,000")).to_be_in_viewport()
    assert await chat.dialog.get_by_role("listitem").count() < 100
    await chat.page.keyboard.press("End")
    await expect(step(chat, 1)).to_be_in_viewport()


@newest
async def test_a_step_without_a_checkpoint_says_so_and_offers_the_one_before(new_dsh, workspace, open_page):
    session = await titled_session(await new_dsh(config={"maxWorkspaceFiles": 3}), workspace)
    await session.send(
        "do the work", bash("touch first"), named("Too many", "touch a b c d"), named("Tidy up", "rm b c d")
    )
    chat = await show(await open_page(session.client), session)
    await chat.back_to("Tidy up")
    await expect(chat.dialog.get_by_role("note")).to_contain_text("checkpoint")
    await expect(chat.dialog.get_by_role("radio", name="Conversation only")).to_be_checked()
    await chat.button("Use the step before…").click()
    await expect(chat.dialog.get_by_role("heading")).to_have_text("Go back to before step 2?")
    await expect(chat.page.get_by_role("dialog")).to_have_count(1)
    await chat.apply()
    assert texts_in(workspace) == {"first": ""}
