"""The trash on each real host, through the API."""

import shutil
import uuid

import anyio
import pytest

from dsh_takeback.adapters.sessions.records import read_records
from dsh_takeback.plugin.demo.client import CallFailed, eventually
from tests.e2e.hosting import until_quiet
from tests.stored_sessions import files_under, store_session, traces, turn
from tests.support.steps import Pause, bash, call, subagent, write
from tests.trash import change, folder_of, ghosts, talk, trashed


async def with_subagent(dsh, workspace, words="Count the spoons"):
    session = await dsh.new_session(workspace, title="Parent")
    dsh.model.script(words, "Twelve.")
    await session.send("Delegate", subagent(f"{words}\n"), "Delegated.")

    async def child():
        listed = (await dsh.sessions()).values()
        return next((one["sessionId"] for one in listed if one.get("parentSessionId") == session.id), None)

    return session, await eventually(child)


async def delete_when_quiet(dsh, session):
    async def deleted():
        return not await change(dsh, "trash/delete", session.id)

    await eventually(deleted)


async def test_a_deleted_session_is_hidden_and_comes_back_whole(dsh, workspace):
    session = await dsh.new_session(workspace, title="Soup <b>recipes</b>")
    first = await session.send("Write it down", write("soup.txt", "leek"), "Written.")
    log_files = files_under(folder_of(dsh, session.id)).keys()
    async with dsh.events() as events:
        assert await change(dsh, "trash/delete", session.id) == {}
        await events.next("trash.changed")
    assert session.id not in await dsh.sessions()
    assert session.id in await dsh.archived()
    assert not await dsh.probe("loaded", sessionId=session.id)
    assert files_under(folder_of(dsh, session.id)).keys() == log_files
    with pytest.raises(CallFailed, match="not-found"):
        await session.start("Anybody there?")
    item = (await trashed(dsh))[session.id]
    assert (item["title"], item["cwd"], item["turns"]) == ("Soup <b>recipes</b>", str(workspace), 1)
    assert (await dsh.api("trash/preview", sessionId=session.id))["messages"] == [
        {"role": "user", "text": "Write it down"},
        {"role": "assistant", "text": "Written."},
    ]

    await dsh.api("storage/clean")
    assert await change(dsh, "trash/restore", session.id) == {}
    assert session.id not in await dsh.archived() | (await trashed(dsh)).keys()
    assert (await dsh.sessions())[session.id]["projections"]["values"]["title"] == "Soup <b>recipes</b>"
    await session.send("Go on", "Going.")
    assert dsh.model.last_request(session.id).mentions("Write it down")
    await session.recall(first)
    assert not (workspace / "soup.txt").exists()


async def test_an_archived_session_comes_back_archived(dsh, workspace):
    session = await talk(dsh, workspace)
    await dsh.rpc("workspace/archiveSession", sessionId=session.id)
    assert (
        await change(dsh, "trash/delete", session.id) == await change(dsh, "trash/restore", session.id) == {}
    )
    assert session.id in await dsh.archived() & (await dsh.sessions()).keys()


async def test_waiting_prompts_come_back_and_run_in_their_order(dsh, workspace):
    session, pause = await dsh.new_session(workspace), Pause()
    await session.start("Think", pause, "Never said.")
    await pause.reached()
    await session.start("Waiting one", "One.")
    await session.start("Waiting two", "Two.")
    await session.cancel()
    await session.idle()
    pause.release()
    assert list((await session.messages()).values()) == ["Think"]
    assert (
        await change(dsh, "trash/delete", session.id) == await change(dsh, "trash/restore", session.id) == {}
    )
    await session.send("Last", "Three.")
    assert list((await session.messages()).values()) == ["Think", "Waiting one", "Waiting two", "Last"]


async def test_a_session_at_work_is_refused_with_the_reason_and_goes_on(dsh, workspace):
    turning, parent, jobbing = [await dsh.new_session(workspace) for _ in range(3)]
    own, childs = Pause(), Pause()
    dsh.model.script("Slow task", childs, "Finished.")
    await turning.start("Think", own, "Thought.")
    await parent.send("Delegate", subagent("Slow task\n"), "Delegated.")
    await jobbing.send("Wait", bash("until [ -e go ]; do sleep 0.05; done", background=True), "Waiting.")
    await own.reached()
    await childs.reached()
    failed = await change(dsh, "trash/delete", turning.id, parent.id, jobbing.id)
    own.release()
    childs.release()
    (workspace / "go").touch()
    assert failed[turning.id].startswith("busy: The session is still running")
    assert failed[parent.id].startswith("busy: Its subagent")
    assert failed[jobbing.id].startswith("busy: Its background job")
    assert not failed.keys() & (await dsh.archived() | (await trashed(dsh)).keys())
    for session in (turning, parent, jobbing):
        await delete_when_quiet(dsh, session)
    assert (await dsh.api("trash/preview", sessionId=turning.id))["messages"][-1]["text"] == "Thought."


async def test_a_prompt_that_races_a_delete_is_refused_or_kept(dsh, workspace):
    for lead in (0, 0.003, 0.01, 0.02, 0.04, 0.08):
        session = await talk(dsh, workspace)
        content = [{"type": "text", "text": "Racing"}]
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(change, dsh, "trash/delete", session.id)
            await anyio.sleep(lead)
            try:
                request = {"requestId": str(uuid.uuid4()), "mode": "queue", "content": content}
                accepted = bool(await dsh.rpc("session/prompt", sessionId=session.id, **request))
            except CallFailed:
                accepted = False
        assert await change(dsh, "trash/restore", session.id) == {}
        assert session.id not in await dsh.archived()
        await session.send("After", "Fine.")
        assert list((await session.messages()).values()) == ["Hello", *["Racing"] * accepted, "After"]


