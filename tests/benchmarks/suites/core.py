"""Checkpoint, preview and recall through the HTTP API, beside tuned git and OpenCode's way"""

import shutil

from tests.benchmarks import trees
from tests.benchmarks.engines import TunedGit
from tests.benchmarks.figures import faster
from tests.benchmarks.harness import files
from tests.benchmarks.race import Race, warm_up

TIMES_FASTER = {
    "first snapshot": {300: 1, 8_000: 2, 100_000: 2},
    "checkpoint, 10 changed": {300: 1, 8_000: 1.5, 100_000: 1.5},
    "checkpoint, 1,000 changed": {300: 1, 8_000: 2, 100_000: 2},
    "preview, 10 changed": {300: 1, 8_000: 2, 100_000: 20},
    "recall, 10 changed": {300: 1, 8_000: 3, 100_000: 20},
}


async def run(bench):
    for size in bench.sizes:
        async with bench.dsh().running() as dsh:
            await warm_up(bench, dsh)
            await measure(bench, dsh, size)


async def measure(bench, dsh, size):
    def record(name, times):
        goal = TIMES_FASTER.get(name, {}).get(size)
        bench.record(name, files(size), times, target=goal and faster(goal, than=TunedGit.name))

    source, few = bench.path(), min(bench.rounds, 3)
    trees.project(source, size)
    race = Race(bench, dsh, source)
    record("first snapshot", await race.first_snapshots(few if size <= 20_000 else 1))
    record("checkpoint, 10 changed", await race.checkpoints(10, bench.rounds))
    record("checkpoint, 1,000 changed", await race.checkpoints(1000, few))
    previews, recalls = await race.previews_and_recalls(10, bench.rounds)
    record("preview, 10 changed", previews)
    record("recall, 10 changed", recalls)
    record("preview and recall at once", await race.recalls_at_once(10, bench.rounds))
    await race.check_first_snapshots()
    race.discard()
    shutil.rmtree(source)
