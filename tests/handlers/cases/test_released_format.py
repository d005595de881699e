"""A home that the released version wrote, with that version's own code, from this repository's history."""

import io
import itertools
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.cases import EARLIER, FILE, LATER, lay_out
from tests.databases import rows_in
from tests.engine import open_engine
from tests.folders import git, state_of, write_files
from tests.forked import KILL
from tests.systems import only_on_linux

FORMAT_1 = "f29500f"
BY_HAND = {b"by-hand": (FILE | 0o644, b"mine")}
A_DAY_OF_WORK = """
import json, sys, anyio
from pathlib import Path
from tests.cases import EARLIER, LATER, lay_out
from tests.engine import open_engine
from tests.stored_sessions import store_session, turn

async def work(home, folder):
    lay_out(folder, EARLIER)
    async with open_engine(home, folder) as engine:
        named = await engine.snapshot("named")
        await engine.compact()
        async with engine.turn() as message:
            lay_out(folder, LATER)
        (folder / "by-hand").write_text("mine")
        (folder / "by-hand").chmod(0o644)
        applied = await engine.restore(message.id)
        store_session(home, folder, turn("Hello"), id="deleted")
        await engine.app.call("trash/delete", b'{"sessionIds": ["deleted"]}')
    print(json.dumps([named, message.id, applied.operation_id]))

anyio.run(work, Path(sys.argv[1]), Path(sys.argv[2]))
"""


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """Runs Python with the released code in place of today's."""
    place = tmp_path_factory.mktemp("released")
    with tarfile.open(fileobj=io.BytesIO(git(Path(__file__).parents[3], "archive", FORMAT_1))) as archive:
        archive.extractall(place / "dsh_takeback", filter="data")
    (place / "dsh_takeback/tests").rename(place / "tests")

    def run(home, *arguments, check=True):
        environment = os.environ | {"PYTHONPATH": str(place), "DSH_HOME": str(home)}
        command = [sys.executable, "-P", "-c", *arguments]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert not (check and done.returncode), done.stderr
        return done

    return run


COMMAND = "from dsh_takeback.plugin.cli import main; main()"


@pytest.fixture
def ids(released, home, workspace):
    made = json.loads(released(home, A_DAY_OF_WORK, home, workspace).stdout)
    assert (home / "dsh-takeback/format").read_text() == "1\n"
    return made


@only_on_linux
async def test_its_checkpoints_recalls_and_trash_all_work(cli, home, workspace, ids):
    named, message, operation = ids
    assert [item["id"] for item in cli.json("list")["items"]] == [named, message]
    async with open_engine(home, workspace) as engine:
        await engine.restore(operation_id=operation)
        assert state_of(workspace) == LATER | BY_HAND
        applied = await engine.restore(message, keep_others=True)
        assert state_of(workspace) == EARLIER | BY_HAND
        await engine.undo(applied)
    cli("gc")
    cli("restore", named, "--yes")
    assert state_of(workspace) == EARLIER
    assert [item["id"] for item in cli.json("trash", "list")["items"]] == ["deleted"]
    cli("trash", "restore", "deleted")
    assert cli.json("trash", "list")["items"] == []


def layout_of(home):
    with closing(sqlite3.connect(home / "dsh-takeback/catalog.sqlite")) as catalog:
        return {
            name: sorted(row[1:] for row in catalog.execute(f"PRAGMA table_info({name})"))
            or [row[2] for row in catalog.execute(f"PRAGMA index_info({name})")]
            for (name,) in catalog.execute("SELECT name FROM sqlite_schema").fetchall()
        }


@only_on_linux
def test_a_kill_at_any_step_of_the_upgrade_loses_nothing(cli, home, workspace, ids, tmp_path):
    shutil.copytree(home, tmp_path / "as-released")
    for step in itertools.count(1):
        shutil.rmtree(home)
        shutil.copytree(tmp_path / "as-released", home)
        lay_out(workspace, EARLIER)
        was_killed = cli.run("list", at=step).returncode == -KILL
        cli("undo", "--yes")
        assert state_of(workspace) == LATER | BY_HAND
        if not was_killed:
            break
    assert step > 5 and (home / "dsh-takeback/format").read_text() == "2\n"
    cli.environment["DSH_HOME"] = str(tmp_path / "fresh")
    cli("list")
    assert layout_of(home) == layout_of(tmp_path / "fresh")


@only_on_linux
def test_the_released_version_refuses_the_upgraded_home(released, cli, home, workspace, ids):
    cli("list")
    assert "Upgrade dsh-takeback" in released(home, COMMAND, "list", "-C", workspace, check=False).stderr


def test_its_checkpoints_harm_no_database_and_no_history(released, cli, home, workspace, program):
    write_files(workspace, {".gitignore": "app.db*", ".hg/store": "earlier"})
    program().add(2000).close()
    server = program().add(20)
    checkpoint = json.loads(released(home, COMMAND, "snapshot", "-C", workspace, "--json").stdout)["id"]
    server.add(3000).close()
    write_files(workspace, {".hg/store": "later"})
    cli("restore", checkpoint, "--yes")
    assert (rows_in(workspace / "app.db"), (workspace / ".hg/store").read_text()) == (5020, "later")


def test_data_that_its_checkpoints_left_out_is_not_taken_to_be_new(released, cli, home, workspace):
    write_files(workspace, {".gitignore": "data/\n*.bin", "data/set": "1", "large.bin": bytes(2 << 20)})
    checkpoint = json.loads(released(home, COMMAND, "snapshot", "-C", workspace, "--json").stdout)["id"]
    expected = state_of(workspace)
    cli.snapshot()
    write_files(workspace, {"new": ""})
    plan = cli.json("restore", checkpoint, "--yes")
    assert state_of(workspace) == expected
    assert {each["path"]: each["since"] for each in plan["uncovered"]} == {
        "data": "same",
        "large.bin": "same",
    }
