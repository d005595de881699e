"""The core measures on real trees and odd shapes"""

import shutil
import sysconfig
from pathlib import Path

from tests.benchmarks import trees
from tests.benchmarks.race import Race, warm_up
from tests.support.runtimes import runtime

# Without these names every engine covers the same files.
NOT_COVERED_ALIKE = ("node_modules", "site-packages", "__pycache__", ".git*", "pyvenv.cfg", "CACHEDIR.TAG")


def copy_real(source, folder):
    shutil.copytree(source, folder, symlinks=True, ignore=shutil.ignore_patterns(*NOT_COVERED_ALIKE))


def unpacked_dsh(bench, folder):
    modules = Path(runtime("0.1.5").command[1]).parents[3]
    copy_real(bench.pick(modules, quick=modules / "@deepseek-ai/dsh"), folder)


def python_installation(bench, folder):
    library = Path(sysconfig.get_path("stdlib"))
    copy_real(bench.pick(library, quick=library / "email"), folder)


def deep_nesting(bench, folder):
    chains = range(bench.pick(40, quick=1))
    names = [f"{chain}/{'in/' * depth}file.py" for chain in chains for depth in range(200)]
    trees.write_files(folder, names, 2048)


def one_folder(bench, folder):
    trees.write_files(folder, [f"all/file{i}.py" for i in range(bench.pick(50_000, quick=200))], 2048)


def large_binaries(bench, folder):
    for index in range(20):
        trees.write_random(folder / f"video{index}.bin", bench.pick(20, quick=1))


SHAPES = {
    "an unpacked DSH": unpacked_dsh,
    "Python's library": python_installation,
    "200 levels deep": deep_nesting,
    "one folder": one_folder,
    "large binaries": large_binaries,
}


async def run(bench):
    rounds = min(bench.rounds, 3)
    async with bench.dsh().running() as dsh:
        await warm_up(bench, dsh)
        for name, make in SHAPES.items():
            source = bench.path()
            make(bench, source)
            trees.commit_all(source)
            race = Race(bench, dsh, source)
            case, changed = f"{name}, {len(race.names):,} files", 2 if make is large_binaries else 10
            bench.record("first snapshot", case, await race.first_snapshots(1))
            bench.record(f"checkpoint, {changed} changed", case, await race.checkpoints(changed, rounds))
            previews, recalls = await race.previews_and_recalls(changed, rounds)
            bench.record(f"preview, {changed} changed", case, previews)
            bench.record(f"recall, {changed} changed", case, recalls)
            await race.check_first_snapshots()
            race.discard()
            shutil.rmtree(source)
