"""Upgrading DSH renumbers its logs. Checkpoints and the trash are keyed by what stays."""

import pytest

from tests.e2e.hosting import files_in
from tests.support.runtimes import runtime
from tests.support.steps import Pause, write


@pytest.mark.hosts("0.1.2")
async def test_checkpoints_forks_notes_and_the_trash_survive_an_upgrade_to_0_1_5(new_dsh, model, workspace):
    async def seq_of(message_id):
        return next(event["seq"] for event in await session.log() if event["data"].get("id") == message_id)

    dsh = await new_dsh()
    trashed = await dsh.new_session(workspace, title="In the trash")
    in_trash = await trashed.send("before all", write("t.txt", "T"))
    assert (await dsh.api("trash/delete", sessionIds=[trashed.id]))["done"] == [trashed.id]
    session = await dsh.new_session(workspace)
    first = await session.send("first turn", write("a.txt", "A"))
    await session.recall(await session.send("a slip", write("slip.txt", "S")), scope="files")
    second = await session.send("second turn", write("b.txt", "B"))
    recalled = await session.recall(await session.send("third turn", write("c.txt", "C")))
    old_seq = await seq_of(second)

    dsh.runtime = runtime("0.1.5")
    await dsh.restart()

    fork = dsh.session(recalled["sessionId"])
    await fork.send("in the old fork")
    assert not model.last_request(fork.id).mentions("third turn")
    await dsh.api("recall/undo", operationId=recalled["operationId"])
    assert sorted(files_in(workspace)) == ["a.txt", "b.txt", "c.txt", "t.txt"]
    assert await seq_of(second) != old_seq
    again = dsh.session((await session.recall(second))["sessionId"])
    assert sorted(files_in(workspace)) == ["a.txt", "t.txt"]
    assert list((await again.messages()).values()) == ["first turn", "a slip"]
    assert (await again.checkpoint(first))["state"] == "ready"

    assert trashed.id not in await dsh.sessions()
    assert [item["title"] for item in (await dsh.api("trash/list"))["items"]] == ["In the trash"]
    assert (await dsh.api("trash/restore", sessionIds=[trashed.id]))["done"] == [trashed.id]
    await trashed.recall(in_trash)
    assert files_in(workspace) == {}


@pytest.mark.hosts("0.1.2a3", "0.1.2", "0.1.5")
async def test_later_hosts_read_every_kind_of_fork_and_note_that_we_wrote(new_dsh, host_version, workspace):
    dsh = await new_dsh()
    session = await dsh.new_session(workspace)
    pause = Pause()
    await session.start("opening", pause, write("a.txt", "A"))
    await pause.reached()
    await session.steer("steer one")
    await session.steer("steer two")
    pause.release()
    await session.idle()
    await session.send("next turn")
    written = {}
    for message in await session.message_ids():
        fork = dsh.session((await session.recall(message, scope="conversation"))["sessionId"])
        await fork.recall(await fork.send("a slip", write("slip.txt", "S")), scope="files")
        await fork.send("with a note")
        written[fork] = await fork.messages()

    for version in sorted({"0.1.5", "0.2.1"} - {host_version}):
        dsh.runtime = runtime(version)
        await dsh.restart()
        for fork, messages in written.items():
            assert await fork.messages() == messages
            items = (await dsh.api("checkpoints/list", sessionId=fork.id))["items"]
            assert [item["messageId"] for item in items] == list(messages)
