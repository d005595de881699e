"""Long turns: 40 steps with and without the plugin, and what 1,000 steps leave behind"""

import shutil

import psutil

from tests.benchmarks import trees
from tests.benchmarks.engines import TunedGit
from tests.benchmarks.figures import OURS, Times, at_most_times
from tests.benchmarks.harness import files
from tests.benchmarks.processes import MB, quiet, sidecar
from tests.benchmarks.suites.housekeeping import PLAIN_GIT, allocated
from tests.benchmarks.turns import THINKING_SECONDS, WITHOUT, warm_up
from tests.support.steps import Delay, bash, write

STEPS = 40


async def run(bench):
    async with bench.dsh().running() as ours, bench.dsh(plugin=None).running() as plain:
        await warm_up(bench, ours, plain)
        for size in [size for size in bench.sizes if size > 300 or bench.quick]:
            await measure_turn(bench, {OURS: ours, WITHOUT: plain}, size)
    async with bench.dsh().running() as dsh:
        await measure_many(bench, dsh)


def edits_of(names, turn, count):
    """For each step a file and a line. Every other step appends to a file, and the rest write a new one."""
    edited = trees.choose(names, count, seed=turn)
    return [
        (edited[step] if step % 2 else f"notes/{turn}/{step}.txt", f"step {turn}.{step}\n")
        for step in range(count)
    ]


def call_for(name, line):
    return write(name, line) if name.startswith("notes/") else bash(f"echo {line.strip()} >> {name}")


async def measure_turn(bench, hosts, size):
    source, count, times = bench.path(), bench.pick(STEPS, quick=2), Times()
    trees.project(source, size)
    names, sessions = trees.names_in(source), {}
    processes = [sidecar(hosts[OURS]), *(psutil.Process(host.process.pid) for host in hosts.values())]
    for name, folder in {OURS: source, WITHOUT: trees.copy(source, bench.path())}.items():
        sessions[name] = await hosts[name].new_session(folder)
        await sessions[name].send("hello", bash("true"))
    for turn in range(min(bench.rounds, 3)):
        script = [
            part
            for edit in edits_of(names, turn, count)
            for part in (Delay(THINKING_SECONDS), call_for(*edit))
        ]
        for name in bench.shuffled(hosts):
            await quiet(*processes)
            with times(name):
                message_id = await sessions[name].send(f"turn {turn}", *script)
            if name == OURS:
                await require_steps(sessions[name], message_id, count)
        bench.model.reset()
    bench.record(f"turn of {count} steps", files(size), times, target=at_most_times(1.03, WITHOUT))
    shutil.rmtree(source)


async def require_steps(session, message_id, count):
    steps = (await session.client.api("steps/list", sessionId=session.id, messageId=message_id))["items"]
    assert [(step["state"], step["changed"]) for step in steps] == [("ready", 1)] * count
    return steps


async def measure_many(bench, dsh):
    """With no pause, so that no clean-up runs before the end."""
    turns, count, size = bench.pick((25, STEPS, 8000), quick=(4, 2, 100))
    folder, process, held, listing, previews = bench.path(), sidecar(dsh), [], Times(), Times()
    names, plain = trees.generate(folder, size), TunedGit(trees.copy(folder, bench.path()))
    await plain.prepare()
    await plain.checkpoint()
    for turn in range(turns):
        session, edits = await dsh.new_session(folder), edits_of(names, turn, count)
        message_id = await session.send(f"turn {turn}", *(call_for(*edit) for edit in edits))
        bench.model.reset()
        with listing():
            steps = await require_steps(session, message_id, count)
        with previews():
            plan = await dsh.api(
                "recall/preview", sessionId=session.id, stepId=steps[-1]["id"], keepOthers="auto"
            )
        assert [change["path"] for change in plan["changes"]] == [edits[-1][0]]
        held.append(process.memory_info().rss / MB)
    for name, line in (edit for turn in range(turns) for edit in edits_of(names, turn, count)):
        (plain.folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (plain.folder / name).open("a") as file:
            file.write(line)
        await plain.checkpoint()
    assert trees.digests(plain.folder) == trees.digests(folder)
    plain.git("gc", "--quiet", "--prune=now")
    await dsh.api("storage/clean")

    case, early = f"{turns * count:,} steps, {files(size)}", f"after {turns // 4 * count} steps"
    memory = {OURS: held[-1], early: held[turns // 4 - 1]}
    bench.record("memory at the end", case, memory, unit="MB", target=at_most_times(1.1, early))
    sizes = {
        OURS: allocated(dsh.state / "stores"),
        PLAIN_GIT: allocated(plain.store) - allocated(plain.store / "hooks"),
    }
    bench.record("store", case, sizes, unit="MB", target=at_most_times(1.2, PLAIN_GIT))
    bench.record("list a message's steps", case, listing)
    bench.record("preview of a step", case, previews)
