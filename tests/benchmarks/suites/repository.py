"""A repository of 1 GB and 10,000 refs: checkpoints beside the same files without it, and taking git back"""

import os
import shutil

from tests.benchmarks import trees
from tests.benchmarks.engines import Takeback
from tests.benchmarks.figures import OURS, Times, at_most_times
from tests.benchmarks.processes import quiet, sidecar
from tests.benchmarks.race import warm_up
from tests.folders import git

WITHOUT = "no repository"


async def run(bench):
    async with bench.dsh().running() as dsh:
        await warm_up(bench, dsh)
        await measure(bench, dsh)


def make(bench, folder):
    """The bulk lies in the history, in files that have since been removed."""
    for part in range(bench.pick(10, quick=1)):
        trees.write_random(folder / f"assets/{part}.bin", bench.pick(92, quick=1))
    git(folder, "init", "--quiet")
    git(folder, "-c", "core.bigFileThreshold=1", "-c", "core.compression=0", "add", "--all")
    git(folder, "commit", "--quiet", "--message", "Assets")
    shutil.rmtree(folder / "assets")
    names = trees.project(folder, bench.pick(8000, quick=50))
    refs = (
        f"refs/{'tags' if number % 2 else 'heads'}/r{number}"
        for number in range(bench.pick(10_000, quick=10))
    )
    git(
        folder,
        "-c",
        "core.logAllRefUpdates=false",
        "update-ref",
        "--stdin",
        input="".join(f"create {ref} HEAD\n" for ref in refs).encode(),
    )
    git(folder, "pack-refs", "--all")
    return names


async def measure(bench, dsh):
    folder, plain, process, case = bench.path(), bench.path(), sidecar(dsh), "1 GB, 10,000 refs, 8,000 files"
    names = make(bench, folder)
    trees.generate(plain, len(names))
    engines, firsts, checkpoints, commits = (
        {OURS: Takeback(folder, dsh), WITHOUT: Takeback(plain, dsh)},
        Times(),
        Times(),
        Times(),
    )
    for name, engine in engines.items():
        await engine.prepare()
        os.sync()
        with firsts(name):
            await engine.first()
    for seed in range(4 * bench.rounds):
        for name in bench.shuffled(engines):
            trees.edit(engines[name].folder, names, 10, seed)
            await quiet(process)
            with checkpoints(name):
                await engines[name].checkpoint()
    bench.record("first snapshot", case, firsts)
    bench.record("checkpoint, 10 changed", case, checkpoints, target=at_most_times(1.2, WITHOUT))

    ours, previews, recalls = engines[OURS], Times(), Times()
    expected, checkpoint = said_by_git(folder), await ours.checkpoint()
    for seed in range(bench.rounds):
        for name in bench.shuffled(engines):
            trees.edit(engines[name].folder, names, 10, f"committed {seed}")
            if name == OURS:
                git(folder, "commit", "--quiet", "--all", "--message", "More")
            await quiet(process)
            with commits(name):
                await engines[name].checkpoint()
        await go_back(ours, checkpoint, process, previews, recalls)
        assert said_by_git(folder) == expected
    bench.record("checkpoint after a commit", case, commits)
    bench.record("preview of a commit", case, previews)
    bench.record("recall of a commit", case, recalls)

    shutil.rmtree(folder / ".git")
    await go_back(ours, checkpoint, process, Times(), recalls := Times())
    assert said_by_git(folder) == expected
    git(folder, "fsck", "--connectivity-only", "--no-dangling")
    bench.record("recall after rm -rf .git", case, recalls)


def said_by_git(folder):
    return git(folder, "status", "--porcelain=v2", "--branch"), git(folder, "for-each-ref")


async def go_back(engine, checkpoint, process, previews, recalls):
    request = {"sessionId": engine.session_id, "checkpointId": checkpoint, "repository": True}
    with previews():
        plan = await engine.dsh.api("recall/preview", **request)
    await quiet(process)
    with recalls():
        await engine.dsh.api("recall/apply", planId=plan["planId"])
