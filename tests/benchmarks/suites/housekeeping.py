"""A long life: a thousand turns, clean-up, the storage manager, and an import"""

import time
from contextlib import suppress
from functools import partial
from itertools import pairwise

import anyio
import psutil

from dsh_takeback.handlers.housekeeping.schedule import IDLE_SECONDS
from dsh_takeback.plugin.demo.client import eventually
from tests.benchmarks import trees
from tests.benchmarks.engines import TunedGit
from tests.benchmarks.figures import OURS, Times, at_most, at_most_times
from tests.benchmarks.harness import files
from tests.benchmarks.processes import MB, quiet, sidecar
from tests.other_plugins import RecallPlugin

PLAIN_GIT, USUAL = "plain git after gc", "the usual"
PATIENCE_SECONDS = 600


async def run(bench):
    for measure in (measure_long_use, measure_message_during_repack, measure_import):
        async with bench.dsh().running() as dsh:
            await measure(bench, dsh)


async def timed_message(dsh, session, times, name=OURS):
    """From when the sidecar has the message until its checkpoint is ready: what a tool would wait."""
    async with dsh.events() as events, anyio.create_task_group() as tasks:
        tasks.start_soon(session.send, f"turn {time.time_ns()}", "Done.")
        await events.next("checkpoint.pending")
        with times(name):
            ready = await events.next("checkpoint.ready")
    dsh.model.reset()
    return ready["checkpointId"]


def packs(dsh):
    return len(list(dsh.state.glob("stores/*/objects/pack/*.pack")))


def allocated(*folders):
    """MB of the disk's blocks, which is more than the files' sizes if there are many small ones."""
    return sum(path.lstat().st_blocks * 512 for folder in folders for path in folder.rglob("*")) / MB


async def measure_long_use(bench, dsh):
    turns, size, sitting = bench.pick((1000, 8000, 50), quick=(20, 100, 2))
    folder, process, times, held = bench.path(), sidecar(dsh), Times(), []
    names, plain, checkpoints = trees.generate(folder, size), TunedGit(folder), []
    await plain.prepare()
    await dsh.api("settings/update", changes={"gcSnaps": sitting})
    original = trees.digests(folder)
    for turn in range(turns):
        if turn % sitting == 0:
            # A new session each time, so that DSH's own log does not grow with the turns.
            session = await dsh.new_session(folder)
            await quiet(process)
        edited = trees.edit(folder, names, 10, turn)
        checkpoints.append((await timed_message(dsh, session, times), trees.digests(folder, edited)))
        await plain.checkpoint()
        if turn % sitting == sitting - 1:
            # The person pauses, and the plugin cleans up by itself.
            await eventually(lambda: packs(dsh) == 1, PATIENCE_SECONDS)
            await quiet(process)
            held.append((process.memory_info().rss / MB, process.num_threads(), process.num_fds()))

    case, tenth = f"{turns:,} turns, {files(size)}", turns // 10
    first = f"the first {tenth}"
    ends = {OURS: times[OURS][-tenth:], first: times[OURS][:tenth]}
    bench.record(f"the last {tenth} checkpoints", case, ends, target=at_most_times(1.2, first))
    early = f"after {2 * sitting} turns"
    for index, (measure, unit) in enumerate(
        [("memory", "MB"), ("threads", "threads"), ("open files", "files")]
    ):
        values = {OURS: held[-1][index], early: held[1][index]}
        bench.record(f"{measure} at the end", case, values, unit=unit, target=at_most_times(1.2, early))
    await anyio.to_thread.run_sync(plain.git, "gc", "--quiet", "--prune=now")
    sizes = {
        OURS: allocated(dsh.state / "stores"),
        PLAIN_GIT: allocated(plain.store) - allocated(plain.store / "hooks"),
    }
    bench.record("store", case, sizes, unit="MB", target=at_most_times(1.2, PLAIN_GIT))
    bench.record("catalog", case, (dsh.state / "catalog.sqlite").stat().st_size / MB, unit="MB")
    await measure_storage_manager(bench, dsh, case, turns)
    await restore_each(dsh, session, folder, original, checkpoints)
    [store] = (await dsh.api("storage/list"))["items"]
    with (deleting := Times())():
        deleted = await dsh.api("storage/delete", workspaceId=store["id"], checkpointIds=[checkpoints[0][0]])
    assert deleted["dropped"] == 1
    bench.record("delete a checkpoint from the disk", case, deleting)


