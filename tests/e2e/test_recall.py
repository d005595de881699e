"""What every adapter must do for a recall. The same tests run on each host."""

import json
import os

import pytest

from dsh_takeback.plugin.demo.client import CallFailed, eventually
from tests.e2e.hosting import IMAGE, PNG, changes_in, files_in, select_model, session_for_images
from tests.support.steps import Pause, bash, call, read, write


async def test_recalling_the_second_of_three_turns_puts_back_files_and_conversation(dsh, model, workspace):
    (workspace / "data.bin").write_bytes(os.urandom(4096) + b"\r\n\n")
    (workspace / "run.sh").write_text("#!/bin/sh\n")
    (workspace / "run.sh").chmod(0o755)
    session = await dsh.new_session(workspace)
    first = await session.send("first turn", write("notes.txt", "one"))
    before = files_in(workspace)
    second = await session.send("second turn", bash("echo two >> notes.txt; rm run.sh; echo x > data.bin"))
    await session.send("third turn", write("later/new.txt", "three"))
    await session.rename("Renamed afterwards")
    after = files_in(workspace)

    plan = await session.preview(second)
    assert changes_in(plan) == {
        "data.bin": "modify",
        "later/new.txt": "delete",
        "notes.txt": "modify",
        "run.sh": "restore",
    }
    recalled = await dsh.api("recall/apply", planId=plan["planId"])

    assert files_in(workspace) == before
    assert (recalled["draft"]["text"], recalled["warnings"]) == ("second turn", [])
    fork = dsh.session(recalled["sessionId"])
    assert await fork.message_ids() == [first]
    assert session.id in await dsh.archived()
    assert (await dsh.sessions())[fork.id]["projections"]["values"]["title"] == "Renamed afterwards"

    await fork.send("another way")
    [request] = [request for request in model.requests if request.session_id == fork.id]
    assert request.mentions("first turn") and request.mentions("another way")
    assert not request.mentions("second turn") and not request.mentions("third turn")
    assert files_in(workspace) == before

    undone = await dsh.api("recall/undo", operationId=recalled["operationId"])
    assert undone["sessionId"] == session.id
    assert files_in(workspace) == after
    assert {session.id, fork.id} & await dsh.archived() == {fork.id}


async def test_after_a_restart_elsewhere_undo_and_recall_of_the_first_message_work(
    new_dsh, model, workspace, tmp_path
):
    dsh = await new_dsh()
    session = await dsh.new_session(workspace)
    first = await session.send("first turn", write("a.txt", "A"))
    second = await session.send("second turn", write("b.txt", "B"))
    recalled = await session.recall(second)
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (elsewhere / "a.txt").write_text("not the session's")
    await dsh.restart(cwd=elsewhere)

    fork = dsh.session(recalled["sessionId"])
    assert (await fork.checkpoint(first))["state"] == "ready"
    assert not await dsh.probe("loaded", sessionId=fork.id)
    await fork.send("after the restart")
    assert list((await fork.messages()).values()) == ["first turn", "after the restart"]
    await dsh.api("recall/undo", operationId=recalled["operationId"])
    assert sorted(files_in(workspace)) == ["a.txt", "b.txt"]

    assert not await dsh.probe("loaded", sessionId=session.id)
    blank = dsh.session((await session.recall(first))["sessionId"])
    assert files_in(workspace) == {}
    assert sorted(files_in(elsewhere)) == ["a.txt"]
    await blank.send("from nothing", write("c.txt", "C"))
    assert list((await blank.messages()).values()) == ["from nothing"]
    assert not model.last_request(blank.id).mentions("first turn")


async def test_an_instant_model_that_deletes_a_folder_of_8000_files_is_behind_its_checkpoint(dsh, workspace):
    for folder in range(80):
        (workspace / f"d{folder}").mkdir()
        for number in range(100):
            (workspace / f"d{folder}" / f"{number}.txt").write_text(f"{folder} {number}\n")
    before = files_in(workspace)
    session = await dsh.new_session(workspace)
    first = await session.send("delete some", bash("rm -r d0 d40 d79"))
    second = await session.send("delete more", bash("rm -r d1 d78"))

    assert len((await session.preview(second))["changes"]) == 200
    await session.recall(first, scope="files")
    assert files_in(workspace) == before


