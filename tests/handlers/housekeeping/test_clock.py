"""Order and limits, when the clock is set back or jumps forward."""

import time

import pytest

from dsh_takeback.adapters.messages import Message
from dsh_takeback.handlers.core.ids import now
from dsh_takeback.handlers.recall.history import history
from tests.housekeeping import KB, open_keeper

DAY_MS = 86_400_000


@pytest.fixture
def set_clock(monkeypatch):
    """To so many days from the true time, for this process alone."""
    true = time.time_ns
    return lambda days: monkeypatch.setattr(time, "time_ns", lambda: true() + days * DAY_MS * 1_000_000)


async def listed(keeper):
    return [each.id for each in await keeper.recall.checkpoints.of_workspace(keeper.workspace)]


@pytest.mark.parametrize("rebuilt", [False, True])
@pytest.mark.parametrize("limit", [{"maxSnapshotsPerWorkspace": 2}, {"maxStoreBytes": 270 * KB}])
async def test_the_oldest_go_first_after_the_clock_was_set_back(home, workspace, set_clock, limit, rebuilt):
    taken = []
    async with open_keeper(home, workspace) as keeper:
        for days in (0, 0, -30, -60):
            set_clock(days)
            taken.append((await keeper.message()).id)
    if rebuilt:
        for path in home.glob("dsh-takeback/catalog.sqlite*"):
            path.unlink()
    async with open_keeper(home, workspace, **limit) as keeper:
        assert await listed(keeper) == taken
        await keeper.clean()
        assert keeper.ready() == taken[2:]


async def test_history_keeps_its_order_after_the_clock_was_set_back(keeper, set_clock):
    first = await keeper.message()
    named = await keeper.snapshot("Named")
    set_clock(-30)
    recall = await keeper.recall_over(first, b"by hand")
    second = await keeper.message()
    ids = [first.message_id, second.message_id, "has no checkpoint"]
    messages = [Message(id=each, text="", time=now(), attachments=()) for each in ids]
    checkpoints = [keeper.row(each) for each in (first, named, second)]
    operations = keeper.context.catalog.operations.all()
    items = history(messages, checkpoints, operations, {recall.operation_id: ""}, [])
    assert [item.id for item in items] == [ids[0], named, recall.operation_id, *ids[1:]]


async def test_checkpoints_taken_while_the_clock_was_behind_are_not_old(home, workspace, set_clock):
    async with open_keeper(home, workspace) as keeper:
        taken = [(await keeper.message()).id]
        set_clock(-3000)
        taken += [(await keeper.message()).id for _ in range(2)]
    set_clock(0)
    async with open_keeper(home, workspace, retentionDays=30) as keeper:
        await keeper.clean()
        assert keeper.ready() == taken


async def test_a_jump_forward_makes_nothing_older_and_time_then_counts_again(home, workspace, set_clock):
    async with open_keeper(home, workspace) as keeper:
        old, recent = await keeper.message(), await keeper.message()
        keeper.age(old, 20)
        await keeper.set(retentionDays=30)
        set_clock(400)
        await keeper.app.housekeeping.routine()
        assert keeper.ready() == [old.id, recent.id]
    set_clock(411)
    async with open_keeper(home, workspace) as keeper:
        await keeper.clean()
        assert keeper.ready() == [recent.id]


async def test_a_checkpoint_from_the_future_keeps_no_other_from_the_limits(keeper, set_clock):
    set_clock(400)
    await keeper.message()
    set_clock(0)
    old, _, newest = [await keeper.message() for _ in range(3)]
    keeper.age(old, 40)
    await keeper.set(retentionDays=30, maxSnapshotsPerWorkspace=1)
    assert (await keeper.clean())["dropped"] == 3
    assert keeper.ready() == [newest.id]


async def test_packing_does_not_wait_for_a_clock_that_was_set_back(keeper, set_clock):
    for _ in range(2):
        await keeper.message()
    set_clock(-30)
    await keeper.app.housekeeping.routine()
    assert len(keeper.packs()) == 1


async def test_a_plan_holds_nothing_for_long_after_the_clock_was_set_back(keeper, set_clock):
    planned, newest = await keeper.message(), await keeper.message()
    await keeper.preview(planned.id)
    await keeper.set(maxSnapshotsPerWorkspace=1)
    set_clock(-30)
    await keeper.clean()
    assert keeper.ready() == [planned.id, newest.id]
    set_clock(-29)
    await keeper.clean()
    assert keeper.ready() == [newest.id]
