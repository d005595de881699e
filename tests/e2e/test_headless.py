"""A headless run has no web service, and its messages get checkpoints all the same."""

import json

from tests.e2e.hosting import files_in, run_cli
from tests.support.steps import bash


async def test_the_command_line_takes_back_a_headless_run(new_dsh, model, workspace):
    async def cli(*arguments):
        run = await run_cli(dsh, workspace, *arguments)
        assert run.returncode == 0, run.stderr
        return run.stdout

    (workspace / "kept.txt").write_text("precious")
    before = files_in(workspace)
    dsh = await new_dsh(start=False)
    model.script("wreck it", bash("rm kept.txt; echo junk > junk.txt"), "Wrecked.")

    run = await dsh.headless("wreck it", workspace)

    assert (run.returncode, run.stdout.strip()) == (0, b"Wrecked."), run.stderr
    assert b"dsh-takeback" not in run.stderr
    assert sorted(files_in(workspace)) == ["junk.txt"]
    [checkpoint] = json.loads(await cli("list", "--json"))["items"]
    assert checkpoint["state"] == "ready"
    await cli("restore", checkpoint["id"], "--yes")
    assert files_in(workspace) == before

    await dsh.headless("only talk", workspace)
    *_, last = json.loads(await cli("list", "--json"))["items"]
    assert last["state"] == "ready" and last["messageId"] not in (None, checkpoint["messageId"])
