"""Purge and clean-up remove what is theirs to remove, all of it, and nothing else."""

import shutil

from dsh_takeback.adapters.events import WorkEnded
from tests.folders import write_files
from tests.housekeeping import open_keeper
from tests.stored_sessions import files_under, store_session, turn


async def purge(keeper, session_id):
    for operation in ("trash/delete", "trash/purge"):
        assert (await keeper.call(operation, sessionIds=[session_id]))["failed"] == []


def hold(home, keeper, checkpoint, session_id):
    return store_session(home, keeper.folder, turn("Hi", message_id=checkpoint.message_id), id=session_id)


async def test_an_inherited_checkpoint_goes_with_its_fork_and_with_no_other_session(keeper, home, tmp_path):
    checkpoint = await keeper.message(session="original")
    hold(home, keeper, checkpoint, "original")
    fork = hold(home, keeper, checkpoint, "fork").parent
    await purge(keeper, "original")
    # As to a profile that keeps its logs in another folder.
    fork.rename(tmp_path / "out of sight")
    store_session(home, keeper.folder, turn("Hello"), id="unrelated")
    await purge(keeper, "unrelated")
    assert keeper.ready() == [checkpoint.id]
    (tmp_path / "out of sight").rename(fork)
    await purge(keeper, "fork")
    assert keeper.ready() == []


async def test_a_purge_removes_checkpoints_that_were_rebuilt_after_the_catalog_was_lost(home, workspace):
    async with open_keeper(home, workspace) as keeper:
        for name in ("goes", "stays"):
            checkpoint = await keeper.message(f"content that {name}".encode(), session=name)
            hold(home, keeper, checkpoint, name)
    keeper.context.state.catalog.unlink()
    async with open_keeper(home, workspace) as keeper:
        await purge(keeper, "goes")
        assert keeper.ready() == [checkpoint.id]
        assert not keeper.holds(b"content that goes")


async def test_the_safety_snapshot_of_an_unfinished_recall_outlives_its_session(keeper, home):
    checkpoint = await keeper.message(b"before")
    hold(home, keeper, checkpoint, "one")
    write_files(keeper.folder, {"data.bin": "by hand"})
    operation_id = (await keeper.restore(checkpoint.id)).operation_id
    operations = keeper.context.catalog.operations
    safety_id = operations.get(operation_id).safety_id
    operations.update({"id": operation_id}, state="writing")
    keeper.folder.rename(keeper.folder.with_name("unplugged"))
    await purge(keeper, "one")
    assert keeper.ready() == [safety_id]


async def test_a_moved_home_keeps_its_checkpoints(home, workspace):
    async with open_keeper(home, workspace) as keeper:
        checkpoint = await keeper.message(b"before the move")
    async with open_keeper(home.rename(home.with_name("moved")), workspace) as keeper:
        await keeper.message(b"after the move")
        assert await keeper.files_at(checkpoint) == {"data.bin": b"before the move"}


async def test_a_copied_home_leaves_the_stores_of_its_original_alone(home, workspace):
    async with open_keeper(home, workspace) as keeper:
        shared = await keeper.message(b"in both")
    copy = shutil.copytree(home, home.with_name("copy"))
    async with open_keeper(home, workspace) as keeper:
        await keeper.message(b"only in the original")
    before = files_under(home)
    async with open_keeper(copy, workspace) as keeper:
        failed = (await keeper.clean())["failed"]
        assert files_under(home) == before and failed == []
        assert await keeper.files_at(shared) == {"data.bin": b"in both"}


async def test_clean_up_leaves_what_the_person_keeps_under_store_root(keeper, tmp_path):
    theirs = {"stores/cart.new/a": "a", "stores/old.moving/b": "b", "stores/user.js.new": "c"}
    write_files(tmp_path / "disk", theirs)
    await keeper.message()
    await keeper.set(storeRoot=str(tmp_path / "disk"))
    assert (await keeper.clean())["failed"] == []
    assert {name: (tmp_path / "disk" / name).read_text() for name in theirs} == theirs


async def test_sessions_that_are_gone_are_still_noticed_after_the_home_has_moved(home, workspace):
    async with open_keeper(home, workspace) as keeper:
        for name in ("goes", "stays"):
            hold(home, keeper, await keeper.message(session=name), name)
        await keeper.app.housekeeping.handle(WorkEnded("stays", str(workspace)))
    moved = home.rename(home.with_name("moved"))
    shutil.rmtree(next(moved.glob("sessions/*/goes")))
    async with open_keeper(moved, workspace) as keeper:
        assert (await keeper.clean())["dropped"] == 1


async def test_a_fork_whose_newest_log_is_empty_keeps_its_inherited_checkpoints(keeper, home):
    checkpoint = await keeper.message(session="original")
    hold(home, keeper, checkpoint, "original")
    hold(home, keeper, checkpoint, "fork").with_name("session.v5.jsonl.zstd").touch()
    await purge(keeper, "original")
    assert keeper.ready() == [checkpoint.id]
