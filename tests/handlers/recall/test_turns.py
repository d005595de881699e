"""Checkpoints of messages, and the gate before tools."""

import anyio
import pytest

from dsh_takeback.adapters.events import MessageSent, WorkEnded
from dsh_takeback.handlers.core.errors import NoCheckpoint
from dsh_takeback.handlers.recall.wire import CheckpointFailed, CheckpointReady
from dsh_takeback.handlers.store.repository import Store
from dsh_takeback.handlers.workspaces.forgetting import forget_sessions
from tests.engine import open_engine
from tests.folders import write_files


def checkpoint_of(engine, message_id):
    return engine.context.catalog.checkpoints.of_message(message_id)


def sent(engine, *message_ids, **fields):
    return MessageSent("one", str(engine.folder), message_ids, **fields)


async def test_a_tool_waits_for_the_checkpoint(engine):
    async with anyio.create_task_group() as tasks:
        async with engine.workspace.lock():
            tasks.start_soon(engine.recall.handle, sent(engine, "m"))
            await anyio.wait_all_tasks_blocked()
            assert checkpoint_of(engine, "m").state == "pending"
        await engine.tool()
        assert checkpoint_of(engine, "m").state == "ready"


async def test_a_checkpoint_that_a_tool_overtook_has_failed_for_good(tmp_path, workspace, monkeypatch):
    home, write = tmp_path / "home", Store.write

    async def overtaken(*arguments):
        await engine.tool()
        return await write(*arguments)

    monkeypatch.setattr(Store, "write", overtaken)
    async with open_engine(home, workspace, gateTimeoutMs=1) as engine:
        await engine.recall.handle(sent(engine, "m"))
        assert any((await (await engine.workspace.find_store()).descriptions()).values())
        assert checkpoint_of(engine, "m").reason.code == "timeout"
        assert [
            type(each) for each in engine.events if isinstance(each, CheckpointFailed | CheckpointReady)
        ] == [CheckpointFailed]
        with pytest.raises(NoCheckpoint):
            await engine.preview(checkpoint_of(engine, "m").id)
    (home / "dsh-takeback/catalog.sqlite").unlink()
    async with open_engine(home, workspace) as engine:
        assert await engine.recall.checkpoints.of_workspace(engine.workspace) == []


async def test_the_messages_of_one_step_share_a_snapshot(engine):
    await engine.recall.handle(sent(engine, "m", "n"))
    first, second = checkpoint_of(engine, "m"), checkpoint_of(engine, "n")
    assert (first.state, first.snapshot_id) == ("ready", second.snapshot_id)


async def test_a_message_told_late_fails_unless_its_checkpoint_was_complete(engine):
    await engine.recall.handle(sent(engine, "m"))
    await engine.recall.handle(sent(engine, "m", "n", late="stopped"))
    assert [checkpoint_of(engine, each).state for each in "mn"] == ["ready", "failed"]


async def test_with_snapshots_off_nothing_is_stored_and_the_message_says_why(tmp_path, workspace):
    async with open_engine(tmp_path / "home", workspace, snapshotEnabled=False) as engine:
        async with engine.turn() as checkpoint:
            await engine.tool()
        assert checkpoint.reason.code == "disabled"
        assert await engine.workspace.find_store() is None


async def test_a_checkpoint_taken_during_other_work_says_so(engine):
    async with engine.turn() as alone, engine.turn("two") as beside:
        pass
    assert (await engine.preview(alone.id)).warnings == []
    assert [each.code for each in (await engine.preview(beside.id)).warnings] == ["concurrent"]


async def test_work_ends_its_lease_even_if_its_folder_has_gone(engine, workspace):
    await engine.recall.handle(sent(engine, "m"))
    workspace.rmdir()
    await engine.recall.handle(WorkEnded("one", str(workspace)))
    assert engine.app.workspaces.leases.mine == []


async def test_a_tool_that_gets_through_fails_an_earlier_turns_unfinished_checkpoint_too(tmp_path, workspace):
    async with open_engine(tmp_path / "home", workspace, gateTimeoutMs=1) as engine:
        events = [sent(engine, "m"), WorkEnded("one", str(workspace)), sent(engine, "n")]
        async with anyio.create_task_group() as tasks, engine.workspace.lock():
            for event in events:
                tasks.start_soon(engine.recall.handle, event)
            await anyio.wait_all_tasks_blocked()
            await engine.tool()
        assert [checkpoint_of(engine, each).state for each in "mn"] == ["failed", "failed"]


async def test_what_a_command_overwrote_outlives_the_session_of_the_checkpoint(engine, workspace):
    async with engine.turn() as checkpoint:
        pass
    write_files(workspace, {"notes": "by hand"})
    applied = await engine.restore(checkpoint.id)
    safety_id = engine.context.catalog.operations.get(applied.operation_id).safety_id
    await forget_sessions(engine.context, engine.app.workspaces, ["one"], set())
    await engine.restore(safety_id)
    assert (workspace / "notes").read_text() == "by hand"
