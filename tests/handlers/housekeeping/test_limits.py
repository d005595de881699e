"""What the limits drop, and what they never do."""

import os
import shutil

import pytest

from dsh_takeback.handlers.core.errors import NoCheckpoint
from tests.folders import write_files
from tests.housekeeping import KB
from tests.stored_sessions import store_session, turn


async def test_the_count_limit_keeps_the_latest_and_a_dropped_message_says_why(keeper):
    messages = [await keeper.message(b"version %d" % number) for number in range(5)]
    await keeper.set(maxSnapshotsPerWorkspace=2)
    assert (await keeper.clean())["dropped"] == 3
    assert keeper.ready() == [each.id for each in messages[3:]]
    assert not keeper.holds(b"version 0")
    with pytest.raises(NoCheckpoint, match="maxSnapshotsPerWorkspace"):
        await keeper.preview(messages[0].id)
    assert await keeper.files_at(messages[3]) == {"data.bin": b"version 3"}


async def test_retention_drops_by_age_and_names_the_time_of_the_next(keeper):
    old, recent = await keeper.message(), await keeper.message()
    keeper.age(old, 8)
    keeper.age(recent, 6)
    await keeper.set(retentionDays=7, gcHours=0)
    assert await keeper.app.housekeeping.routine() == [keeper.row(recent).time + 7 * 86_400_000]
    assert keeper.ready() == [recent.id]
    assert keeper.row(old).reason.code == "dropped"


@pytest.mark.parametrize(
    "limit", [{"retentionDays": 1}, {"maxSnapshotsPerWorkspace": 1}, {"maxStoreBytes": 1}]
)
async def test_no_limit_drops_a_label_a_safety_snapshot_or_what_a_plan_or_a_turn_uses(keeper, limit):
    plain = await keeper.message(b"plain")
    write_files(keeper.folder, {"data.bin": "labelled"})
    labelled = await keeper.snapshot("Keep me")
    write_files(keeper.folder, {"data.bin": "before the restore"})
    applied = await keeper.restore(labelled)
    planned = await keeper.message(b"planned")
    write_files(keeper.folder, {"data.bin": "labelled"})
    plan = await keeper.preview(planned.id)
    async with keeper.turn() as running:
        await keeper.snapshot()
        for each in keeper.ready():
            keeper.age(each, 2)
        await keeper.set(**limit)
        await keeper.clean()
    assert keeper.row(plain).state == "failed"
    assert {labelled, planned.id, running.id} <= set(keeper.ready())
    await keeper.undo(await keeper.apply(plan))
    await keeper.undo(applied)
    assert (keeper.folder / "data.bin").read_text() == "before the restore"


async def test_the_size_limit_drops_the_oldest_of_the_workspace_that_fills_the_store(keeper):
    other = keeper.beside("other")
    dormant = [await other.message(session="two") for _ in range(2)]
    messages = [await keeper.message() for _ in range(8)]
    await keeper.set(maxStoreBytes=620 * KB)
    await keeper.clean()
    assert other.ready() == [each.id for each in dormant]
    # The end of a turn that is kept holds no other content than the checkpoints do here.
    assert keeper.ready() == [each.id for each in messages[5:]]
    assert (await keeper.call("storage/list"))["bytes"] <= 620 * KB
    assert "store-limit" in [problem.code for problem in keeper.context.problems.current()]


async def test_the_newest_of_a_workspace_goes_only_if_that_makes_the_stores_fit(keeper):
    other = keeper.beside("other")
    dormant, latest = await other.message(session="two"), await keeper.message()
    await keeper.set(maxStoreBytes=50 * KB)
    await keeper.clean()
    assert (other.ready(), keeper.ready()) == ([dormant.id], [latest.id])
    assert "no limit may drop" in keeper.context.problems.current()[0].message
    await keeper.set(maxStoreBytes=150 * KB)
    await keeper.clean()
    assert (other.ready(), keeper.ready()) == ([], [latest.id])
    assert (await keeper.call("storage/list"))["bytes"] <= 150 * KB


async def test_nothing_is_dropped_if_compression_is_enough(keeper):
    messages = [await keeper.message(bytes([number]) * 500 * KB) for number in range(1, 4)]
    await keeper.set(maxStoreBytes=100 * KB)
    await keeper.app.housekeeping.routine()
    assert len(keeper.ready()) == len(messages)
    assert (await keeper.call("storage/list"))["bytes"] <= 100 * KB


async def test_no_limit_applies_while_the_settings_are_broken(keeper):
    for _ in range(3):
        await keeper.message()
    await keeper.set(maxSnapshotsPerWorkspace=1, maxStoreBytes=1)
    keeper.context.state.settings.write_text('{"maxSnapshotsPerWorkspace": 100,,}')
    cleaned = await keeper.clean()
    assert len(keeper.ready()) == 3
    assert "settings.json, line 1" in cleaned["failed"][0]["message"]


async def test_a_workspace_whose_folder_is_gone_keeps_its_checkpoints(keeper):
    message = await keeper.message(b"on a stick")
    shutil.rmtree(keeper.folder)
    await keeper.clean()
    assert (await keeper.call("storage/list"))["items"][0]["folderMissing"]
    await keeper.apply(await keeper.preview(message.id), acknowledged=True)
    assert (keeper.folder / "data.bin").read_bytes() == b"on a stick"


@pytest.fixture
async def two_sessions(keeper, home):
    """The checkpoints and logs of `stays` and `goes`."""
    made = {}
    for name in ("stays", "goes"):
        checkpoint = await keeper.message(f"content that {name}".encode(), session=name)
        made[name] = (
            checkpoint,
            store_session(home, keeper.folder, turn("Hi", message_id=checkpoint.message_id), id=name),
        )
    write_files(keeper.folder, {"data.bin": "today"})
    await keeper.snapshot()
    return made


async def test_checkpoints_go_with_the_last_session_that_holds_their_message(keeper, home, two_sessions):
    checkpoint, log = two_sessions["goes"]
    fork = store_session(home, keeper.folder, turn("Hi", message_id=checkpoint.message_id), id="fork")
    shutil.rmtree(log.parent)
    assert (await keeper.clean())["dropped"] == 0
    shutil.rmtree(fork.parent)
    assert (await keeper.clean())["dropped"] == 1
    assert keeper.row(checkpoint) is None and len(keeper.ready()) == 2
    assert not keeper.holds(b"content that goes")


@pytest.mark.parametrize("doubt", ["unreadable log", "no sessions at all", "logs kept elsewhere"])
async def test_a_listing_that_may_be_partial_drops_nothing(keeper, home, two_sessions, doubt):
    shutil.rmtree(two_sessions["goes"][1].parent)
    if doubt == "unreadable log":
        two_sessions["stays"][1].write_bytes(os.urandom(100))
    elif doubt == "no sessions at all":
        shutil.rmtree(home / "sessions")
    else:
        keeper.context.catalog.set_fact("session-folders", [b"/elsewhere"])
    cleaned = await keeper.clean()
    assert len(keeper.ready()) == 3
    assert bool(cleaned["warnings"]) == (doubt == "unreadable log")
