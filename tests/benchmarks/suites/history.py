"""Diffs, and attribution and history after many turns"""

from tests.benchmarks import trees
from tests.benchmarks.figures import OURS, Times, at_most_times
from tests.benchmarks.processes import quiet, sidecar
from tests.support.steps import bash

ONE_TURN = "the same changes in one turn"
PREVIEW, HISTORY = "preview with attribution", "history"


async def run(bench):
    async with bench.dsh().running() as dsh:
        await measure_diff(bench, dsh)
        few, many = bench.pick((50, 500), quick=(2, 4))
        size = bench.pick(8_000, quick=100)
        talks = {turns: await converse(bench, dsh, size, turns) for turns in (1, few, many)}
        previews, histories = Times(), Times()
        for _ in range(bench.rounds):
            for turns in bench.shuffled(talks):
                session, first_message, changed = talks[turns]
                await quiet(sidecar(dsh))
                with previews(turns):
                    plan = await session.preview(first_message, scope="files")
                assert {c["path"]: c["by"] for c in plan["changes"]} == dict.fromkeys(changed, "agent")
                await quiet(sidecar(dsh))
                with histories(turns):
                    history = await dsh.api("history/list", sessionId=session.id)
                assert [item["changed"] for item in history["items"]] == [len(changed)] * turns

    after_few, growth = f"{few} turns", at_most_times(many / few, f"{few} turns")
    beside_one = {OURS: previews[few], ONE_TURN: previews[1]}
    bench.record(PREVIEW, after_few, beside_one, target=at_most_times(2, ONE_TURN))
    bench.record(PREVIEW, f"{many} turns", {OURS: previews[many], after_few: previews[few]}, target=growth)
    bench.record(HISTORY, after_few, {OURS: histories[few]})
    bench.record(HISTORY, f"{many} turns", {OURS: histories[many], after_few: histories[few]}, target=growth)


async def converse(bench, dsh, size, turns):
    """Every turn changes the same ten files."""
    folder = bench.path()
    changed = trees.choose(trees.generate(folder, size), 10, seed=0)
    session, message_ids = await dsh.new_session(folder), []
    for turn in range(turns):
        message_ids.append(
            await session.send(f"turn {turn}", bash(f"echo {turn} | tee -a {' '.join(changed)}"))
        )
        await quiet(sidecar(dsh))
        bench.model.reset()
    return session, message_ids[0], changed


async def measure_diff(bench, dsh):
    folder, lines = bench.path(), [f"line {number}\n" for number in range(10_000)]
    folder.mkdir()
    (folder / "long.txt").write_text("".join(lines))
    session = await dsh.new_session(folder)
    checkpoint = (await dsh.api("checkpoints/create", sessionId=session.id, label="before"))["id"]
    for step in (100, 1):
        times, count = Times(), len(lines) // step
        (folder / "long.txt").write_text(
            "".join(line if i % step else line.upper() for i, line in enumerate(lines))
        )
        for _ in range(bench.rounds):
            plan = await dsh.api(
                "recall/preview", sessionId=session.id, checkpointId=checkpoint, scope="files"
            )
            await quiet(sidecar(dsh))
            with times():
                diff = await dsh.api("recall/diff", planId=plan["planId"], path="long.txt")
            assert (diff["added"], diff["removed"]) == (count, count)
        bench.record("diff of 10,000 lines", f"{count:,} changed", times)
