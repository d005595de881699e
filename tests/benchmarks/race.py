"""Times the plugin and its rivals on copies of one project, with the same edits, in shuffled order."""

import os
import shutil

from tests.benchmarks import trees
from tests.benchmarks.engines import OpenCode, Takeback, TunedGit
from tests.benchmarks.figures import OURS, Times
from tests.benchmarks.processes import quiet, sidecar


class Race:
    def __init__(self, bench, dsh, source):
        self.bench, self.dsh, self.source = bench, dsh, source
        self.names = trees.names_in(source)
        self.sidecar = sidecar(dsh)
        self.engines, self.firsts = [], {}
        self.edits = 0

    async def turns(self):
        for engine in self.bench.shuffled(self.engines):
            await quiet(self.sidecar)
            yield engine

    async def first_snapshots(self, rounds):
        times = Times()
        for _ in range(rounds):
            self.discard()
            ours, plain, borrowing = (trees.copy(self.source, self.bench.path()) for _ in range(3))
            self.engines = [Takeback(ours, self.dsh), TunedGit(plain), OpenCode(borrowing)]
            async for engine in self.turns():
                await engine.prepare()
                os.sync()  # or the only engine that syncs would pay for the others' writes
                with times(engine.name):
                    self.firsts[engine.name] = await engine.first()
                assert await engine.preview(self.firsts[engine.name]) == [], engine.name
        os.sync()
        return times

    async def checkpoints(self, changed, rounds):
        """Each of ours, and each rival's last, is recalled afterwards to see that it holds the edits."""
        times, taken = Times(), []
        for remaining in reversed(range(rounds)):
            self.edits += 1
            async for engine in self.turns():
                edited = trees.edit(engine.folder, self.names, changed, self.edits)
                with times(engine.name):
                    checkpoint = await engine.checkpoint()
                if engine.name == OURS or not remaining:
                    taken.append((engine, checkpoint, trees.digests(engine.folder, edited)))
        for engine, checkpoint, expected in taken:
            trees.edit(engine.folder, list(expected), changed, "spoilt")
            await self.go_back(engine, checkpoint)
            assert trees.digests(engine.folder, expected) == expected, engine.name
        return times

    async def edits_to_take_back(self, changed, rounds):
        """Yields each engine after edits, with its checkpoint and their paths. Then checks they are gone."""
        before = {engine.name: await engine.checkpoint() for engine in self.engines}
        for _ in range(rounds):
            self.edits += 1
            async for engine in self.turns():
                expected = trees.digests(engine.folder, trees.choose(self.names, changed, self.edits))
                trees.edit(engine.folder, self.names, changed, self.edits)
                yield engine, before[engine.name], expected
                assert trees.digests(engine.folder, expected) == expected, engine.name

    async def previews_and_recalls(self, changed, rounds):
        previews, recalls = Times(), Times()
        async for engine, checkpoint, expected in self.edits_to_take_back(changed, rounds):
            with previews(engine.name):
                listed = await engine.preview(checkpoint)
            assert sorted(listed) == sorted(expected), engine.name
            await quiet(self.sidecar)  # the person reads the plan
            with recalls(engine.name):
                await engine.recall(checkpoint)
        return previews, recalls

    async def recalls_at_once(self, changed, rounds):
        """With no time to read the plan, so that the scan which confirms it is counted."""
        times = Times()
        async for engine, checkpoint, _ in self.edits_to_take_back(changed, rounds):
            with times(engine.name):
                await self.go_back(engine, checkpoint)
        return times

    async def check_first_snapshots(self):
        """Ours must bring an emptied folder back, and a rival's must be the project's own tree."""
        ours, *rivals = self.engines
        trees.empty(ours.folder)
        await self.go_back(ours, self.firsts[OURS])
        assert trees.digests(ours.folder) == trees.digests(self.source)
        tree = trees.git(self.source, "rev-parse", "HEAD^{tree}").decode().strip()
        for rival in rivals:
            assert rival.git("rev-parse", self.firsts[rival.name] + "^{tree}") == tree, rival.name

    async def go_back(self, engine, checkpoint):
        if await engine.preview(checkpoint):
            await engine.recall(checkpoint)

    def discard(self):
        for engine in self.engines:
            shutil.rmtree(engine.folder)
            if engine.name != OURS:
                shutil.rmtree(engine.store)


async def warm_up(bench, dsh):
    """DSH's first session loads much of DSH itself."""
    folder = bench.path()
    trees.project(folder, 20)
    race = Race(bench, dsh, folder)
    await race.first_snapshots(1)
    await race.previews_and_recalls(1, 1)
