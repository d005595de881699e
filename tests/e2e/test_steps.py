"""Going back to a step, or taking one back by itself, on every host."""

import pytest

from dsh_takeback.plugin.demo.client import CallFailed, eventually
from tests.e2e.chat import texts_in
from tests.e2e.hosting import changes_in, until_exists
from tests.folders import write_files
from tests.support.steps import Pause, bash, edit, read, subagent, write

newest = pytest.mark.hosts("0.2.1")
LINES = "".join(f"line {number}\n" for number in range(1, 31))


async def steps_of(session, message_id):
    return (await session.client.api("steps/list", sessionId=session.id, messageId=message_id))["items"]


async def preview_step(session, step, **choices):
    return await session.client.api("recall/preview", sessionId=session.id, stepId=step["id"], **choices)


async def recall_step(session, step, **choices):
    plan = await preview_step(session, step, **choices)
    return await session.client.api("recall/apply", planId=plan["planId"])


def authors_in(plan):
    return {change["path"]: change["by"] for change in plan["changes"]}


@pytest.fixture
async def worked(dsh, workspace):
    session = await dsh.new_session(workspace)
    script = write("a", "1"), read("a"), [bash("echo 2 > a"), write("b", "B")], bash("rm a; touch c")
    message = await session.send("work", *script)
    return session, message, await steps_of(session, message)


async def test_each_step_is_listed_and_a_fork_goes_on_from_any_of_them(dsh, model, workspace, worked):
    session, message, steps = worked
    assert [(step["tools"], step["state"], step["changed"]) for step in steps] == [
        (["write"], "ready", 1),
        (["read"], "ready", 0),
        (["bash", "write"], "ready", 2),
        (["bash"], "ready", 2),
    ]
    diff = await dsh.api("steps/diff", sessionId=session.id, stepId=steps[2]["id"], path="a")
    assert diff["hunks"][0]["lines"] == ["-1", "+2"]
    assert len((await dsh.api("checkpoints/list", sessionId=session.id))["items"]) == 1

    for kept, files in [(3, {"a": "2\n", "b": "B"}), (1, {"a": "1"}), (0, {})]:
        asked = len(model.requests)
        recalled = await recall_step(session, steps[kept])
        fork = dsh.session(recalled["sessionId"])
        assert (texts_in(workspace), recalled["draft"], recalled["warnings"]) == (files, None, [])
        assert await fork.message_ids() == [message]
        assert [step["id"] for step in await steps_of(fork, message)] == [step["id"] for step in steps[:kept]]
        assert len(model.requests) == asked, "the fork waits for the person"
        await fork.send("go on", "Fine.")
        assert len(model.last_request(fork.id).texts("assistant")) == kept
        await dsh.api("recall/undo", operationId=recalled["operationId"])
        assert texts_in(workspace) == {"b": "B", "c": ""}


@newest
async def test_a_step_has_all_three_scopes_and_can_go_by_itself(dsh, workspace, worked):
    session, message, steps = worked
    assert (await recall_step(session, steps[2], only=True))["sessionId"] == session.id
    assert texts_in(workspace) == {"c": ""}
    await recall_step(session, steps[2], scope="files")
    assert texts_in(workspace) == {"a": "1"}
    fork = dsh.session((await recall_step(session, steps[0], scope="conversation"))["sessionId"])
    assert (texts_in(workspace), await steps_of(fork, message)) == ({"a": "1"}, [])
    for asker, step, choices, error in [
        (session, {"id": "none"}, {}, "404 not-found"),
        (fork, steps[1], {}, "404 not-found"),
        (session, steps[1], {"only": True, "scope": "conversation"}, "400 bad-request"),
        (session, steps[1], {"edit": "text"}, "400 bad-request"),
    ]:
        with pytest.raises(CallFailed, match=error):
            await preview_step(asker, step, **choices)


