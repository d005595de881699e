"""Who pays when the stores are full, and that nothing goes in vain."""

import os

import pytest

from dsh_takeback.handlers.core.errors import NoCheckpoint
from dsh_takeback.handlers.recall.history import history
from tests.folders import write_files
from tests.housekeeping import KB, bytes_in


@pytest.fixture
async def recalls(keeper):
    """Six safety snapshots of 100 KB each, after three small checkpoints, under a limit of 400 KB."""
    messages = [await keeper.message(b"small %d" % number) for number in range(3)]
    applied = [await keeper.recall_over(messages[-1], os.urandom(100 * KB)) for _ in range(6)]
    await keeper.set(maxStoreBytes=400 * KB)
    return applied


def age_all(keeper, days):
    for each in keeper.ready():
        keeper.age(each, days)


async def test_nothing_goes_for_young_safety_snapshots_that_alone_exceed_the_limit(keeper, recalls):
    other = keeper.beside("other")
    for _ in range(3):
        await other.message(os.urandom(20 * KB), session="two")
    age_all(keeper, 6)
    assert (await keeper.clean())["dropped"] == 0
    assert (len(keeper.ready()), len(other.ready())) == (9, 3)
    assert "no limit may drop" in keeper.context.problems.current()[0].message
    await keeper.undo(recalls[-1])


async def test_safety_snapshots_age_out_after_a_week_if_room_is_needed_and_say_so(keeper, recalls):
    age_all(keeper, 8)
    small = keeper.ready()[:3]
    assert (await keeper.clean())["dropped"] == 3
    assert bytes_in(keeper.store) <= 400 * KB and keeper.ready()[:3] == small

    operations = keeper.context.catalog.operations.all()
    items = history([], [], operations, {each.id: "" for each in operations}, [])
    assert [item.state for item in items] == ["failed"] * 3 + ["ready"] * 3
    listed = await keeper.recall.checkpoints.of_workspace(keeper.workspace)
    assert ["maxStoreBytes" in each.reason.message for each in listed if each.reason] == [True] * 3
    with pytest.raises(NoCheckpoint):
        await keeper.undo(recalls[0])
    await keeper.undo(recalls[-1])
    assert (keeper.folder / "data.bin").stat().st_size == 100 * KB


async def test_old_safety_snapshots_stay_while_there_is_room(keeper, recalls):
    age_all(keeper, 100)
    await keeper.set(maxStoreBytes=1000 * KB, retentionDays=1)
    await keeper.clean()
    assert [keeper.row(each).kind for each in keeper.ready()] == ["safety"] * 6


async def test_the_safety_snapshot_of_an_unfinished_recall_never_ages_out(keeper, recalls):
    age_all(keeper, 8)
    operations = keeper.context.catalog.operations
    safety_id = operations.get(recalls[0].operation_id).safety_id
    # Only a running host can finish this.
    operations.update({"id": recalls[0].operation_id}, state="switching")
    assert (await keeper.clean())["dropped"] == 3
    assert safety_id in keeper.ready()


async def test_old_checkpoints_that_would_free_next_to_nothing_stay(keeper):
    small = [(await keeper.message(b"small %d" % number)).id for number in range(4)]
    large = [(await keeper.message()).id for _ in range(6)]
    await keeper.set(maxStoreBytes=400 * KB)
    await keeper.clean()
    assert keeper.ready() == small + large[3:]


async def test_checkpoints_that_share_a_large_file_go_together(keeper):
    write_files(keeper.folder, {"video": os.urandom(500 * KB)})
    for number in range(4):
        await keeper.message(b"with the video %d" % number)
    (keeper.folder / "video").unlink()
    later = [(await keeper.message(b"without it %d" % number)).id for number in range(2)]
    await keeper.set(maxStoreBytes=400 * KB)
    await keeper.clean()
    assert keeper.ready() == later and bytes_in(keeper.store) < 50 * KB