async def test_each_steering_message_is_cut_exactly(dsh, model, workspace):
    session = await dsh.new_session(workspace)
    pause = Pause()
    opening = await session.start("opening", pause, write("before.txt", "1"))
    await pause.reached()
    one = await session.steer("steer one")
    two = await session.steer("steer two", write("after.txt", "2"))
    pause.release()
    await session.idle()

    for message, kept, dropped in ((two, [opening, one], "steer two"), (one, [opening], "steer one")):
        recalled = await session.recall(message)
        fork = dsh.session(recalled["sessionId"])
        assert sorted(files_in(workspace)) == ["before.txt"]
        assert await fork.message_ids() == kept
        await fork.send("go on")
        assert model.last_request(fork.id).mentions("go on")
        assert not model.last_request(fork.id).mentions(dropped)
        await dsh.api("recall/undo", operationId=recalled["operationId"])


async def test_a_fork_made_by_dsh_is_announced_and_recalls_what_it_inherited(dsh, workspace):
    session = await dsh.new_session(workspace)
    async with dsh.events() as events:
        first = await session.send("first turn", write("a.txt", "A"))
        await events.next("checkpoint.ready", sessionId=session.id, messageId=first)
        second = await session.send("second turn", write("b.txt", "B"))
        fork = await session.fork()
        await events.next("session.forked", sessionId=fork.id, parentId=session.id)

    recalled = await fork.recall(second)
    assert sorted(files_in(workspace)) == ["a.txt"]
    assert await dsh.session(recalled["sessionId"]).message_ids() == [first]


async def test_waiting_prompts_come_back_in_the_draft_and_do_not_run(dsh, workspace):
    session = await dsh.new_session(workspace)
    pause = Pause()
    first = await session.start("long task", write("a.txt", "A"), pause, "Done.")
    await pause.reached()
    await session.start("queued behind it", write("queued.txt", "Q"))
    await dsh.api("recall/stop", sessionId=session.id)

    recalled = await session.recall(first)

    assert recalled["draft"]["text"].split("\n\n") == ["long task", "queued behind it"]
    fork = dsh.session(recalled["sessionId"])
    await fork.send("instead")
    assert list((await fork.messages()).values()) == ["instead"]
    assert files_in(workspace) == {}


async def test_after_a_compaction_the_fork_has_the_summary(dsh, model, workspace):
    session = await dsh.new_session(workspace)
    await session.send("early turn", "A long answer. " * 400)
    await session.send("middle turn")
    improvise, title = model.improvise, model.title
    model.improvise = model.title = lambda request: "THE SUMMARY"
    try:
        result = await session.command("/compact")
        assert result["kind"] == "success", result
    finally:
        model.improvise, model.title = improvise, title
    await session.send("next turn")
    last = await session.send("last turn")
    assert model.last_request(session.id).mentions("THE SUMMARY")

    fork = dsh.session((await session.recall(last))["sessionId"])
    await fork.send("go on")

    request = model.last_request(fork.id)
    assert request.mentions("THE SUMMARY") and request.mentions("next turn")
    assert not request.mentions("early turn") and not request.mentions("last turn")


async def test_the_fork_has_the_present_permissions_and_model(dsh, model, workspace):
    session = await dsh.new_session(workspace)
    await session.send("first turn")
    second = await session.send("second turn")
    assert (await session.command("/permission read-only"))["kind"] == "success"
    await select_model(session, workspace, "deepseek-v4-pro")

    fork = dsh.session((await session.recall(second))["sessionId"])
    await fork.send("try to write", write("forbidden.txt", "no"))

    assert model.last_request(fork.id).body["model"] == "deepseek-v4-pro"
    assert files_in(workspace) == {}


@pytest.mark.hosts("0.2.1")
async def test_the_fork_has_the_present_directory_unless_the_recall_removed_it(dsh, workspace):
    (workspace / "kept").mkdir()
    session = await dsh.new_session(workspace)
    first = await session.send("go in", call("working_directory", cd="kept"))
    fork = dsh.session((await session.recall(first))["sessionId"])
    second = await fork.send("go deeper", bash("mkdir new"), call("working_directory", cd="new"))
    assert (workspace / "kept" / "new").is_dir()

    again = dsh.session((await fork.recall(second))["sessionId"])
    await again.send("write here", write("here.txt", "H"))
    assert sorted(files_in(workspace)) == ["here.txt"]


