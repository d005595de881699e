"""Two real hosts and the command line on one home, and recalls that get no further than the files."""

import sys

import psutil
import pytest

from dsh_takeback.plugin.demo.client import CallFailed, eventually
from tests.command import Command
from tests.e2e.hosting import codes_of, sidecars_of, until_quiet
from tests.folders import state_of, write_files
from tests.support.steps import Pause, bash, write

pytestmark = pytest.mark.hosts("0.2.1")

KILLING_AT_THE_FORK = """\
import pathlib, subprocess, sys
sidecar = subprocess.Popen([sys.executable, *sys.argv[1:]], stdout=subprocess.PIPE)
for line in sidecar.stdout:
    if b'"fork.at"' in line and (trigger := pathlib.Path(sys.argv[0] + ".armed")).exists():
        sidecar.kill()
        trigger.rename(trigger.with_suffix(".fired"))
        pathlib.Path(EDITED).write_text("by hand")
        break
    sys.stdout.buffer.write(line)
    sys.stdout.buffer.flush()
sidecar.wait()
"""


async def test_two_hosts_and_the_command_line_share_one_home(new_dsh, workspace):
    one, two = await new_dsh(), await new_dsh(start=False)
    two.home, two.state = one.home, one.state
    await two.start()
    cli = Command(one.home, workspace)
    first, second = await one.new_session(workspace), await two.new_session(workspace)
    message = await first.send("in the first", write("one.txt", "1"))
    await until_quiet(first, message)
    checkpoint = (await first.checkpoint(message))["id"]
    await second.start("in the second", write("two.txt", "2"), pause := Pause(), "Done.")
    await pause.reached()

    with pytest.raises(CallFailed, match="409 busy"):
        await first.recall(message)
    assert second.id in cli.fails("restore", checkpoint, "--yes", code=4)
    both = cli.snapshot()
    cli("gc")
    expected = state_of(workspace)

    pause.release()
    await second.idle()
    await until_quiet(first, message)
    plan = await first.preview(message)
    assert {each["path"]: each["by"] for each in plan["changes"]} == {
        "one.txt": "agent",
        "two.txt": "other-session",
    }

    await second.start("never finished", Pause())
    await two.kill()
    await until_quiet(first, message)
    await first.recall(message)
    assert state_of(workspace) == {}
    cli("undo", "--yes")
    assert state_of(workspace) == expected
    cli.fails("undo", "--yes", code=3)
    assert cli.json("diff", both)["changes"] == []


async def test_the_settings_in_the_plugins_row_hold_for_the_command_line(new_dsh, workspace, tmp_path):
    dsh = await new_dsh(config={"baseExcludes": ["private/"], "storeRoot": str(tmp_path / "disk")})
    await dsh.stop()
    cli = Command(dsh.home, workspace)
    checkpoint = cli.snapshot()
    write_files(workspace, {"private/key": "x"})
    assert cli.json("restore", checkpoint, "--yes")["uncovered"][0]["path"] == "private"
    assert len(list(tmp_path.glob("disk/stores/*.git"))) == 1


async def test_a_kill_between_the_files_and_the_fork_puts_the_files_back(new_dsh, workspace, tmp_path):
    python = tmp_path / "python"
    python.write_text(f"#!{sys.executable}\nEDITED = {str(workspace / 'b')!r}\n{KILLING_AT_THE_FORK}")
    python.chmod(0o755)
    dsh = await new_dsh(config={"python": str(python)})
    write_files(workspace, {"a": "earlier", "b": "earlier"})
    session = await dsh.new_session(workspace)
    await session.send("first turn")
    message = await session.send("second turn", bash("echo later | tee a b c"))
    await until_quiet(session, message)
    python.with_suffix(".armed").touch()

    with pytest.raises(CallFailed, match="503 unavailable"):
        await session.recall(message)

    async def recovered():
        return "recall-interrupted" in codes_of((await dsh.api("status"))["problems"])

    await eventually(recovered)
    assert python.with_suffix(".fired").exists()
    assert [(workspace / name).read_text() for name in "abc"] == ["later\n", "by hand", "later\n"]
    assert (list(await dsh.sessions()), await dsh.archived()) == ([session.id], set())
    await session.recall(message)
    assert [path.read_text() for path in workspace.iterdir()] == ["earlier", "earlier"]


async def test_a_path_that_cannot_be_written_leaves_the_other_files_and_makes_no_fork(new_dsh, workspace):
    dsh = await new_dsh()
    write_files(workspace, {"a": "earlier", "large": bytes(5_000_000), "z": "earlier"})
    session = await dsh.new_session(workspace)
    message = await session.send("a turn", bash("echo later | tee a added z; rm large"))
    await until_quiet(session, message)
    before = state_of(workspace)
    # Unlike permissions, this limit binds root too.
    psutil.Process(*sidecars_of(dsh)).rlimit(psutil.RLIMIT_FSIZE, (4_500_000, 4_500_000))

    with pytest.raises(CallFailed, match="large cannot be written"):
        await session.recall(message)

    assert state_of(workspace) == before
    assert (list(await dsh.sessions()), await dsh.archived()) == ([session.id], set())
