"""Packing a store: when it happens, and that it gives way and loses nothing."""

import itertools
import os
import shutil

import anyio
import pytest

from dsh_takeback.adapters.events import WorkEnded, WorkStarted
from dsh_takeback.handlers.core.events import Progress
from dsh_takeback.handlers.housekeeping import schedule
from dsh_takeback.handlers.store.repository import Store
from dsh_takeback.plugin.demo.client import eventually
from tests.engine import open_engine
from tests.folders import git, write_files
from tests.housekeeping import KB, open_keeper


async def test_clean_up_leaves_one_pack_and_no_loose_ref_and_everything_restores(keeper):
    contents = [b"line\n" * 5000 + b"%d" % number for number in range(6)]
    messages = [await keeper.message(content) for content in contents[:3]]
    await keeper.clean()
    messages += [await keeper.message(content) for content in contents[3:]]
    assert (await keeper.clean())["freed"] > 70 * KB
    assert len(keeper.packs()) == 1 and not list((keeper.store / "refs/snapshots").iterdir())
    git(keeper.store, "fsck", "--strict")
    for message, content in zip(messages, contents, strict=True):
        assert await keeper.files_at(message) == {"data.bin": content}


async def test_a_second_clean_up_writes_nothing(keeper):
    await keeper.message()
    await keeper.clean()
    generation = (keeper.store / "generation").read_bytes()
    assert await keeper.clean() == {"freed": 0, "dropped": 0, "failed": [], "warnings": []}
    assert (keeper.store / "generation").read_bytes() == generation


async def test_checkpoints_are_rebuilt_from_packed_refs_without_those_that_were_dropped(home, workspace):
    async with open_keeper(home, workspace, maxSnapshotsPerWorkspace=1) as keeper:
        _, kept = await keeper.message(b"dropped"), await keeper.message(b"kept")
        await keeper.clean()
    for path in (home / "dsh-takeback").glob("catalog.sqlite*"):
        path.unlink()
    async with open_keeper(home, workspace) as keeper:
        await keeper.clean()
        assert keeper.ready() == [kept.id]
        (workspace / "data.bin").unlink()
        assert await keeper.files_at(kept) == {"data.bin": b"kept"}


async def test_routine_packs_after_gc_snaps_or_gc_hours_and_not_before(keeper):
    await keeper.set(gcSnaps=4)
    for _ in range(3):
        await keeper.message()
    [due] = await keeper.app.housekeeping.routine()
    assert len(keeper.packs()) == 3
    assert due == pytest.approx(((keeper.store / "HEAD").stat().st_mtime + 24 * 3600) * 1000, abs=2)
    await keeper.message()
    assert await keeper.app.housekeeping.routine() == []
    assert len(keeper.packs()) == 1
    await keeper.message()
    os.utime(keeper.store / "compressed", (0, 0))
    await keeper.app.housekeeping.routine()
    assert len(keeper.packs()) == 1


async def test_clean_up_spares_the_snapshot_that_the_next_message_builds_on(keeper):
    write_files(keeper.folder, {"a": "opened, and no message yet"})
    async with keeper.workspace.lock() as locked:
        warm = await locked.snapshot()
    await keeper.clean()
    assert keeper.workspace.next_base == warm and keeper.holds(b"no message yet")


async def test_a_snapshot_during_clean_up_may_use_content_that_was_about_to_go(keeper):
    returning = os.urandom(100 * KB)
    await keeper.message(returning)
    await keeper.clean()
    await keeper.message(os.urandom(3000 * KB))
    await keeper.set(maxSnapshotsPerWorkspace=1)
    keeper.events.clear()
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(keeper.clean)
        while Progress not in map(type, keeper.events):
            await anyio.sleep(0)
        during = await keeper.message(returning)
    (keeper.folder / "data.bin").unlink()
    assert await keeper.files_at(during) == {"data.bin": returning}


