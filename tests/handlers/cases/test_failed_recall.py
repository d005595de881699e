"""A recall that fails leaves the very same files, and one that succeeds loses nothing that they carried."""

import os
import subprocess

import pytest

from dsh_takeback.handlers.core.errors import Stale
from tests.cases import EARLIER, LATER, lay_out, refused, restore_and_undo
from tests.engine import actions, reasons
from tests.folders import state_of, write_files
from tests.forked import KILL
from tests.systems import only_on_linux

LAST_WRITE = "os.rename.*read-only/edited"


def inodes_of(root):
    return {path: os.lstat(os.path.join(bytes(root), path)).st_ino for path in state_of(root)}


@only_on_linux
@pytest.mark.parametrize("failure", ["stale", "killed", "killed, and the catalog lost"])
def test_after_a_failed_recall_the_very_same_files_and_folders_are_in_place(cli, workspace, failure):
    lay_out(workspace, EARLIER)
    checkpoint = cli.snapshot()
    lay_out(workspace, LATER)
    before = inodes_of(workspace)
    # Held open, so that no new file can get the number of an old one.
    held = [os.open(os.path.join(bytes(workspace), path), os.O_PATH | os.O_NOFOLLOW) for path in before]
    action = "echo raced > added" if failure == "stale" else KILL
    done = cli.run("restore", checkpoint, "--yes", matching=LAST_WRITE, at=1, action=action)
    if failure == "stale":
        assert done.returncode == 5, done.stderr
        del before[b"added"]
    elif "lost" in failure:
        (cli.home / "dsh-takeback/catalog.sqlite").unlink()
    cli("list")
    assert before.items() <= inodes_of(workspace).items() and state_of(workspace).keys() == LATER.keys()
    for descriptor in held:
        os.close(descriptor)


@only_on_linux
def test_a_program_goes_on_writing_to_its_log_after_a_failed_recall(cli, workspace):
    write_files(workspace, {"app.log": "earlier\n", "z": "earlier"})
    checkpoint = cli.snapshot()
    write_files(workspace, {"z": "later"})
    with open(workspace / "app.log", "a", buffering=1) as log:
        log.write("later\n")
        racing = {"matching": "os.rename.*app.log", "at": 1, "action": "echo raced > z"}
        cli.fails("restore", checkpoint, "app.log", "z", "--yes", code=5, **racing)
        log.write("afterwards\n")
    assert (workspace / "app.log").read_text() == "earlier\nlater\nafterwards\n"


@only_on_linux
def test_what_is_added_to_a_file_just_as_it_is_replaced_is_not_lost(cli, workspace):
    write_files(workspace, {"a": "earlier"})
    checkpoint = cli.snapshot()
    write_files(workspace, {"a": "later"})
    cli.fails("restore", checkpoint, "--yes", code=5, matching="os.rename.*/a'", at=1, action="echo ! >> a")
    assert state_of(workspace).keys() == {b"a"} and (workspace / "a").read_text() == "later!\n"


@only_on_linux
async def test_a_file_that_a_program_is_writing_goes_back_only_if_it_is_named(engine, workspace):
    write_files(workspace, {"app.log": "earlier", "read": "earlier"})
    checkpoint = await engine.snapshot()
    write_files(workspace, {"app.log": "later", "read": "later"})
    unaware = await engine.preview(checkpoint)
    with open(workspace / "app.log", "a"), open(workspace / "read"):
        async with refused(workspace, Stale):
            await engine.apply(unaware)
        preview = await engine.preview(checkpoint)
        assert (actions(preview), reasons(preview)) == ({"read": "modify"}, {"app.log": "being-written"})
        assert preview.uncovered[0].pickable
        await engine.restore(checkpoint, paths=("app.log",))
    assert (workspace / "app.log").read_text() == "earlier"


def attributes_in(root):
    paths = [os.path.join(bytes(root), path) for path in state_of(root)]
    return {
        path: ({name: os.getxattr(path, name) for name in os.listxattr(path)}, os.stat(path).st_gid)
        for path in paths
    }


@only_on_linux
async def test_extended_attributes_an_acl_and_the_group_outlast_a_recall_and_its_undo(engine, workspace):
    def decorate(*names):
        for name in names:
            os.setxattr(workspace / name, "user.origin", name.encode())
            subprocess.run(["setfacl", "-m", "u:4321:r", workspace / name], check=True)
            os.chown(workspace / name, -1, 4321 if os.geteuid() == 0 else os.getgroups()[-1])

    write_files(workspace, {"edited": "earlier", "plain": "earlier"})
    decorate("edited")
    subprocess.run(["setfacl", "-d", "-m", "u:1234:rw", workspace], check=True)
    earlier, checkpoint = attributes_in(workspace), await engine.snapshot()
    write_files(workspace, {"edited": "later", "plain": "later", "added/file": "new"})
    decorate("added", "added/file")
    later, applied = attributes_in(workspace), await engine.restore(checkpoint)
    assert attributes_in(workspace) == earlier
    await engine.undo(applied)
    assert attributes_in(workspace) == later


@only_on_linux
async def test_a_restore_of_1500_levels_looks_at_each_folder_only_a_few_times(engine, workspace, monkeypatch):
    deepest = workspace / "/".join("d" * 1500)
    subprocess.run(["mkdir", "-p", deepest], check=True)
    (deepest / "file").write_text("deep")
    expected, checkpoint = state_of(workspace), await engine.snapshot()
    subprocess.run(["rm", "-r", workspace / "d"], check=True)
    looks = []
    monkeypatch.setattr(os, "lstat", lambda path, real=os.lstat: looks.append(None) or real(path))
    try:
        await restore_and_undo(engine, checkpoint, expected)
    finally:
        subprocess.run(["rm", "-rf", workspace / "d"], check=True)
    assert len(looks) < 1500 * 100