async def measure_storage_manager(bench, dsh, case, turns):
    listing, opening, examining = Times(), Times(), Times()
    for _ in range(bench.rounds):
        with listing():
            [store] = (await dsh.api("storage/list"))["items"]
        with opening():
            contents = await dsh.api("storage/contents", workspaceId=store["id"])
        assert sum(len(session["checkpoints"]) for session in contents["sessions"]) == turns
    with examining():
        assert "Sound stores: 1" in (await dsh.api("doctor/run"))["text"]
    bench.record("storage manager", case, listing, target=at_most(100))
    bench.record("storage manager, one workspace", case, opening, target=at_most(500))
    bench.record("doctor", case, examining)


async def restore_each(dsh, session, folder, original, checkpoints):
    """Newest first. A step's own files are checked each time, and all files at every fiftieth."""
    expected, replaced = dict(original), []
    for _, edited in checkpoints:
        replaced.append({name: expected[name] for name in edited})
        expected |= edited
    changing = {}
    for turn, (checkpoint_id, _) in reversed(list(enumerate(checkpoints))):
        plan = await dsh.api(
            "recall/preview", sessionId=session.id, checkpointId=checkpoint_id, scope="files"
        )
        assert {change["path"] for change in plan["changes"]} == changing.keys()
        await dsh.api("recall/apply", planId=plan["planId"])
        assert trees.digests(folder, changing) == changing
        assert turn % 50 or trees.digests(folder) == expected
        changing = replaced[turn]
        expected |= changing


def is_packing(process):
    with suppress(psutil.NoSuchProcess):
        return any("pack-objects" in child.cmdline() for child in process.children())
    return False


async def measure_message_during_repack(bench, dsh):
    folder, process, times, size = bench.path(), sidecar(dsh), Times(), bench.pick(8000, quick=2000)
    names = trees.generate(folder, size)
    await dsh.api("settings/update", changes={"gcSnaps": 0})
    session = await dsh.new_session(folder)
    await timed_message(dsh, session, Times())
    for turn in range(bench.rounds):
        for name in bench.shuffled([OURS, USUAL]):
            # Each repack is stopped by the message, so the first snapshot is left for the next.
            await dsh.api("settings/update", changes={"gcSnaps": int(name == OURS)})
            trees.edit(folder, names, 10, f"{turn} {name}")
            await (eventually(partial(is_packing, process)) if name == OURS else anyio.sleep(IDLE_SECONDS))
            await timed_message(dsh, session, times, name)
    bench.record("checkpoint during a repack", files(size), times, target=at_most_times(1.5, USUAL))

    # One that the person asked for goes on beside the message.
    await dsh.api("settings/update", changes={"gcSnaps": 0})
    beside = Times()
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(dsh.api, "storage/clean")
        await eventually(partial(is_packing, process))
        while not beside or (is_packing(process) and len(beside[OURS]) < bench.rounds):
            trees.edit(folder, names, 10, len(beside[OURS]))
            await timed_message(dsh, session, beside)
    beside[USUAL] = times[USUAL]
    bench.record("checkpoint during “Clean up now”", files(size), beside, target=at_most_times(1.5, USUAL))


async def measure_import(bench, dsh):
    count, size = bench.pick((500, 8000), quick=(10, 100))
    folder, times, told = bench.path(), Times(), []
    names, source = trees.generate(folder, size), RecallPlugin(dsh.home, folder)
    original = trees.digests(folder)
    for number in range(count):
        await anyio.to_thread.run_sync(source.snapshot, f"message-{number}")
        trees.edit(folder, names, 10, number)

    async def follow(events):
        while not told or told[-1][1] < count:
            progress = await events.next("progress", task="import")
            told.append((time.perf_counter(), progress["done"]))

    async with dsh.events() as events, anyio.create_task_group() as tasks:
        tasks.start_soon(follow, events)
        with times():
            imported = await dsh.api("import/run")
    assert (imported["checkpoints"], imported["skipped"]) == (count, [])
    case = f"{count} snapshots, {files(size)}"
    bench.record("import", case, times)
    silence = max(later[0] - earlier[0] for earlier, later in pairwise(told))
    bench.record("longest pause in its progress", case, silence * 1000)
    with (again := Times())():
        assert (await dsh.api("import/run"))["known"] == count
    bench.record("import repeated", case, again)

    session = await dsh.new_session(folder)
    [store] = (await dsh.api("storage/list"))["items"]
    [group] = (await dsh.api("storage/contents", workspaceId=store["id"]))["sessions"]
    plan = await dsh.api("recall/preview", sessionId=session.id, checkpointId=group["checkpoints"][-1]["id"])
    await dsh.api("recall/apply", planId=plan["planId"])
    assert trees.digests(folder) == original
