"""The stores stay within one and a half times their limit, also with no quiet moment for clean-up."""

import json
import os

import anyio
import pytest

from dsh_takeback.adapters.events import MessageSent, WorkEnded
from dsh_takeback.handlers.core.errors import Refused
from dsh_takeback.handlers.core.ids import new_id
from dsh_takeback.handlers.store.repository import Store
from tests.command import ForkedCommand
from tests.folders import git, write_files
from tests.forked import serving
from tests.housekeeping import KB, Keeper, bytes_in, open_keeper, sampling

LIMIT, FILE = 5243 * KB, 900 * KB


@pytest.fixture
def stores(home):
    return home / "dsh-takeback" / "stores"


@pytest.fixture
async def keeper(home, workspace):
    async with open_keeper(home, workspace, maxStoreBytes=LIMIT) as opened:
        yield opened


async def turn(keeper, content):
    async with keeper.turn():
        write_files(keeper.folder, {"data.bin": content})


async def steering(keeper, content):
    """Or a message beside a job that runs all day: the work never ends."""
    write_files(keeper.folder, {"data.bin": content})
    await keeper.recall.handle(MessageSent("one", str(keeper.folder), (new_id(),)))


@pytest.mark.parametrize("size", [FILE, 2000 * KB])
@pytest.mark.parametrize("work", [turn, steering])
async def test_a_large_file_that_keeps_changing_stays_within_the_ceiling(keeper, stores, work, size):
    small = keeper.beside("small")
    spared = [(await small.message(b"%d" % number, session="two")).id for number in range(3)]
    write_files(keeper.folder, {"source": b"never changes"})
    contents = [os.urandom(size) for _ in range(16)]
    with sampling(stores) as samples:
        for content in contents:
            await work(keeper, content)
        await keeper.recall.handle(WorkEnded("one", str(keeper.folder)))
        assert (await keeper.clean())["failed"] == []
    assert LIMIT < max(samples) <= 1.5 * LIMIT and bytes_in(stores) <= LIMIT
    assert any("reached maxStoreBytes" in each for each in keeper.told())
    assert small.ready() == spared
    failed = keeper.context.catalog.checkpoints.all(state=("pending", "failed"))
    assert {each.reason.code for each in failed} == {"dropped"}
    git(keeper.store, "fsck", "--strict")
    # The checkpoint before the first turn holds nothing large, and stays.
    kept = keeper.ready()[work is turn :]
    assert len(kept) >= LIMIT // size - 1
    for checkpoint, content in zip(kept[::-1], contents[::-1][work is turn :], strict=False):
        assert await keeper.files_at(checkpoint) == {"data.bin": content, "source": b"never changes"}


async def test_work_with_no_message_stays_within_the_ceiling(keeper, stores):
    """As a scheduled task does it, which leaves snapshots and no checkpoints."""
    first, checkpoints = await keeper.message(b"start the task"), keeper.recall.checkpoints
    with sampling(stores) as samples:
        for _ in range(12):
            write_files(keeper.folder, {"data.bin": os.urandom(FILE)})
            async with keeper.workspace.lock() as locked:
                snapshot = await checkpoints.automatic_snapshot(locked)
                checkpoints.record(locked, [], checkpoints.mark(locked, snapshot, [], []))
    assert max(samples) <= 1.5 * LIMIT
    assert await keeper.files_at(first) == {"data.bin": b"start the task"}


async def test_a_dormant_workspace_that_fills_the_store_makes_room_for_a_busy_one(keeper, stores):
    dormant = keeper.beside("dormant")
    for _ in range(5):
        await dormant.message(os.urandom(FILE), session="two")
    messages = [(await keeper.message(os.urandom(500 * KB))).id for _ in range(4)]
    assert keeper.ready() == messages and len(dormant.ready()) < 5
    assert bytes_in(stores) <= 1.1 * LIMIT


async def test_a_new_workspace_inside_one_that_fills_the_store_gets_its_checkpoints(keeper, stores):
    for _ in range(7):
        write_files(keeper.folder, {"data.bin": os.urandom(FILE)})
        await keeper.snapshot()
    (folder := keeper.folder / "inner").mkdir()
    inner = Keeper(keeper.app, folder, keeper.events)
    assert (await inner.message(b"inner", session="two")).state == "ready"
    assert bytes_in(stores) <= LIMIT


async def test_workspaces_that_make_room_at_once_do_not_wait_for_each_other(keeper, stores):
    async def work(each, session):
        for _ in range(10):
            assert (await each.message(os.urandom(500 * KB), session)).state == "ready"

    with sampling(stores) as samples:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(work, keeper, "one")
            tasks.start_soon(work, keeper.beside("other"), "two")
    assert max(samples) <= 1.5 * LIMIT


async def test_nothing_is_dropped_during_work_if_compression_is_enough(keeper, stores):
    with sampling(stores) as samples:
        messages = [(await keeper.message(bytes([number]) * FILE)).id for number in range(12)]
    assert keeper.ready() == messages and max(samples) <= 1.5 * LIMIT