async def test_edits_by_hand_and_a_servers_log_are_kept_and_the_server_lives(dsh, workspace):
    write_files(workspace, {"code": LINES})
    session, pause, log = await dsh.new_session(workspace), Pause(), workspace / "server.log"
    await session.send(
        "serve", bash("while sleep 0.02; do echo request >> server.log; done", background=True)
    )
    await eventually(log.exists)
    script = [bash("sleep 0.1; touch made"), pause, bash("sed -i 's/^line 2$/agent/' code; sleep 0.1")]
    message = await session.start("work", *script)
    await pause.reached()
    write_files(workspace, {"code": LINES.replace("line 15", "mid-turn"), "thought": "mine"})
    pause.release()
    await session.idle()
    write_files(workspace, {"after": "mine"})
    try:
        assert [each["kind"] for each in (await session.preview(message))["blockers"]] == ["job"]
        plan = await session.preview(message, leaveJobs=True)
        assert (plan["blockers"], [each["kind"] for each in plan["leftRunning"]]) == ([], ["job"])
        by_job = dict.fromkeys(["server.log", "thought", "after"], "job")
        assert authors_in(plan) == {"made": "agent", "code": "mixed"} | by_job

        plan = await session.preview(message, leaveJobs=True, keepOthers="auto")
        size = log.stat().st_size
        await eventually(lambda: log.stat().st_size > size)
        recalled = await dsh.api("recall/apply", planId=plan["planId"])
        files = texts_in(workspace)
        assert len(files.pop("server.log")) > size
        assert files == {"code": LINES.replace("line 15", "mid-turn"), "thought": "mine", "after": "mine"}
        await dsh.api("recall/undo", operationId=recalled["operationId"])
        assert (workspace / "made").exists()
        size = log.stat().st_size
        await eventually(lambda: log.stat().st_size > size)
    finally:
        await dsh.api("recall/stop", sessionId=session.id)


async def test_an_edit_while_the_model_thinks_is_not_the_agents(dsh, workspace):
    write_files(workspace, {"code": LINES})
    session, before, after = await dsh.new_session(workspace), Pause(), Pause()
    script = [before, read("code"), edit("code", "line 2\n", "agent\n"), bash("touch made"), after, "Done."]
    message = await session.start("work", *script)
    await before.reached()
    await session.checkpoint(message)
    write_files(workspace, {"code": LINES.replace("line 15", "mine")})
    before.release()
    await after.reached()
    write_files(workspace, {"late": "mine"})
    after.release()
    await session.idle()
    assert authors_in(await session.preview(message)) == {"code": "mixed", "made": "agent", "late": "outside"}
    await session.recall(message, keepOthers=True)
    assert texts_in(workspace) == {"code": LINES.replace("line 15", "mine"), "late": "mine"}


@pytest.mark.hosts("0.1.5", "0.2.1")
async def test_a_subagents_changes_are_those_of_the_step_that_started_it(dsh, model, workspace, tmp_path):
    model.script("child task", bash(f"{until_exists(tmp_path / 'go')}; touch child"), write("second", "2"))
    session = await dsh.new_session(workspace)
    message = await session.send("delegate", subagent("child task"), write("parent", "1"))
    (tmp_path / "go").touch()

    async def is_over():
        return (workspace / "second").exists() and not (await session.preview(message))["blockers"]

    await eventually(is_over)
    first, _ = await steps_of(session, message)
    assert changes_in(await preview_step(session, first, only=True)) == {
        "child": "delete",
        "second": "delete",
    }


@newest
async def test_a_cancelled_commands_changes_are_the_agents(dsh, workspace):
    session = await dsh.new_session(workspace)
    message = await session.start("work", bash("touch half; sleep 600"))
    await eventually((workspace / "half").exists)
    await session.cancel()
    await session.idle()
    write_files(workspace, {"mine": "1"})
    assert authors_in(await session.preview(message)) == {"half": "agent", "mine": "outside"}


async def test_an_undo_also_takes_back_the_second_attempt_but_no_edit_by_hand(dsh, workspace):
    session = await dsh.new_session(workspace)
    recalled = await session.recall(await session.send("a secret attempt", write("first", "1")))
    fork = dsh.session(recalled["sessionId"])
    assert not (await dsh.sessions())[fork.id]["blank"]
    assert [
        event for event in await fork.log() if "secret" in str(event) and "title" not in event["type"]
    ] == []
    await fork.send("second attempt", write("second", "2"))
    write_files(workspace, {"mine": "3"})
    with pytest.raises(CallFailed, match="409 stale"):
        await dsh.api("recall/undo", operationId=recalled["operationId"])
    plan = await dsh.api("recall/preview", sessionId=fork.id, operationId=recalled["operationId"])
    assert [(each["path"], each["reason"], each["by"]) for each in plan["uncovered"]] == [
        ("mine", "kept", "outside")
    ]
    assert (await dsh.api("recall/apply", planId=plan["planId"]))["sessionId"] == session.id
    assert texts_in(workspace) == {"first": "1", "mine": "3"}


@newest
async def test_an_answer_that_was_lost_can_be_asked_for(dsh, worked):
    session, message, _ = worked
    plan = await session.preview(message)
    with pytest.raises(CallFailed, match="404 not-found"):
        await dsh.api("recall/outcome", planId=plan["planId"])
    recalled = await dsh.api("recall/apply", planId=plan["planId"])
    assert await dsh.api("recall/outcome", planId=plan["planId"]) == recalled
    undone = await dsh.api("recall/undo", operationId=recalled["operationId"])
    assert await dsh.api("recall/outcome", undoes=recalled["operationId"]) == undone
