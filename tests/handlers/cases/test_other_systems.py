"""exFAT across mounts, which is real, and macOS and NFS, for whose calls there are stand-ins."""

import errno
import os
import sqlite3
import stat
from contextlib import closing
from types import SimpleNamespace

import pytest

from dsh_takeback.adapters import durable
from dsh_takeback.adapters.sessions.writers import keeping_writers_out
from dsh_takeback.adapters.system import file_systems
from dsh_takeback.handlers.recall.writing import syncing
from tests.cases import EARLIER, LATER, git_that_first_runs, lay_out, restore_and_undo
from tests.engine import open_engine, told
from tests.folders import state_of, write_files
from tests.mounts import exfat, mount_again
from tests.repositories import shell
from tests.systems import WINDOWS, only_on_linux

if not WINDOWS:
    import fcntl

pytestmark = only_on_linux


async def test_a_project_on_exfat_is_the_same_one_after_it_is_mounted_again(home, tmp_path):
    with exfat(tmp_path.resolve()) as disk:
        write_files(disk, {"other/a/b/c": "", "project/a": "earlier"})
        shell(project := disk / "project", "git init -b main; git add .; git commit -m first")
        async with open_engine(home, project) as engine:
            checkpoint, number = await engine.snapshot(), project.stat().st_ino
        mount_again(disk)
        assert project.stat().st_ino != number
        shell(project, "echo later > a; git commit -am later")
        async with open_engine(home, project) as engine:
            preview = await engine.preview(checkpoint, repository=True)
            assert (told(preview), [row.summary.message for row in preview.repository]) == (
                [],
                ["1 commit on main"],
            )
            await engine.apply(preview)
        assert shell(project, "git log --format=%s; git status --short; cat a") == "first\nearlier"


async def test_on_macos_the_drive_is_flushed_before_a_file_is_replaced(
    home, workspace, tmp_path, monkeypatch
):
    unflushed, early, fsync, control, replace = set(), [], os.fsync, fcntl.fcntl, os.replace

    def to_cache(descriptor):
        unflushed.add(os.fstat(descriptor).st_ino)
        fsync(descriptor)

    def flushing(descriptor, command, *rest):
        return unflushed.clear() if command == fcntl.F_FULLFSYNC else control(descriptor, command, *rest)

    def replacing(source, target):
        early.extend([target] * (os.lstat(source).st_ino in unflushed))
        replace(source, target)

    for module in (durable, syncing):
        monkeypatch.setattr(module, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    for owner, name, stand_in in (
        (os, "fsync", to_cache),
        (fcntl, "fcntl", flushing),
        (os, "replace", replacing),
    ):
        monkeypatch.setattr(owner, name, stand_in)
    monkeypatch.setenv("PATH", git_that_first_runs(tmp_path / "bin", f'echo "$*" >> {tmp_path}/commands'))
    lay_out(workspace, EARLIER)
    async with open_engine(home, workspace) as engine:
        checkpoint = await engine.snapshot()
        assert unflushed == set()
        lay_out(workspace, LATER)
        await engine.restore(checkpoint)
        assert engine.context.catalog.execute("PRAGMA fullfsync").fetchall() == [(1,)]
    assert (state_of(workspace), early, unflushed) == (EARLIER, [], set())
    assert all("core.fsyncMethod=fsync" in line for line in (tmp_path / "commands").read_text().splitlines())


@pytest.fixture
def on_nfs(monkeypatch):
    fsync, flock = os.fsync, fcntl.flock

    def not_of_folders(descriptor):
        if stat.S_ISDIR(os.fstat(descriptor).st_mode):
            raise OSError(errno.EINVAL, os.strerror(errno.EINVAL))
        fsync(descriptor)

    def only_to_writers(file, how):
        if how & fcntl.LOCK_EX and fcntl.fcntl(file, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY:
            raise OSError(errno.EBADF, os.strerror(errno.EBADF))
        flock(file, how)

    monkeypatch.setattr(os, "fsync", not_of_folders)
    monkeypatch.setattr(fcntl, "flock", only_to_writers)
    monkeypatch.setattr(file_systems, "mounts", lambda: {b"/": file_systems.Mount(b"nfs4", b"")})


async def test_a_home_that_moves_to_nfs_gives_up_its_write_ahead_log(home, workspace, request):
    lay_out(workspace, EARLIER)
    async with open_engine(home, workspace) as engine:
        checkpoint = await engine.snapshot()
    request.getfixturevalue("on_nfs")
    lay_out(workspace, LATER)
    async with open_engine(home, workspace) as engine:
        await restore_and_undo(engine, checkpoint, EARLIER)
        assert engine.context.catalog.scrub() is None
    with closing(sqlite3.connect(home / "dsh-takeback/catalog.sqlite")) as catalog:
        assert catalog.execute("PRAGMA journal_mode").fetchone() == ("delete",)


def test_a_sessions_lock_is_taken_on_nfs(tmp_path, on_nfs):
    (tmp_path / "session.lock").touch()
    with keeping_writers_out(tmp_path) as first, keeping_writers_out(tmp_path) as second:
        assert (first, second) == (True, False)