@pytest.mark.parametrize("size", [FILE, 2000 * KB])
async def test_a_workspace_that_fills_the_store_with_labels_is_refused_and_can_still_recall(
    keeper, stores, size
):
    labelled = []
    with sampling(stores) as samples, pytest.raises(Refused, match="gets no checkpoints"):
        for _ in range(12):
            write_files(keeper.folder, {"data.bin": os.urandom(size)})
            labelled.append(await keeper.snapshot("Keep me"))
    assert max(samples) <= 1.5 * LIMIT and keeper.ready() == labelled
    assert "maxStoreBytes" in (await keeper.message(b"by hand")).reason.message
    assert (await keeper.beside("small").message(b"small", session="two")).state == "ready"
    await keeper.undo(await keeper.restore(labelled[0]))
    assert (keeper.folder / "data.bin").read_bytes() == b"by hand"

    await keeper.call("storage/delete", workspaceId=keeper.workspace.id, checkpointIds=labelled[1:])
    assert (await keeper.message()).state == "ready"


async def test_a_workspace_that_is_larger_than_the_limit_goes_on_getting_checkpoints(keeper):
    write_files(keeper.folder, {"large": os.urandom(2 * LIMIT)})
    messages = [(await keeper.message(b"%d" % number)).id for number in range(4)]
    assert keeper.ready() == messages
    assert any("no limit may drop" in each for each in keeper.told())


async def test_a_clean_up_that_failed_once_does_not_lift_the_limit(keeper, stores):
    await keeper.message()
    (ref,) = (keeper.store / "refs/snapshots").iterdir()
    hidden = ref.rename(keeper.store / "hidden")
    assert (await keeper.clean())["failed"]
    hidden.rename(ref)
    for _ in range(10):
        await keeper.message(os.urandom(FILE))
    assert bytes_in(stores) <= 1.5 * LIMIT


async def test_a_pack_from_before_the_limit_was_lowered_is_cut_into_pieces(home, workspace):
    contents = [os.urandom(400 * KB) for _ in range(20)]
    async with open_keeper(home, workspace) as keeper:
        for content in contents:
            await keeper.message(content)
        await keeper.clean()
        assert len(keeper.packs()) == 1
        await keeper.set(maxStoreBytes=LIMIT)
        await keeper.clean()
        assert max(pack.stat().st_size for pack in keeper.packs()) < LIMIT / 4
        for checkpoint, content in zip(keeper.ready(), contents[-11:], strict=True):
            assert await keeper.files_at(checkpoint) == {"data.bin": content}


async def test_a_clean_up_that_a_checkpoint_overtakes_loses_nothing(keeper, monkeypatch):
    contents = [os.urandom(FILE) for _ in range(8)]
    for content in contents[:6]:
        await keeper.message(content)
    packed, resumed, run = anyio.Event(), anyio.Event(), Store.run

    async def run_and_pause(store, *arguments, **options):
        output = await run(store, *arguments, **options)
        if "pack-objects" in arguments and not packed.is_set():
            packed.set()
            await resumed.wait()
        return output

    monkeypatch.setattr(Store, "run", run_and_pause)
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(keeper.compact)
        await packed.wait()
        for content in contents[6:]:
            assert (await keeper.message(content)).state == "ready"
        resumed.set()
    kept = keeper.ready()
    assert len(kept) < 8 and not list(keeper.store.glob("staging*"))
    assert not keeper.holds(contents[0])
    for checkpoint, content in zip(kept[::-1], contents[::-1], strict=False):
        assert await keeper.files_at(checkpoint) == {"data.bin": content}


async def test_a_large_store_loses_deleted_content_without_being_rewritten_whole(keeper, stores):
    contents = [os.urandom(100 * KB) for _ in range(45)]
    messages = [await keeper.message(content) for content in contents]
    with sampling(stores) as samples:
        await keeper.clean()
        before = set(keeper.packs())
        await keeper.call("storage/delete", workspaceId=keeper.workspace.id, checkpointIds=[messages[20].id])
    assert max(samples) <= 1.1 * LIMIT and not keeper.holds(contents[20])
    assert len(before & set(keeper.packs())) >= len(before) - 3 > 0


async def test_a_turn_far_below_the_limit_walks_no_store(keeper, monkeypatch):
    other = keeper.beside("other")
    await other.message(session="two")
    await keeper.message()
    walked, walk = [], os.walk
    monkeypatch.setattr(os, "walk", lambda folder: walked.append(folder) or walk(folder))
    await keeper.message()
    assert walked == []


def test_snapshots_in_a_loop_stay_within_the_ceiling_with_no_dsh(home, workspace, stores):
    write_files(home, {"dsh-takeback/settings.json": json.dumps({"maxStoreBytes": LIMIT})})
    with serving(prefix=[]) as server, sampling(stores) as samples:
        cli, said = ForkedCommand(server, home, workspace), ""
        for _ in range(12):
            write_files(workspace, {"data.bin": os.urandom(FILE)})
            done = cli.run("snapshot")
            assert done.returncode == 0, done.stderr
            said += done.stderr
    assert max(samples) <= 1.5 * LIMIT and "reached maxStoreBytes" in said
