"""Ignored data: a checkpoint beside 200 MB that is stored, and beside 5 GB that is not"""

import os
import shutil

from tests.benchmarks import trees
from tests.benchmarks.engines import Takeback
from tests.benchmarks.figures import OURS, Times, at_most, at_most_times
from tests.benchmarks.processes import peak_memory, quiet, resident, sidecar
from tests.folders import write_files

PLAIN = "a plain tree"
RULES = ".env\ninstance/\n.vscode/\ndata/\nnode_modules/\ndist/\n"


async def run(bench):
    for name, make in {"200 MB stored": stored_data, "5 GB in 200,000 files": data_over_budget}.items():
        async with bench.dsh().running() as dsh:
            await measure(bench, dsh, name, make)


def stored_data(bench, folder):
    """Gives how many of its files are stored."""
    names = [".env", "instance/app.cfg", ".vscode/settings.json"]
    write_files(folder, dict.fromkeys(names, "setting"))
    for part in (parts := range(bench.pick(200, quick=2))):
        trees.write_random(folder / f"data/{part // 20}/{part}.parquet", 1)
    return len(names) + len(parts)


def data_over_budget(bench, folder):
    """Sparse files, which to a scan are like any others."""
    for number in range(bench.pick(200_000, quick=20)):
        (file := folder / f"data/{number // 1000}/{number}.jpg").parent.mkdir(parents=True, exist_ok=True)
        file.touch()
        os.truncate(file, bench.pick(25_000, quick=50_000_000))
    return 0


async def measure(bench, dsh, case, make):
    folder, plain, process = bench.path(), bench.path(), sidecar(dsh)
    names = trees.generate(folder, bench.pick(8000, quick=50))
    write_files(folder, {".gitignore": RULES, "package.json": "{}", "package-lock.json": "{}"})
    trees.commit_all(folder)
    trees.copy(folder, plain)
    trees.generate(plain / "more", stored := make(bench, folder))
    expected = trees.digests(folder) if stored else None
    for name in ("node_modules", "dist"):
        trees.generate(folder / name, bench.pick(10_000, quick=5), max_bytes=100)
    engines = {OURS: Takeback(folder, dsh), PLAIN: Takeback(plain, dsh)}
    firsts, checkpoints, previews, first_ids, held = Times(), Times(), Times(), {}, []
    for name, engine in engines.items():
        await engine.prepare()
        os.sync()
        with peak_memory(process) as peak, firsts(name):
            first_ids[name] = await engine.first()
        held.append(peak.own)
    for seed in range(3 * bench.rounds):
        for name in bench.shuffled(engines):
            trees.edit(engines[name].folder, names, 10, seed)
            await quiet(process)
            with checkpoints(name):
                checkpoint = await engines[name].checkpoint()
            edited = trees.edit(engines[name].folder, names, 10, "later")
            await quiet(process)
            with previews(name):
                assert sorted(await engines[name].preview(checkpoint)) == sorted(edited)
    bench.record("first snapshot", case, firsts)
    bench.record("checkpoint, 10 changed", case, checkpoints, target=at_most_times(1.3, PLAIN))
    bench.record("preview, 10 changed", case, previews)
    bench.record(
        "most memory, with the plain tree open too",
        case,
        max(*held, resident(process)),
        unit="MB",
        target=at_most(160),
    )

    trees.git(folder, "clean", "-fdxq")
    with (recall := Times())():
        await engines[OURS].preview(first_ids[OURS])
        await engines[OURS].recall(first_ids[OURS])
    lost = [each["values"]["paths"] for each in engines[OURS].plan["warnings"] if each["code"] == "lost"]
    assert lost == ["data"] * (not stored) + ["dist, node_modules"]
    assert not expected or trees.digests(folder) == expected
    bench.record("preview and recall after git clean -fdx", case, recall)
    for each in (folder, plain):
        shutil.rmtree(each)