async def test_clean_up_cancelled_at_any_moment_loses_nothing_and_the_next_one_finishes(keeper, monkeypatch):
    await keeper.set(maxSnapshotsPerWorkspace=2)
    run, cancelled = Store.run, 0

    async def run_and_count(*arguments, **options):
        """The rounds cancel it in turn as each git starts, and once that has ended."""
        for is_after in (False, True):
            output = is_after and await run(*arguments, **options)
            if next(moments) == number:
                scope.cancel()
        return output

    for number in range(12):
        message = await keeper.message(content := b"round %d " % number + os.urandom(50 * KB))
        moments = itertools.count()
        with monkeypatch.context() as patch, anyio.CancelScope() as scope:
            patch.setattr(Store, "run", run_and_count)
            await keeper.clean()
        cancelled += scope.cancelled_caught
        assert keeper.holds(content) and keeper.row(message).state == "ready"
        git(keeper.store, "fsck", "--connectivity-only")
    assert cancelled >= 6
    await keeper.clean()
    assert len(keeper.packs()) == 1 and not keeper.holds(b"round 9 ")


async def test_the_schedule_waits_for_idleness_and_gives_way_to_work(keeper, monkeypatch):
    monkeypatch.setattr(schedule, "IDLE_SECONDS", 0.01)
    housekeeping = keeper.app.housekeeping
    await keeper.set(gcSnaps=2)
    for _ in range(2):
        await keeper.message()
    run, packing, stopped = Store.run, anyio.Event(), anyio.Event()

    async def hang_at_the_first_packing(store, *arguments, **options):
        if "pack-objects" in arguments and not packing.is_set():
            packing.set()
            try:
                await anyio.sleep_forever()
            finally:
                stopped.set()
        return await run(store, *arguments, **options)

    monkeypatch.setattr(Store, "run", hang_at_the_first_packing)
    keeper.context.in_background(housekeeping.start)
    await packing.wait()
    await housekeeping.handle(WorkStarted("one", str(keeper.folder)))
    async with keeper.turn() as checkpoint:
        await stopped.wait()
        assert checkpoint.state == "ready" and len(keeper.packs()) > 1
    await housekeeping.handle(WorkEnded("one", str(keeper.folder)))
    await eventually(lambda: len(keeper.packs()) == 1)


async def test_a_damaged_store_is_reported_and_the_others_are_cleaned_up(keeper):
    other = keeper.beside("other")
    for each in (keeper, other, keeper, other):
        await each.message()
    for pack in keeper.packs():
        pack.chmod(0o600)
        pack.write_bytes(pack.read_bytes()[:50])
    cleaned = await keeper.clean()
    assert len(cleaned["failed"]) == 1 and len(keeper.packs()) == 2 and len(other.packs()) == 1


async def test_a_new_store_root_takes_the_history_along(keeper, tmp_path):
    message = await keeper.message(b"moves house")
    old = keeper.store
    await keeper.set(storeRoot=str(tmp_path / "big disk"))
    await keeper.app.housekeeping.routine()
    assert keeper.store.parent == tmp_path.resolve() / "big disk" / "stores"
    assert list(old.parent.iterdir()) == [] and not (keeper.store / "moving").exists()
    await keeper.message()
    await keeper.set(storeRoot="")
    await keeper.clean()
    assert keeper.store == old
    assert await keeper.files_at(message) == {"data.bin": b"moves house"}


async def test_a_store_with_an_open_plan_moves_later(keeper, tmp_path):
    message = await keeper.message(b"planned")
    await keeper.message()
    old, plan = keeper.store, await keeper.preview(message.id)
    await keeper.set(storeRoot=str(tmp_path / "disk"), gcHours=0)
    assert len(await keeper.app.housekeeping.routine()) == 1
    assert keeper.store == old
    await keeper.apply(plan)
    assert (keeper.folder / "data.bin").read_bytes() == b"planned"


