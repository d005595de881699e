"""Permissions, as a user other than root."""

import os
import subprocess

import pytest

from tests.cases import EARLIER, FILE, LATER, lay_out, stores_in
from tests.folders import state_of, write_files
from tests.forked import UNPRIVILEGED
from tests.systems import only_on_linux

pytestmark = only_on_linux


def set_writable(folder, writable):
    subprocess.run(["chmod", "-R", "u+w" if writable else "a-w", folder], check=True)


def test_these_tests_run_as_a_user_whom_permissions_bind(workspace):
    write_files(workspace, {"secret": "x"})
    (workspace / "secret").chmod(0)
    done = subprocess.run(
        [*UNPRIVILEGED, "sh", "-c", "id -u; cat secret"], cwd=workspace, capture_output=True
    )
    assert int(done.stdout) != 0 and done.returncode != 0


@pytest.mark.parametrize("root_mode", [0o755, 0o555])
def test_read_only_files_and_folders_are_restored_and_stay_read_only(cli, workspace, root_mode):
    lay_out(workspace, EARLIER)
    checkpoint = cli.snapshot()
    lay_out(workspace, LATER)
    workspace.chmod(root_mode)
    cli("restore", checkpoint, "--yes")
    assert state_of(workspace) == EARLIER
    cli("undo", "--yes")
    assert (state_of(workspace), workspace.stat().st_mode & 0o777) == (LATER, root_mode)


@pytest.mark.parametrize("at_checkpoint", [True, False], ids=["then", "now"])
@pytest.mark.parametrize(("path", "mode"), [("folder/file", 0o200), ("folder", 0o300), ("folder", 0o600)])
def test_what_cannot_be_read_is_listed_and_left(cli, workspace, path, mode, at_checkpoint):
    write_files(workspace, {"folder/file": "earlier", "other": "earlier"})
    (workspace / path).chmod(mode if at_checkpoint else 0o700)
    checkpoint = cli.snapshot()
    (workspace / path).chmod(0o700)
    write_files(workspace, {"folder/file": "later", "other": "later"})
    (workspace / path).chmod(0o700 if at_checkpoint else mode)

    plan = cli.json("restore", checkpoint, "--yes")

    assert [(each["path"], each["reason"]) for each in plan["uncovered"]] == [(path, "unreadable")]
    (workspace / path).chmod(0o700)
    assert [(workspace / name).read_text() for name in ("folder/file", "other")] == ["later", "earlier"]


def test_a_workspace_that_cannot_be_read_is_no_empty_checkpoint(cli, workspace, tmp_path):
    write_files(workspace, {"a": "x"})
    workspace.chmod(0o300)
    told = cli.fails("snapshot", "-C", workspace, code=1, cwd=tmp_path)
    workspace.chmod(0o700)
    assert str(workspace) in told and "Permission denied" in told
    assert cli.json("list")["items"] == []


def test_a_path_that_cannot_be_written_is_named_and_the_others_are_put_back(cli, workspace):
    write_files(workspace, {"a": "earlier", "m/file": "earlier", "z": "earlier"})
    checkpoint = cli.snapshot()
    write_files(workspace, {"a": "later", "m/file": "later", "z": "later", "added": "new"})
    before = state_of(workspace)
    told = cli.fails(
        "restore", checkpoint, "--yes", code=6, matching="INSERT INTO operations", at=1, action="chmod 555 m"
    )
    (workspace / "m").chmod(before[b"m"][0])
    assert "m/file cannot be written: Permission denied" in told
    cli.snapshot()
    assert state_of(workspace) == before


@pytest.mark.parametrize("part", ["store", "state folder"])
def test_with_a_read_only_store_nothing_changes_and_nothing_is_lost(cli, workspace, part):
    lay_out(workspace, EARLIER)
    checkpoint = cli.snapshot()
    lay_out(workspace, LATER)
    set_writable(locked := stores_in(cli.home)[0] if part == "store" else cli.home, False)
    for command in (["snapshot"], ["restore", checkpoint, "--yes"]):
        done = cli.run(*command)
        assert done.returncode and done.stderr.count("\n") == 1, done.stderr
        assert "Permission denied" in done.stderr or "catalog" in done.stderr
    assert state_of(workspace) == LATER

    set_writable(locked, True)
    assert [item["id"] for item in cli.json("list")["items"]] == [checkpoint]
    cli("restore", checkpoint, "--yes")
    assert state_of(workspace) == EARLIER


def test_a_store_that_cannot_be_read_is_not_taken_for_damaged(cli, workspace):
    lay_out(workspace, EARLIER)
    checkpoint = cli.snapshot()
    lay_out(workspace, LATER)
    packs = list(cli.home.glob("dsh-takeback/stores/*/objects/pack/*"))
    for pack in packs:
        pack.chmod(0)
    assert cli.run("restore", checkpoint, "--yes").returncode
    for pack in packs:
        pack.chmod(0o444)
    cli("restore", checkpoint, "--yes")
    assert state_of(workspace) == EARLIER


def test_a_private_file_is_never_open_to_others_on_its_way_back(cli, workspace, tmp_path):
    lay_out(workspace, {b"key": (FILE | 0o600, b"secret")})
    checkpoint = cli.snapshot()
    lay_out(workspace, {})
    look = f"stat -c %a .takeback-* > {tmp_path}/mode"
    cli("restore", checkpoint, "--yes", matching="os.rename.*project/key", at=1, action=look)
    assert (tmp_path / "mode").read_text() == "600\n"
    assert os.stat(cli.home / "dsh-takeback").st_mode & 0o777 == 0o700
