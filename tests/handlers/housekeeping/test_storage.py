"""The storage manager's operations."""

import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_takeback.handlers.core.errors import BadRequest, Busy, NotFound
from dsh_takeback.handlers.scan.ignore import Patterns, exact_pattern
from tests.folders import write_files
from tests.housekeeping import KB
from tests.stored_sessions import store_session, titled, turn
from tests.systems import only_on_linux
from tests.traces import files_holding


async def contents(keeper):
    return await keeper.call("storage/contents", workspaceId=keeper.workspace.id)


async def delete(keeper, **which):
    return await keeper.call("storage/delete", workspaceId=keeper.workspace.id, **which)


async def test_usage_lists_workspaces_largest_first(keeper):
    other = keeper.beside("other")
    await keeper.message()
    for _ in range(3):
        await other.message(session="two")
    usage = await keeper.call("storage/list")
    assert [(each["path"], each["checkpoints"]) for each in usage["items"]] == [
        (str(other.folder), 3),
        (str(keeper.folder), 1),
    ]
    assert 400 * KB < usage["bytes"] < 420 * KB


async def test_checkpoints_are_grouped_by_session_and_deleted_by_it(keeper, home):
    first, second = await keeper.message(b"first secret"), await keeper.message(b"second secret")
    events = [
        titled("Soup"),
        *turn("a", message_id=first.message_id),
        *turn("b", message_id=second.message_id),
    ]
    store_session(home, keeper.folder, events, id="one")
    write_files(keeper.folder, {"data.bin": "harmless"})
    named = await keeper.snapshot("By hand")
    loose, soup = (await contents(keeper))["sessions"]
    assert (loose["id"], [each["label"] for each in loose["checkpoints"]]) == (None, ["By hand"])
    assert (soup["title"], [each["position"] for each in soup["checkpoints"]]) == ("Soup", [2, 1])
    assert (await delete(keeper, sessionId="one"))["dropped"] == 2
    assert keeper.ready() == [named] and not keeper.holds(b"secret")
    assert keeper.row(first).reason.message == "It was deleted in the storage manager."


async def test_deleted_content_leaves_the_disk_though_the_turn_before_and_a_plan_held_it(keeper):
    async with keeper.turn() as before:
        write_files(keeper.folder, {"key": "a leaked key"})
    async with keeper.turn() as holding:
        await keeper.preview(before.id)
        (keeper.folder / "key").unlink()
    await keeper.clean()
    await delete(keeper, checkpointIds=[holding.id])
    assert keeper.ready() == [before.id] and not keeper.holds(b"a leaked key")


async def test_deleting_a_workspace_removes_its_store_and_new_checkpoints_work(keeper):
    await keeper.message()
    await keeper.snapshot("Even this")
    store = keeper.store
    assert (await delete(keeper, all=True))["freed"] > 100 * KB
    assert list(store.parent.iterdir()) == []
    message = await keeper.message(b"anew")
    (keeper.folder / "data.bin").unlink()
    assert await keeper.files_at(message) == {"data.bin": b"anew"}


async def test_deleting_all_checkpoints_leaves_no_file_name(keeper, home):
    async with keeper.turn() as first:
        write_files(keeper.folder, {"diagnosis/of-bob": "x"})
    await keeper.set(maxWorkspaceFiles=1)
    assert "diagnosis" in (await keeper.message()).reason.message
    await keeper.set(maxWorkspaceFiles=100)
    await keeper.restore(first.id)
    await keeper.workspace.close()
    assert files_holding(home, b"diagnosis")
    await delete(keeper, all=True)
    assert files_holding(home, b"diagnosis") == []


async def test_deleting_some_checkpoints_leaves_no_name_that_only_they_had(keeper, home):
    write_files(keeper.folder, {"diagnosis": "x"})
    first = await keeper.message()
    await keeper.workspace.close()
    (keeper.folder / "diagnosis").unlink()
    await keeper.message()
    await keeper.preview(first.id)
    await delete(keeper, checkpointIds=[first.id])
    assert files_holding(home, b"diagnosis") == [] and not keeper.holds(b"diagnosis")


async def test_a_request_that_is_unclear_unknown_or_about_running_work_deletes_nothing(keeper):
    message = await keeper.message()
    foreign = await keeper.beside("other").message(session="two")
    for which in ({}, {"all": True, "sessionId": "one"}):
        with pytest.raises(BadRequest):
            await delete(keeper, **which)
    for which in ({"checkpointIds": [message.id, foreign.id]}, {"sessionId": "nobody"}):
        with pytest.raises(NotFound):
            await delete(keeper, **which)
    async with keeper.turn():
        with pytest.raises(Busy):
            await delete(keeper, all=True)
    assert len(keeper.ready()) == 2


async def test_a_store_that_was_set_aside_is_listed_and_can_be_deleted(keeper):
    await keeper.message()
    for pack in keeper.packs():
        pack.chmod(0o600)
        pack.write_bytes(pack.read_bytes()[:-1000])
    await keeper.message()
    [damaged] = (await keeper.call("storage/list"))["damaged"]
    with pytest.raises(NotFound):
        await keeper.call("storage/delete-damaged", damagedId=f"../stores/{keeper.store.name}")
    assert (
        (await keeper.call("storage/delete-damaged", damagedId=damaged["id"]))["freed"]
        == damaged["bytes"]
        > 100 * KB
    )
    assert list(keeper.store.parent.iterdir()) == [keeper.store]
    assert keeper.context.problems.current() == []


@only_on_linux
@pytest.mark.parametrize(
    ("name", "lookalike"),
    [
        (b"big", b"sub/big"),
        (b"*.b[i]n?", b"a.binx"),
        (b"#!a\\b ", b"#!a\\b"),
        (b"a\nb", b"a b"),
        (b"\xff", b"\\xff"),
    ],
)
async def test_exclude_this_keeps_out_that_file_and_no_other(keeper, name, lookalike):
    write_files(keeper.folder, {name: os.urandom(2000), lookalike: "small"})
    keeper.context.state.excludes.write_text("# mine\r\n!*")
    await keeper.snapshot()
    await keeper.call("excludes/add", fileId=(await contents(keeper))["largest"][0]["id"])
    assert [each["excluded"] for each in (await contents(keeper))["largest"]] == [True, False]
    assert keeper.context.state.excludes.read_text().startswith("# mine\n!*\n")
    await keeper.snapshot()
    assert [each["id"] for each in (await contents(keeper))["largest"]] == [lookalike.hex()]


PIECES = [*(bytes([byte]) for byte in b'a *?[]\\!#"{},|()-~^$.0\n\r\t\xff'), "é".encode(), "\u3000".encode()]
PATHS = st.lists(
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map(b"".join), min_size=1, max_size=2
)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(PATHS.map(b"/".join), PATHS.map(b"/".join))
def test_an_exact_pattern_matches_its_path_alone(path, other):
    patterns = Patterns(exact_pattern(path).encode())
    for each in (path, other, path + b"a", path + b"\n", path[:-1], b"a/" + path):
        assert bool(patterns.verdict(each, each.rpartition(b"/")[2], False)) == (each == path)
