"""A turn in which the model thinks for half a second, with and without the plugin"""

from tests.benchmarks import trees
from tests.benchmarks.figures import at_most_times
from tests.benchmarks.harness import files
from tests.benchmarks.turns import WITHOUT, time_turns, warm_up


async def run(bench):
    async with bench.dsh().running() as ours, bench.dsh(plugin=None).running() as plain:
        await warm_up(bench, ours, plain)
        for size in bench.sizes:
            source = bench.path()
            trees.project(source, size)
            first, later = await time_turns(bench, ours, plain, source, bench.rounds)
            bench.record("first message in a new workspace", files(size), first)
            bench.record(
                "turn", files(size), later, target=at_most_times(1.03, WITHOUT) if size <= 8_000 else None
            )
