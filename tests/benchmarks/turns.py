"""Times turns with and without the plugin, side by side."""

import psutil

from tests.benchmarks import trees
from tests.benchmarks.figures import OURS, Times
from tests.benchmarks.processes import quiet, sidecar
from tests.support.steps import Delay, write

WITHOUT = "without the plugin"
THINKING_SECONDS = 0.5


async def time_turns(bench, ours, plain, source, rounds):
    """The first message in a new copy of `source`, and `rounds` more, each after ten files were edited."""
    names, first, later = trees.names_in(source), Times(), Times()
    hosts, sessions = {OURS: ours, WITHOUT: plain}, {}
    folders = {name: trees.copy(source, bench.path()) for name in hosts}
    processes = [sidecar(ours), *(psutil.Process(host.process.pid) for host in hosts.values())]
    for turn in range(rounds + 1):
        for name in bench.shuffled(hosts):
            await quiet(*processes)
            trees.edit(folders[name], names, 10, turn)
            if name not in sessions:
                sessions[name] = await hosts[name].new_session(folders[name])
            note = f"note{turn}.txt"
            with (later if turn else first)(name):
                message_id = await sessions[name].send(
                    f"turn {turn}", Delay(THINKING_SECONDS), write(note, "new")
                )
            assert (folders[name] / note).read_text() == "new"
            if name == OURS:
                assert [
                    change["path"] for change in (await sessions[name].preview(message_id))["changes"]
                ] == [note]
    return first, later


async def warm_up(bench, ours, plain):
    source = bench.path()
    trees.project(source, 20)
    await time_turns(bench, ours, plain, source, 1)
