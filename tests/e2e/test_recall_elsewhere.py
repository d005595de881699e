"""Recall and undo when the other conversation is out of reach: held, too old, trashed or purged."""

import pytest

from dsh_takeback.plugin.demo.client import CallFailed
from tests.e2e.hosting import codes_of, files_in, plugin_row, until_quiet
from tests.support.runtimes import runtime
from tests.support.steps import write


async def made_read_only_after_two_turns(dsh, workspace):
    session = await dsh.new_session(workspace, title="Kept title")
    await session.send("first turn")
    message = await session.send("second turn", write("a.txt", "A"))
    assert (await session.command("/permission read-only"))["kind"] == "success"
    await until_quiet(session, message)
    return session, message


async def assert_recalled_with_present_permissions(session, message, workspace):
    recalled = await session.recall(message)
    assert codes_of(recalled["warnings"]) == ["settings"]
    fork = session.client.session(recalled["sessionId"])
    await fork.send("try to write", write("forbidden.txt", "no"))
    assert list((await fork.messages()).values()) == ["first turn", "try to write"]
    assert files_in(workspace) == {}
    assert (await session.client.sessions())[fork.id]["projections"]["values"]["title"] == "Kept title"


@pytest.mark.hosts("0.2.1")
async def test_a_source_that_cannot_be_loaded_still_gives_the_fork_its_permissions(new_dsh, workspace):
    older = await new_dsh(version="0.1.5")
    old, old_message = await made_read_only_after_two_turns(older, workspace)
    older.runtime = runtime("0.2.1")
    await older.restart()
    await assert_recalled_with_present_permissions(old, old_message, workspace)

    holder, other = older, await new_dsh(start=False)
    held, message = await made_read_only_after_two_turns(holder, workspace)
    other.home, other.state = holder.home, holder.state
    await other.start()
    await assert_recalled_with_present_permissions(other.session(held.id), message, workspace)


@pytest.mark.hosts("0.1.5")
async def test_a_host_that_must_load_the_source_says_who_holds_it_and_keeps_the_files(new_dsh, workspace):
    holder, other = await new_dsh(), await new_dsh(start=False)
    held, message = await made_read_only_after_two_turns(holder, workspace)
    other.home, other.state = holder.home, holder.state
    await other.start()
    with pytest.raises(CallFailed, match="409 refused: Another DSH process"):
        await other.session(held.id).recall(message)
    assert (sorted(files_in(workspace)), list(await other.sessions())) == (["a.txt"], [held.id])


@pytest.mark.hosts("0.2.1")
async def test_a_trashed_original_is_no_version_and_is_named_as_the_reason_until_restored(dsh, workspace):
    async def versions():
        return [each["sessionIds"] for each in (await dsh.api("versions/list", sessionId=fork_id))["items"]]

    async def quoted():
        return [each["text"] for each in (await dsh.api("history/list", sessionId=fork_id))["items"]]

    session = await dsh.new_session(workspace)
    recalled = await session.recall(await session.send("write", write("a.txt", "A")))
    fork_id, undo = recalled["sessionId"], {"operationId": recalled["operationId"]}
    await dsh.api("trash/delete", sessionIds=[session.id])
    assert (await versions(), await quoted()) == ([], [""])
    for operation, request in {
        "recall/undo": undo,
        "recall/preview": {"sessionId": fork_id, **undo},
        "versions/switch": {"sessionId": fork_id, "toSessionId": session.id},
        "versions/show": {"sessionId": session.id},
    }.items():
        with pytest.raises(CallFailed, match=r"409 refused: .* in the trash"):
            await dsh.api(operation, **request)

    await dsh.api("trash/restore", sessionIds=[session.id])
    assert (await versions(), await quoted()) == ([[session.id, fork_id]], ["write"])

    await dsh.api("trash/delete", sessionIds=[session.id])
    await dsh.api("trash/purge", sessionIds=[session.id])
    assert await versions() == []
    assert (await dsh.api("recall/undo", **undo))["sessionId"] == fork_id
    assert (sorted(files_in(workspace)), await quoted()) == (["a.txt"], ["", ""])


@pytest.mark.hosts("0.1.5", "0.2.1")
async def test_an_undo_returns_to_the_original_while_the_fork_is_in_the_trash(dsh, workspace):
    session = await dsh.new_session(workspace)
    recalled = await session.recall(await session.send("write", write("a.txt", "A")))
    await dsh.api("trash/delete", sessionIds=[recalled["sessionId"]])
    undone = await dsh.api("recall/undo", operationId=recalled["operationId"])
    assert (undone["sessionId"], undone["warnings"]) == (session.id, [])
    assert sorted(files_in(workspace)) == ["a.txt"]
    assert session.id not in await dsh.archived()


REFUSING_PRESETS = """
export const inject = ['permissionPresets']
export function apply(ctx) {
  const presets = ctx.permissionPresets[Symbol.for('cordis.original')], set = presets.set
  presets.set = function (session, name) {
    if (session.header.parentSession) throw new Error('no preset for a fork')
    return set.call(this, session, name)
  }
}
"""


@pytest.mark.hosts("0.2.1")
async def test_a_fork_that_would_have_wider_permissions_fails_the_recall(new_dsh, workspace, tmp_path):
    dsh = await new_dsh(patches=[plugin_row(tmp_path, "refusing", REFUSING_PRESETS)])
    session, message = await made_read_only_after_two_turns(dsh, workspace)
    with pytest.raises(CallFailed, match="no preset for a fork"):
        await session.recall(message)
    assert sorted(files_in(workspace)) == ["a.txt"]
    assert set(await dsh.sessions()) - await dsh.archived() == {session.id}

    recalled = await session.recall(await session.send("sent while read-only"))
    assert recalled["warnings"] == []
