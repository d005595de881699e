"""Each command of the command line, Python's start included"""

import json
import os
import shutil
import subprocess
import sysconfig
from collections import defaultdict
from pathlib import Path

import psutil

from tests.benchmarks import trees
from tests.benchmarks.engines import TunedGit
from tests.benchmarks.figures import OURS, Times, at_most_times
from tests.benchmarks.harness import files
from tests.benchmarks.processes import peak_memory

COMMAND = Path(sysconfig.get_path("scripts")) / "dsh-takeback"
UNCHANGED = "snapshot, unchanged"


class CommandLine:
    def __init__(self, bench, size, **options):
        self.folder, self.environment = bench.path(), os.environ | {"DSH_HOME": str(bench.path("home"))}
        self.names = trees.generate(self.folder, size, **options)
        self.times = defaultdict(Times)
        os.sync()

    def start(self, *arguments):
        return psutil.Popen(
            [COMMAND, *arguments], cwd=self.folder, env=self.environment, stdout=subprocess.PIPE
        )

    def run(self, *arguments, timed_as=None):
        with self.times[timed_as or arguments[0]]():
            process = self.start(*arguments)
            output = process.communicate()[0]
        assert process.returncode == 0, (arguments, output)
        return output.decode()

    def snapshot(self, timed_as):
        return json.loads(self.run("snapshot", "--json", timed_as=timed_as))["id"]


async def run(bench):
    for size in bench.sizes:
        await measure_commands(bench, size)
    measure_growth(bench, *bench.pick((10_000, 100_000), quick=(20, 200)))


async def measure_commands(bench, size):
    cli = CommandLine(bench, size)
    rival = TunedGit(trees.copy(cli.folder, bench.path()))
    await rival.prepare()
    await rival.first()
    first, original = cli.snapshot("snapshot, first"), trees.digests(cli.folder)
    for seed in range(bench.rounds):
        with cli.times[UNCHANGED](rival.name):
            await rival.checkpoint()
        before = cli.snapshot(UNCHANGED)
        unedited = trees.digests(cli.folder, trees.choose(cli.names, 10, seed))
        edited = trees.digests(cli.folder, trees.edit(cli.folder, cli.names, 10, seed))
        after = cli.snapshot("snapshot, 10 changed")
        assert {before, after} <= {item["id"] for item in json.loads(cli.run("list", "--json"))["items"]}
        diff = cli.run("diff", before)
        assert all(name in diff for name in edited)
        cli.run("restore", before, "--yes")
        assert trees.digests(cli.folder, edited) == unedited
        cli.run("undo", "--yes")
        assert trees.digests(cli.folder, edited) == edited
    cli.run("gc")
    cli.run("install")
    assert "git" in cli.run("doctor")
    assert json.loads(cli.run("uninstall", "--json"))["removed"]
    trees.empty(cli.folder)
    cli.run("restore", first, "--yes", timed_as="restore, every file")
    assert trees.digests(cli.folder) == original
    for name, times in cli.times.items():
        target = at_most_times(8, rival.name) if (name, size) == (UNCHANGED, 8_000) else None
        bench.record(name, files(size), times, target=target)
    for folder in (cli.folder, rival.folder, rival.store):
        shutil.rmtree(folder)


def measure_growth(bench, small, large):
    """Files are equally long at both sizes. Memory is sampled in a run of its own, which is not timed."""
    measured = {}
    for size in (small, large):
        cli = CommandLine(bench, size, max_bytes=2048)
        first = cli.snapshot("snapshot, first")
        for seed in range(bench.rounds):
            trees.edit(cli.folder, cli.names, 10, seed)
            cli.snapshot("snapshot, 10 changed")
            cli.run("restore", first, "--yes")
            assert not any(
                b"# edit" in (cli.folder / n).read_bytes()[-20:] for n in trees.choose(cli.names, 10, seed)
            )
        cli.environment["DSH_HOME"] = str(bench.path("home"))
        process = cli.start("snapshot")
        with peak_memory(process) as peak:
            process.communicate()
        assert process.returncode == 0
        measured[size] = {(name, "ms"): times[OURS] for name, times in cli.times.items()}
        measured[size]["peak memory of a first snapshot", "MB"] = peak.own
    for (name, unit), value in measured[large].items():
        values = {OURS: value, files(small): measured[small][name, unit]}
        bench.record(
            f"growth: {name}", files(large), values, unit=unit, target=at_most_times(12, files(small))
        )
