"""Recall beside work that is still going on, and beside other people's changes."""

import anyio
import pytest

from dsh_takeback.plugin.demo.client import CallFailed, eventually
from tests.e2e.hosting import codes_of, files_in, until_exists, until_quiet
from tests.support.steps import Pause, bash, edit, read, subagent, write


async def assert_busy(session, message_id, kind):
    plan = await session.preview(message_id)
    assert (session.id, kind) in [(blocker["sessionId"], blocker["kind"]) for blocker in plan["blockers"]]
    with pytest.raises(CallFailed, match="409 busy"):
        await session.client.api("recall/apply", planId=plan["planId"])


async def test_a_subagent_blocks_a_recall_until_it_is_stopped(dsh, model, workspace):
    pause = Pause()
    model.script("child task", write("child.txt", "C"), pause, write("late.txt", "L"))
    session = await dsh.new_session(workspace)
    message = await session.send("delegate", subagent("child task"))
    await pause.reached()
    await assert_busy(session, message, "subagent")
    items = (await dsh.api("checkpoints/list", sessionId=session.id))["items"]
    assert [item["messageId"] for item in items] == [message]

    await dsh.api("recall/stop", sessionId=session.id)
    recalled = await session.recall(message)

    assert recalled["warnings"] == []
    assert files_in(workspace) == {}


async def test_a_background_job_blocks_a_recall_and_its_end_closes_the_work(dsh, workspace):
    session = await dsh.new_session(workspace)
    message = await session.send("serve", bash("echo up > job.txt; sleep 600", background=True))
    await eventually((workspace / "job.txt").exists)
    await assert_busy(session, message, "job")

    await dsh.api("recall/stop", sessionId=session.id)

    async def attributed():
        return [change["by"] for change in (await session.preview(message))["changes"]] == ["job"]

    await eventually(attributed)
    # Only if the end of the work was seen does a later change count as somebody else's.
    await dsh.api("checkpoints/create", sessionId=session.id, label="after the job")
    (workspace / "mine.txt").write_text("by hand")
    plan = await session.preview(message)
    assert {change["path"]: change["by"] for change in plan["changes"]} == {
        "job.txt": "job",
        "mine.txt": "outside",
    }
    await dsh.api("recall/apply", planId=plan["planId"])
    assert files_in(workspace) == {}


async def test_a_turn_in_an_enclosing_folder_blocks_a_recall(dsh, workspace):
    (workspace / "front").mkdir()
    inner = await dsh.new_session(workspace / "front")
    message = await inner.send("write", write("a.txt", "A"))
    outer = await dsh.new_session(workspace, title="The outer one")
    pause = Pause()
    await outer.start("think", pause, "Done.")
    await pause.reached()

    [blocker] = (await inner.preview(message))["blockers"]
    assert blocker == {"sessionId": outer.id, "kind": "turn", "label": "The outer one", "stoppable": True}
    pause.release()
    await outer.idle()
    await inner.recall(message)
    assert files_in(workspace) == {}


async def test_a_conversation_only_recall_leaves_a_job_alive_and_says_so(dsh, workspace, tmp_path):
    session = await dsh.new_session(workspace)
    job = f"{until_exists(tmp_path / 'go')}; echo done > result.txt"
    first = await session.send("start the job", bash(job, background=True))
    second = await session.send("second turn")

    plan = await session.preview(second, scope="conversation")
    assert "work-continues" in codes_of(plan["warnings"])
    recalled = await dsh.api("recall/apply", planId=plan["planId"])

    assert await dsh.session(recalled["sessionId"]).message_ids() == [first]
    assert session.id not in await dsh.archived()
    (tmp_path / "go").touch()
    await eventually((workspace / "result.txt").exists)
    await until_quiet(session, first)


async def test_a_prompt_sent_during_a_recall_waits_and_sees_the_recalled_files(dsh, workspace):
    for number in range(1500):
        (workspace / f"{number}.txt").write_text(str(number))
    session, other = await dsh.new_session(workspace), await dsh.new_session(workspace)
    plan = await session.preview(await session.send("delete all", bash("rm *.txt")), scope="files")

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(lambda: dsh.api("recall/apply", planId=plan["planId"]))
        await eventually(lambda: next(workspace.iterdir(), None))
        await other.send("count", bash("ls *.txt | wc -l > count"))

    assert int((workspace / "count").read_text()) == 1500


async def test_keep_others_takes_back_only_the_agents_changes_and_undo_returns_them(dsh, workspace):
    lines = [f"line {number}\n" for number in range(1, 31)]
    story = workspace / "story.txt"
    story.write_text("".join(lines))
    (workspace / ".gitignore").write_text(".env\n")
    (workspace / ".env").write_text("KEY=good\n")
    session = await dsh.new_session(workspace)
    message = await session.send(
        "work",
        read("story.txt"),
        edit("story.txt", "line 2\n", "the agent's line\n"),
        write("added.txt", "by the agent"),
        bash("echo broken > .env"),
    )
    # A named checkpoint is taken after the one that ends the work, so the hand edit falls outside it.
    await dsh.api("checkpoints/create", sessionId=session.id, label="after the agent")
    story.write_text(story.read_text().replace("line 25\n", "my own line\n"))
    await (await dsh.new_session(workspace)).send("other work", write("other.txt", "by the second session"))
    before = files_in(workspace)

    recalled = await session.recall(message, keepOthers=True)

    assert story.read_text() == "".join(lines).replace("line 25\n", "my own line\n")
    assert (workspace / ".env").read_text() == "KEY=good\n"
    assert sorted(files_in(workspace)) == [".env", ".gitignore", "other.txt", "story.txt"]
    await dsh.api("recall/undo", operationId=recalled["operationId"])
    assert files_in(workspace) == before
