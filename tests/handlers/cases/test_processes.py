"""Several processes on one store."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import anyio.to_thread
import pytest

from tests.cases import EARLIER, LATER, lay_out, stores_in
from tests.command import PROGRAM, Command, ForkedCommand
from tests.engine import open_engine
from tests.folders import git, state_of, write_files
from tests.forked import SCALE, serving
from tests.systems import only_on_linux

pytestmark = only_on_linux

AT_WORK = """
import os, sys
from pathlib import Path
from dsh_takeback.handlers.core.processes import Lease, Leases
leases = Leases(Path(sys.argv[1]))
leases.add(Lease(os.fsencode(sys.argv[2]), "the-session"))
print(flush=True)
sys.stdin.read()
"""


@pytest.mark.timeout(300 * SCALE)
def test_eight_processes_snapshot_one_folder_while_one_cleans_up(cli, home, workspace, tmp_path):
    def snapshots(name):
        """Content that returns after its last snapshot has gone is what a clean-up could take away."""
        taken = {}
        with serving() as server:
            own = ForkedCommand(server, home, workspace)
            for round in range(2 * SCALE):
                (tmp_path / name).write_text(content := f"{name} {round % 3}")
                os.replace(tmp_path / name, workspace / name)
                taken[own.snapshot()] = name, content
        return taken

    def clean_up():
        while not ended.is_set():
            cli("gc")

    lay_out(workspace, EARLIER)
    ended = threading.Event()
    with ThreadPoolExecutor(9) as pool:
        cleaning = pool.submit(clean_up)
        try:
            results = list(pool.map(snapshots, [f"file{number}" for number in range(8)]))
        finally:
            ended.set()
        cleaning.result()

    git(*stores_in(home), "fsck", "--no-dangling")
    for checkpoint, (name, content) in (item for taken in results for item in taken.items()):
        lay_out(workspace, {})
        cli("restore", checkpoint, "--yes")
        assert EARLIER.items() <= state_of(workspace).items() and (workspace / name).read_text() == content


@pytest.mark.parametrize("round", [1, 2])
async def test_a_snapshot_during_a_clean_up_may_use_what_that_was_about_to_remove(cli, workspace, round):
    async with open_engine(cli.home, workspace) as engine:
        lay_out(workspace, EARLIER)
        dropped = await engine.snapshot()
        lay_out(workspace, LATER)
        await engine.snapshot()
        await engine.drop(dropped)
    lay_out(workspace, EARLIER)

    cli("gc", matching="pack-objects", at=round, action=f"{PROGRAM} snapshot")

    lay_out(workspace, {})
    cli("restore", cli.json("list")["items"][1]["id"], "--yes")
    assert state_of(workspace) == EARLIER


async def test_a_process_notices_that_another_has_removed_what_it_cached(engine, cli, workspace):
    await engine.snapshot()
    lay_out(workspace, EARLIER)
    await engine.drop(await engine.snapshot())
    await anyio.to_thread.run_sync(cli, "gc")
    checkpoint = await engine.snapshot()
    lay_out(workspace, {})
    cli("restore", checkpoint, "--yes")
    assert state_of(workspace) == EARLIER


@pytest.mark.parametrize("place", ["", "..", "inner"], ids=["same", "enclosing", "inner"])
def test_work_in_another_process_makes_a_folder_busy_until_that_process_dies(cli, workspace, place):
    checkpoint = cli.snapshot()
    write_files(workspace, {"inner/a": "added"})
    command = [sys.executable, "-c", AT_WORK, cli.home / "dsh-takeback/leases", (workspace / place).resolve()]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as worker:
        worker.stdout.readline()
        assert "the-session" in cli.fails("restore", checkpoint, "--yes", code=4)
        assert (workspace / "inner/a").exists()
        cli.snapshot()
        worker.kill()
    cli("restore", checkpoint, "--yes")
    assert state_of(workspace) == {}


async def test_work_in_a_folder_with_a_similar_name_blocks_nothing(cli, workspace):
    checkpoint = cli.snapshot()
    write_files(workspace, {"a": "added"})
    (neighbour := workspace.with_name("project-2")).mkdir()
    async with open_engine(cli.home, neighbour) as engine, engine.turn():
        cli("restore", checkpoint, "--yes")
    assert state_of(workspace) == {}


def test_of_two_restores_at_once_one_wins_whole(cli, workspace):
    states = {}
    for state in (EARLIER, LATER):
        lay_out(workspace, state)
        states[cli.snapshot()] = state
    lay_out(workspace, {})
    started = [Command(cli.home, workspace).start("restore", each, "--yes") for each in states]
    codes = sorted((process.communicate(), process.returncode)[1] for process in started)
    assert codes in ([0, 0], [0, 5]) and state_of(workspace) in states.values()