@pytest.mark.hosts("0.2.1")
async def test_scheduled_tasks_and_the_pin_move_to_the_fork_and_back_on_undo(dsh, workspace):
    def owners():
        stored = (dsh.home / "storages" / "schedule.json").read_text()
        pinned = json.loads((dsh.home / "storages" / "workspace.json").read_text())["global"][
            "pinnedSessionIds"
        ]
        both = (session.id, recalled["sessionId"])
        return [owner for owner in both if owner in stored], [owner for owner in both if owner in pinned]

    session = await dsh.new_session(workspace)
    await session.send("remind me", call("schedule_create", prompt="Ring", title="Bell", after_seconds=86400))
    await dsh.rpc("workspace/pinSession", sessionId=session.id)
    recalled = await session.recall(await session.send("second turn"))

    assert recalled["warnings"] == []
    assert owners() == ([recalled["sessionId"]],) * 2
    assert session.id in await dsh.archived()
    await dsh.api("recall/undo", operationId=recalled["operationId"])
    assert owners() == ([session.id],) * 2


async def test_an_ignored_file_that_a_tool_overwrites_comes_back(dsh, workspace):
    (workspace / ".gitignore").write_text("build/\n")
    (workspace / "build").mkdir()
    (workspace / "build" / "config.txt").write_text("precious")
    session = await dsh.new_session(workspace)
    message = await session.send("overwrite", read("build/config.txt"), write("build/config.txt", "lost"))
    assert (workspace / "build" / "config.txt").read_text() == "lost"

    await session.recall(message)
    assert (workspace / "build" / "config.txt").read_text() == "precious"


async def test_a_plan_is_stale_once_a_listed_file_changes(dsh, workspace):
    session = await dsh.new_session(workspace)
    plan = await session.preview(await session.send("write", write("a.txt", "A")))
    (workspace / "a.txt").write_text("by hand")

    with pytest.raises(CallFailed, match="409 stale"):
        await dsh.api("recall/apply", planId=plan["planId"])
    assert (workspace / "a.txt").read_text() == "by hand"
    assert session.id not in await dsh.archived()


async def test_edit_and_resend_keeps_the_image_and_makes_a_version(dsh, workspace):
    session = await session_for_images(dsh, workspace)
    await session.send("first turn")
    second = await session.send("make it red", write("red.txt", "R"), attachments=(IMAGE,))
    dsh.model.script("make it blue", write("blue.txt", "B"))

    fork = dsh.session((await session.recall(second, edit="make it blue"))["sessionId"])
    await eventually((workspace / "blue.txt").exists)
    await fork.idle()

    assert sorted(files_in(workspace)) == ["blue.txt"]
    *_, (resent, text) = (await fork.messages()).items()
    assert text == "make it blue"
    assert (await fork.checkpoint(resent))["state"] == "ready"
    [logged] = [event["data"] for event in await fork.log() if event["data"].get("id") == resent]
    assert [block["type"] for block in logged["content"]] == ["text", "image"]

    [version] = (await dsh.api("versions/list", sessionId=fork.id))["items"]
    assert version == {"messageId": resent, "current": 1, "sessionIds": [session.id, fork.id]}
    await dsh.api("versions/switch", sessionId=fork.id, toSessionId=session.id)
    assert {session.id, fork.id} & await dsh.archived() == {fork.id}
    assert sorted(files_in(workspace)) == ["blue.txt"]


async def test_a_recalled_image_can_be_read_for_the_draft_from_its_own_session_only(dsh, workspace):
    session = await session_for_images(dsh, workspace)
    recalled = await session.recall(await session.send("look", attachments=(IMAGE,)))
    [image] = recalled["draft"]["attachments"]
    assert (image["kind"], image["name"]) == ("image", "dot.png")

    request = {"sessionId": recalled["draft"]["sessionId"], "attachmentId": image["id"]}
    async with dsh.http.post(f"{dsh.origin}/api/takeback/attachments/read", json=request) as response:
        assert (await response.read())[:8] == PNG[:8]
    with pytest.raises(CallFailed, match="404 not-found"):
        await dsh.api("attachments/read", **request | {"sessionId": recalled["sessionId"]})


@pytest.mark.hosts("0.2.1")
async def test_undoing_an_earlier_recall_from_a_later_fork_puts_that_fork_away(dsh, workspace):
    original = await dsh.new_session(workspace)
    await original.send("first turn")
    first = await original.recall(await original.send("second turn"))
    fork = dsh.session(first["sessionId"])
    later = (await fork.recall(await fork.send("another way")))["sessionId"]

    plan = await dsh.api("recall/preview", sessionId=later, operationId=first["operationId"])
    undone = await dsh.api("recall/apply", planId=plan["planId"])

    assert undone["sessionId"] == original.id
    assert {original.id, fork.id, later} & await dsh.archived() == {fork.id, later}
