"""What the person did stays theirs, whatever the agent's tools did to it or waited for."""

import subprocess

import anyio
import pytest

from dsh_takeback.adapters.events import ToolEnded
from dsh_takeback.handlers.core.ids import now
from tests.cases import restore_and_undo
from tests.engine import actions
from tests.folders import state_of, write_files
from tests.systems import only_on_linux

LINES = "".join(f"line {number}\n" for number in range(30))


def change(workspace, number, text):
    (file := workspace / "code").write_text(file.read_text().replace(f"line {number}\n", f"{text}\n"))


def changed_lines(workspace):
    return [line for line in (workspace / "code").read_text().splitlines() if not line.startswith("line")]


@only_on_linux
@pytest.mark.parametrize(
    "script",
    [
        "mkdir docs; mv notes/mine docs",
        "rm -r notes",
        "sed -i 's/by hand/line 5/' code",
        "rm -r notes; sed -i 's/by hand/line 5/' code",
        "mv notes ../stash; mv ../stash notes; touch new",
    ],
)
async def test_the_persons_work_returns_if_the_agent_wiped_it_out(engine, workspace, script):
    write_files(workspace, {"code": LINES})
    at_first = state_of(workspace)
    async with engine.turn() as first:
        pass
    write_files(workspace, {"notes/mine": "only copy"})
    change(workspace, 5, "by hand")
    mine = state_of(workspace)
    async with engine.turn(shell=False):
        for command in script.split(";"):
            async with engine.step():
                subprocess.run(command, shell=True, cwd=workspace, check=True)
    await restore_and_undo(engine, first.id, mine, keep_others="auto")
    await engine.restore(first.id)
    assert state_of(workspace) == at_first
    assert actions(await engine.preview(first.id, keep_others="auto")) == {}


async def test_an_undo_keeps_what_the_agent_and_later_recalls_have_done_to_the_file(engine, workspace):
    write_files(workspace, {"code": LINES})
    steps = []
    async with engine.turn(shell=False):
        for number in (2, 12):
            async with engine.step() as step_id:
                steps.append(step_id)
                change(workspace, number, f"step {number}")
    recalls = [await engine.apply(await engine.preview_step(each, only=True)) for each in steps]
    async with engine.turn():
        change(workspace, 25, "later")
    await engine.restore(operation_id=recalls[0].operation_id, keep_others="auto")
    assert changed_lines(workspace) == ["step 2", "later"]


@only_on_linux
async def test_edits_while_a_question_follows_a_command_in_one_step_are_the_persons(engine, workspace):
    write_files(workspace, {"code": LINES, "gone": ""})
    async with engine.turn(shell=False) as checkpoint:
        call = await engine.tool(step_id="step")
        change(workspace, 2, "agent")
        await engine.tell(ToolEnded, time=now(), **call)
        await engine.tool(step_id="step", effect="reads")
        with anyio.fail_after(10):
            while engine.app.workspaces.leases.mine[0].tools:
                await anyio.sleep(0.02)
        change(workspace, 15, "mine")
        (workspace / "gone").unlink()
    await engine.restore(checkpoint.id, keep_others="auto")
    assert (changed_lines(workspace), (workspace / "gone").exists()) == (["mine"], False)
