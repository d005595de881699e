"""The slash commands"""

from collections import defaultdict

from tests.benchmarks import trees
from tests.benchmarks.figures import Times
from tests.benchmarks.harness import files
from tests.benchmarks.processes import quiet, sidecar
from tests.support.steps import write


async def run(bench):
    async with bench.dsh().running() as dsh:
        for size in bench.sizes:
            await measure(bench, dsh, size)


async def measure(bench, dsh, size):
    folder, commands = bench.path(), defaultdict(Times)
    names = trees.generate(folder, size)
    session = await dsh.new_session(folder)

    async def timed(line):
        await quiet(sidecar(dsh))
        with commands[line.split()[0]]():
            result = await session.command(line)
        assert result["kind"] == "success", result

    for turn in range(bench.rounds):
        message_id = await session.send(f"turn {turn}", write(f"note{turn}.txt", "new"))
        trees.edit(folder, names, 10, turn)
        await timed(f"/checkpoint number {turn}")
        items = (await dsh.api("checkpoints/list", sessionId=session.id))["items"]
        assert {item["label"]: item["state"] for item in items}[f"number {turn}"] == "ready"
        await timed("/recall")
        await session.recall(message_id, scope="files")
        await timed("/undo-recall")
    for name, times in commands.items():
        bench.record(name, files(size), times)
