"""The sidecar's memory, and its wake-ups when idle"""

import anyio

from tests.benchmarks import trees
from tests.benchmarks.engines import Takeback
from tests.benchmarks.figures import OURS, at_most
from tests.benchmarks.harness import files
from tests.benchmarks.processes import peak_memory, quiet, resident, sidecar, wake_ups

MEMORY_LIMITS = {8_000: at_most(60), 100_000: at_most(160)}
# A file that was hashed within a minute of its last change is hashed once more after that minute.
LAST_REHASH_SECONDS = 75


async def run(bench):
    for size in bench.sizes:
        async with bench.dsh().running() as dsh:
            await measure_workspace(bench, dsh, size)
            if size == bench.sizes[0]:
                await measure_idling(bench, sidecar(dsh), size)
    async with bench.dsh().running() as dsh:
        await measure_large_files(bench, dsh)


async def measure_workspace(bench, dsh, size):
    engine, process = Takeback(bench.path(), dsh), sidecar(dsh)
    names = trees.project(engine.folder, size)
    await engine.prepare()
    with peak_memory(process) as peak:
        first = await engine.first()
        edited = set()
        for seed in range(bench.rounds):
            edited.update(trees.edit(engine.folder, names, 10, seed))
            await engine.checkpoint()
        assert set(await engine.preview(first)) == edited
        await engine.recall(first)
        await quiet(process)
    assert trees.git(engine.folder, "status", "--porcelain") == b""
    held = resident(process)
    bench.record("memory held after work", files(size), held, unit="MB", target=MEMORY_LIMITS.get(size))
    bench.record("peak memory", files(size), {OURS: peak.own, "with git": peak.with_git}, unit="MB")


async def measure_idling(bench, process, size):
    seconds = bench.pick(30, quick=1)
    await anyio.sleep(bench.pick(LAST_REHASH_SECONDS, quick=0))
    before = wake_ups(process)
    await anyio.sleep(seconds)
    count = sum(total - before.get(thread, 0) for thread, total in wake_ups(process).items())
    bench.record(f"idle for {seconds} s", files(size), count, unit="wake-ups", target=at_most(0))


async def measure_large_files(bench, dsh):
    engine, process, megabytes = Takeback(bench.path(), dsh), sidecar(dsh), bench.pick(90, quick=2)
    for index in range(20):
        trees.write_random(engine.folder / f"large{index}.bin", megabytes)
    expected = trees.digests(engine.folder)
    await engine.prepare()
    before = resident(process)
    with peak_memory(process) as snapshot:
        first = await engine.first()
    trees.empty(engine.folder)
    with peak_memory(process) as recall:
        await engine.preview(first)
        await engine.recall(first)
    assert trees.digests(engine.folder) == expected
    for name, peak in {"snapshot": snapshot, "recall": recall}.items():
        added = {OURS: peak.own - before, "with git": peak.with_git - before}
        bench.record(
            f"memory added by a {name}", f"20 files of {megabytes} MiB", added, unit="MB", target=at_most(64)
        )
