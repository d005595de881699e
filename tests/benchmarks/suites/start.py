"""DSH's start, with and without the plugin"""

from tests.benchmarks.figures import OURS, Times, at_most_times
from tests.benchmarks.turns import WITHOUT


async def run(bench):
    hosts = {OURS: bench.dsh(), WITHOUT: bench.dsh(plugin=None)}
    for host in hosts.values():
        async with host.running():
            pass  # the first start on a home also sets that home up
    serving, ready = Times(), Times()
    for _ in range(bench.rounds):
        for name in bench.shuffled(hosts):
            try:
                with serving(name):
                    await hosts[name].start(ready=False)
                if name == OURS:
                    with ready():
                        await hosts[name].ready()
                assert await hosts[name].sessions() == {}
            finally:
                await hosts[name].stop()
    bench.record("until DSH answers", "web profile", serving, target=at_most_times(1.05, WITHOUT))
    bench.record("from then until the plugin is ready", "web profile", ready)
