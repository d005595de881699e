"""Turns and recalls on each version of DSH"""

import uuid
from collections import defaultdict
from contextlib import AsyncExitStack

from tests.benchmarks import trees
from tests.benchmarks.figures import OURS, Times, at_most_times
from tests.benchmarks.harness import files
from tests.benchmarks.processes import quiet, sidecar
from tests.benchmarks.turns import time_turns, warm_up
from tests.support.steps import write

FASTEST = "the fastest host"
WITH_FORK = "recall with the host's fork"


async def run(bench):
    size, source = bench.pick(8_000, quick=100), bench.path()
    trees.project(source, size)
    async with AsyncExitStack() as stack:
        sessions = {}
        for version in bench.hosts:
            dsh = await stack.enter_async_context(bench.dsh(version).running())
            async with bench.dsh(version, plugin=None).running() as plain:
                await warm_up(bench, dsh, plain)
                _, turns = await time_turns(bench, dsh, plain, source, bench.rounds)
            bench.record("turn", f"{version}, {files(size)}", turns)
            folder = trees.copy(source, bench.path())
            sessions[version] = (await dsh.new_session(folder), folder)

        steps = defaultdict(Times)
        for _ in range(bench.rounds):
            for version in bench.shuffled(sessions):
                await time_recalls(steps, version, *sessions[version])
    for step, times in steps.items():
        fastest = min(map(times.median, bench.hosts))
        for version in bench.hosts:
            target = None if step == WITH_FORK else at_most_times(1.5, FASTEST)
            bench.record(
                step, f"{version}, {files(size)}", {OURS: times[version], FASTEST: fastest}, target=target
            )


async def time_recalls(steps, version, session, folder):
    dsh, written, process = session.client, folder / f"{uuid.uuid4()}.txt", sidecar(session.client)
    message_id = await session.send("write it", write(written, "new"))
    for scope, step in {"files": "recall of files", "both": WITH_FORK}.items():
        await quiet(process)
        with steps[f"preview, scope {scope}"](version):
            plan = await session.preview(message_id, scope=scope)
        await quiet(process)
        with steps[step](version):
            applied = await dsh.api("recall/apply", planId=plan["planId"])
        assert not written.exists()
        assert (message_id in await dsh.session(applied["sessionId"]).message_ids()) == (scope == "files")
        await dsh.api("recall/undo", operationId=applied["operationId"])
        assert written.read_text() == "new"