async def test_purge_leaves_no_trace_of_a_session_or_its_subagent(dsh, workspace):
    words = f"Count the spoons {uuid.uuid4()}"
    session, child = await with_subagent(dsh, workspace, words)
    [message] = await session.message_ids()
    assert (await session.checkpoint(message))["state"] == "ready"
    await until_quiet(session, message)
    neighbour = await talk(dsh, workspace)
    await delete_when_quiet(dsh, session)
    assert (await trashed(dsh))[session.id]["members"] == 2
    assert child not in await dsh.sessions()
    assert traces(dsh.home, words)
    assert await change(dsh, "trash/purge", session.id) == {}
    await neighbour.send("Still here?", "Yes.")
    assert traces(dsh.home, session.id, child, message, words) == []
    assert (await change(dsh, "trash/purge", session.id))[session.id].startswith("not-found")


async def test_a_fork_outlives_its_purged_original_with_its_checkpoints(dsh, workspace):
    original = await dsh.new_session(workspace)
    first = await original.send("One", write("one.txt", "1"), "Done.")
    second = await original.send("Two", write("two.txt", "2"), "Done.")
    fork = dsh.session((await original.recall(second))["sessionId"])
    assert await change(dsh, "trash/delete", original.id) == {}
    assert (await trashed(dsh))[original.id]["members"] == 1
    assert await change(dsh, "trash/purge", original.id) == {}
    assert traces(dsh.state, original.id) == []
    assert fork.id not in await ghosts(dsh)
    await fork.send("Three", write("three.txt", "3"), "Done.")
    assert dsh.model.last_request(fork.id).mentions("One")
    await fork.recall(first)
    assert list(workspace.iterdir()) == []


async def test_ghosts_are_found_and_cleaned_while_the_hosts_list_is_broken(new_dsh, workspace):
    (workspace := workspace / "茶 ~: 😀").mkdir()
    dsh = await new_dsh()
    alive, stale, blank = (
        await talk(dsh, workspace),
        await talk(dsh, workspace),
        await dsh.new_session(workspace),
    )
    for operation in ("trash/delete", "trash/restore"):
        await change(dsh, operation, stale.id)
    name = next(folder_of(dsh, alive.id).glob("*.zstd")).name
    shutil.rmtree(folder_of(dsh, stale.id))
    lost = {"parentSession": "session-gone", "origin": "subagent"}
    orphan = store_session(dsh.home, workspace, turn("Lost task"), name=name, **lost).parent.name
    junk = store_session(dsh.home, workspace, name=name)
    junk.write_bytes(b"not a zstd frame")
    copy = shutil.copytree(folder_of(dsh, alive.id), junk.parents[1] / "copy.bak")
    with pytest.raises(CallFailed):
        await dsh.sessions()

    found = await ghosts(dsh)
    kinds = {
        stale.id: "stale-record",
        orphan: "orphan",
        junk.parent.name: "unreadable",
        "copy.bak": "unreadable",
    }
    assert found == kinds
    assert list(await change(dsh, "ghosts/clean", *found)) == ["copy.bak"]
    assert (await trashed(dsh)).keys() == {orphan, junk.parent.name}
    assert await change(dsh, "trash/purge", *await trashed(dsh)) == {}
    shutil.rmtree(copy)
    assert (await dsh.sessions()).keys() == {alive.id, blank.id}
    assert traces(dsh.home / "storages", stale.id) == traces(dsh.home, orphan) == []


@pytest.mark.hosts("0.2.1")
async def test_a_pin_and_a_task_come_back_and_a_purge_takes_the_task(dsh, workspace):
    session = await dsh.new_session(workspace)
    later = f"Water the plants {uuid.uuid4()}"
    await session.send(
        "Later", call("schedule_create", prompt=later, title="Later", after_seconds=9999), "Set."
    )
    await dsh.rpc("workspace/pinSession", sessionId=session.id)
    await session.send("Soon", call("schedule_create", prompt="Ring", title="Soon", after_seconds=3), "Set.")
    due = anyio.current_time() + 3.5
    await delete_when_quiet(dsh, session)
    await anyio.sleep_until(due)
    assert not await dsh.probe("loaded", sessionId=session.id)
    assert await change(dsh, "trash/restore", session.id) == {}

    async def rang():
        logged = [event["data"] for event in await session.log() if event["type"] == "user/message"]
        return any(message["source"]["kind"] == "schedule" for message in logged)

    await eventually(rang)
    assert session.id in read_records(dsh.home).pinned
    await delete_when_quiet(dsh, session)
    assert await change(dsh, "trash/purge", session.id) == {}
    assert traces(dsh.home, session.id, later) == []


@pytest.mark.hosts("0.1.2", "0.2.1")
async def test_a_recall_cannot_be_undone_into_the_trash_and_can_be_after_a_restore(dsh, workspace):
    original = await dsh.new_session(workspace)
    recalled = await original.recall(await original.send("One", write("one.txt", "1"), "Done."))
    assert await change(dsh, "trash/delete", original.id) == {}
    with pytest.raises(CallFailed):
        await dsh.api("recall/undo", operationId=recalled["operationId"])
    assert list(workspace.iterdir()) == []
    assert {original.id, recalled["sessionId"]} & await dsh.archived() == {original.id}
    assert await change(dsh, "trash/restore", original.id) == {}
    assert (await dsh.api("recall/undo", operationId=recalled["operationId"]))["sessionId"] == original.id
    assert (workspace / "one.txt").read_text() == "1"
