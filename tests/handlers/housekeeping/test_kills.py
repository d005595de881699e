"""A real SIGKILL before each step of moving a store, of making room and of an import."""

import itertools
import json
import os
import shutil

import pytest

from tests.command import ForkedCommand
from tests.folders import write_files
from tests.forked import KILL, SCALE, serving
from tests.housekeeping import bytes_in
from tests.other_plugins import RecallPlugin
from tests.systems import only_on_linux

pytestmark = only_on_linux

STEPS = r"^(os\.rename|UPDATE|COMMIT)"


@pytest.fixture(scope="module")
def server():
    with serving(prefix=[]) as started:
        yield started


@pytest.fixture
def cli(server, home, workspace):
    return ForkedCommand(server, home, workspace)


def killed_at_each_step(cli, command):
    """Begins from the same home each time."""
    start = shutil.copytree(cli.home, cli.home.with_name("start"))
    for step in itertools.count(1, 1 if SCALE > 1 else 3):
        shutil.rmtree(cli.home)
        shutil.copytree(start, cli.home)
        if cli.run(command, at=step, matching=STEPS).returncode != -KILL:
            assert step > 5
            return
        yield


def content_at(cli, checkpoint_id):
    (cli.folder / "a").unlink()
    cli("restore", checkpoint_id, "--yes")
    return (cli.folder / "a").read_text()


def test_a_killed_move_loses_nothing_and_ends_with_one_store(cli):
    write_files(cli.folder, {"a": "before the move"})
    first = cli.snapshot()
    cli("gc")
    write_files(cli.home, {"dsh-takeback/settings.json": json.dumps({"storeRoot": str(cli.home / "disk")})})
    for _ in killed_at_each_step(cli, "gc"):
        write_files(cli.folder, {"a": "after the kill"})
        later = cli.snapshot()
        cli("gc")
        assert [path.parts[-3] for path in cli.home.glob("*/stores/[!.]*")] == ["disk"]
        assert content_at(cli, first) == "before the move"
        assert content_at(cli, later) == "after the kill"


def test_a_snapshot_that_is_killed_while_it_makes_room_loses_only_what_was_to_go(cli):
    contents = {}
    for _ in range(4):
        write_files(cli.folder, {"a": (content := os.urandom(100_000).hex())})
        contents[cli.snapshot()] = content
    write_files(cli.home, {"dsh-takeback/settings.json": json.dumps({"maxStoreBytes": 300_000})})
    *_, newest = contents
    for _ in killed_at_each_step(cli, "snapshot"):
        cli("gc")
        assert bytes_in(cli.home / "dsh-takeback/stores") <= 300_000
        kept = [item["id"] for item in cli.json("list")["items"] if item["id"] in contents]
        assert newest in kept
        assert [content_at(cli, each) for each in kept] == [contents[each] for each in kept]


def test_a_killed_import_is_finished_by_the_next(cli):
    source = RecallPlugin(cli.home, cli.folder)
    for name in ("one", "two"):
        write_files(cli.folder, {"a": name})
        source.snapshot(name)
    for _ in killed_at_each_step(cli, "import"):
        assert cli.json("import")["skipped"] == []
        items = cli.json("list")["items"]
        assert [content_at(cli, item["id"]) for item in items] == ["one", "two"]
