"""A disk that really fills: a small tmpfs, mounted in a user namespace, which needs no privileges."""

import os
from contextlib import suppress

import pytest

from tests.cases import EARLIER, FILE, LATER, lay_out, remove, stores_in
from tests.command import ForkedCommand
from tests.folders import state_of
from tests.forked import serving
from tests.systems import only_on_linux

pytestmark = only_on_linux

BULK = {b"bulk%d" % number: (FILE | 0o644, os.urandom(300_000)) for number in range(3)}


class Disk:
    def __init__(self, server, path):
        self.server, self.path, self.seen = server, path, server.view(path)

    def fill(self, leaving=0):
        with suppress(OSError), open(self.seen / "filler", "ab", buffering=0) as file:
            while True:
                file.write(bytes(1 << 20))
        os.truncate(self.seen / "filler", max(0, (self.seen / "filler").stat().st_size - leaving))

    def free(self):
        (self.seen / "filler").unlink()


@pytest.fixture(scope="module")
def mounted(tmp_path_factory):
    path = tmp_path_factory.mktemp("disk").resolve()
    mount = f'mount -t tmpfs -o size=8m tmpfs {path} && exec "$@"'
    with serving(["unshare", "--map-root-user", "--mount", "sh", "-c", mount, "sh"]) as server:
        yield Disk(server, path)


@pytest.fixture
def disk(mounted):
    lay_out(mounted.seen, {})
    (mounted.seen / "project").mkdir()
    return mounted


def assert_names_the_disk(done):
    assert done.returncode == 7 and done.stderr.count("\n") == 1, done.stderr
    assert "space" in done.stderr, done.stderr


def leftovers(home):
    patterns = ("tmp_*", "*.tmp", "fast_import_crash*", "staging*", "*.new")
    return [path.name for pattern in patterns for path in home.rglob(pattern)]


@pytest.mark.parametrize("leaving", [0, 40_000, 80_000, 500_000])
@pytest.mark.parametrize("is_first", [True, False], ids=["first", "later"])
def test_a_snapshot_that_fills_the_disk_says_so_and_leaves_nothing(disk, workspace, is_first, leaving):
    cli = ForkedCommand(disk.server, disk.path / "home", workspace)
    lay_out(workspace, EARLIER)
    expected = {} if is_first else {cli.snapshot(): EARLIER}
    lay_out(workspace, LATER | BULK)
    disk.fill(leaving)

    assert_names_the_disk(cli.run("snapshot"))

    disk.free()
    expected[cli.snapshot()] = LATER | BULK
    assert leftovers(disk.seen) == []
    assert [item["id"] for item in cli.json("list")["items"]] == list(expected)
    for checkpoint, state in expected.items():
        cli("restore", checkpoint, "--yes")
        assert state_of(workspace) == state


@pytest.mark.parametrize("holds_store", [False, True], ids=["workspace", "workspace-and-store"])
@pytest.mark.parametrize(
    "moment", [None, "INSERT INTO operations", r"open.*\.takeback-.*-2'", r"open.*\.takeback-.*-7'"]
)
def test_a_restore_that_fills_the_disk_loses_nothing(disk, home, holds_store, moment):
    cli = ForkedCommand(disk.server, disk.path / "home" if holds_store else home, disk.path / "project")
    lay_out(folder := disk.seen / "project", EARLIER | BULK)
    checkpoint = cli.snapshot()
    lay_out(folder, LATER)
    if moment:
        fill = f"cat /dev/zero > {disk.path}/filler 2> /dev/null"
        assert_names_the_disk(cli.run("restore", checkpoint, "--yes", matching=moment, at=1, action=fill))
    else:
        disk.fill(500_000)
        assert_names_the_disk(cli.run("restore", checkpoint, "--yes"))
        assert state_of(folder) == LATER

    disk.free()
    cli.snapshot()
    assert state_of(folder) == LATER
    cli("restore", checkpoint, "--yes")
    assert state_of(folder) == EARLIER | BULK


@pytest.mark.parametrize("fills_meanwhile", [False, True])
def test_a_clean_up_without_room_stops_and_every_checkpoint_restores(disk, workspace, fills_meanwhile):
    cli, expected = ForkedCommand(disk.server, disk.path / "home", workspace), {}
    for state in (EARLIER | BULK, LATER):
        lay_out(workspace, state)
        expected[cli.snapshot()] = state
    (store,) = stores_in(disk.seen / "home")
    packs = state_of(store / "objects")
    if fills_meanwhile:
        fill = f"cat /dev/zero > {disk.path}/filler 2> /dev/null; truncate -s -300K {disk.path}/filler"
        done = cli.run("gc", matching="pack-objects", at=1, action=fill)
    else:
        disk.fill(300_000)
        done = cli.run("gc")

    assert done.returncode and "space" in done.stderr, done.stderr
    assert leftovers(disk.seen) == [] and state_of(store / "objects") == packs
    remove(disk.seen / "filler")
    for checkpoint, state in expected.items():
        cli("restore", checkpoint, "--yes")
        assert state_of(workspace) == state