@pytest.mark.parametrize("catalog_names", ["old", "new"])
async def test_of_two_copies_that_a_killed_move_left_the_catalogs_one_lives(keeper, tmp_path, catalog_names):
    await keeper.message()
    await keeper.set(storeRoot=str(tmp_path / "disk"))
    old, new = keeper.store, keeper.app.workspaces.roots.new_place(keeper.workspace.id)
    (old / "moving").touch()
    shutil.copytree(old, new)
    if catalog_names == "new":
        keeper.context.catalog.workspaces.update({}, store=bytes(new))
    later = await keeper.message(b"after the kill")
    assert (await keeper.clean())["failed"] == []
    assert keeper.store == new and not old.exists()
    (keeper.folder / "data.bin").unlink()
    assert await keeper.files_at(later) == {"data.bin": b"after the kill"}


async def test_an_unplugged_store_loses_nothing(keeper, tmp_path):
    await keeper.set(storeRoot=str(disk := tmp_path / "disk"))
    first, _ = await keeper.message(b"first"), await keeper.message()
    disk.rename(unplugged := tmp_path / "unplugged")
    await keeper.set(maxSnapshotsPerWorkspace=1)
    assert (await keeper.beside("other").message(session="two")).state == "failed"
    assert "Is its disk connected?" in (await keeper.clean())["failed"][0]["message"]
    await keeper.set(maxSnapshotsPerWorkspace=0)
    unplugged.rename(disk)
    assert await keeper.files_at(first) == {"data.bin": b"first"}


async def test_what_a_git_that_was_killed_while_packing_refs_left_stops_no_clean_up(keeper):
    await keeper.set(maxSnapshotsPerWorkspace=1)
    for _ in range(2):
        message = await keeper.message(b"latest")
        for name in ("packed-refs.lock", "packed-refs.new"):
            (keeper.store / name).touch()
        assert (await keeper.clean())["failed"] == []
    assert list((keeper.store / "refs/snapshots").iterdir()) == []
    assert await keeper.files_at(message) == {"data.bin": b"latest"}


async def test_a_junk_line_among_the_packed_refs_costs_no_checkpoint(keeper):
    first = await keeper.message(b"first")
    await keeper.clean()
    with open(keeper.store / "packed-refs", "ab") as refs:
        refs.write(b"junk\n")
    second = await keeper.message(b"second")
    assert (await keeper.clean())["failed"] == []
    assert [await keeper.files_at(each) for each in (first, second)] == [
        {"data.bin": b"first"},
        {"data.bin": b"second"},
    ]


@pytest.mark.parametrize("endpoint", ["storage/clean", "storage/delete"])
async def test_a_recall_that_was_killed_is_taken_back_before_any_clean_up(keeper, endpoint):
    applied = await keeper.recall_over(await keeper.message(b"earlier"), b"later")
    keeper.context.catalog.operations.update({"id": applied.operation_id}, state="writing")
    which = {"workspaceId": keeper.workspace.id, "all": True} if endpoint == "storage/delete" else {}
    await keeper.call(endpoint, **which)
    assert (keeper.folder / "data.bin").read_bytes() == b"later"


async def test_a_limit_that_is_edited_by_hand_applies_after_any_request(tmp_path, workspace, monkeypatch):
    monkeypatch.setattr(schedule, "IDLE_SECONDS", 0.01)
    async with open_engine(tmp_path / "home", workspace, resident=True) as engine:
        for _ in range(3):
            await engine.snapshot()
        ready = engine.context.catalog.checkpoints.ready_counts
        engine.context.in_background(engine.app.housekeeping.start)
        await engine.app.call("status", b"{}")
        await eventually(lambda: engine.context.catalog.fact("last-sweep"))
        await anyio.wait_all_tasks_blocked()
        engine.context.state.settings.write_text('{"maxSnapshotsPerWorkspace": 1}')
        await engine.app.call("status", b"{}")
        await eventually(lambda: ready() == {engine.workspace.id: 1})
