"""What the tests of lost data share."""

import os
import shutil
import stat
from contextlib import asynccontextmanager

import pytest

from tests.folders import state_of
from tests.systems import WINDOWS, as_on_windows

FILE, FOLDER, LINK = stat.S_IFREG, stat.S_IFDIR, stat.S_IFLNK | 0o777

EARLIER = {
    b"edited": (FILE | 0o644, b"earlier"),
    b"deleted": (FILE | 0o600, b"deleted later"),
    b"link": (LINK, b"edited"),
    b"same": (FILE | 0o644, b"same"),
    b"becomes-folder": (FILE | 0o755, b"a file"),
    b"becomes-file": (FOLDER | 0o750, None),
    b"becomes-file/inner": (FILE | 0o444, b"inner"),
    b"read-only": (FOLDER | 0o555, None),
    b"read-only/edited": (FILE | 0o644, b"earlier too"),
    b"locked-later": (FOLDER | 0o755, None),
}
LATER = {
    b"edited": (FILE | 0o644, b"later"),
    b"link": (LINK, b"same"),
    b"same": (FILE | 0o644, b"same"),
    b"becomes-folder": (FOLDER | 0o755, None),
    b"becomes-folder/inner": (FILE | 0o644, b"new inner"),
    b"becomes-file": (FILE | 0o644, b"now a file"),
    b"read-only": (FOLDER | 0o555, None),
    b"read-only/edited": (FILE | 0o644, b"later too"),
    b"locked-later": (FOLDER | 0o500, None),
    b"locked-later/added": (FILE | 0o644, b"added"),
    b"added": (FOLDER | 0o555, None),
}
"""Between these two lies every kind of change."""
if WINDOWS:
    EARLIER, LATER = as_on_windows(EARLIER), as_on_windows(LATER)


def remove(path):
    """Whatever is there, read-only folders too."""
    if os.path.isdir(path) and not os.path.islink(path):
        os.chmod(path, 0o700)
        for name in os.listdir(path):
            remove(os.path.join(path, name))
        os.rmdir(path)
    elif os.path.lexists(path):
        if WINDOWS:
            os.chmod(path, stat.S_IWRITE)
        os.unlink(path)


def lay_out(root, state):
    """The inverse of `state_of`."""
    root = bytes(root)
    for name in os.listdir(root):
        remove(os.path.join(root, name))
    for path, (mode, content) in sorted(state.items()):
        location = os.path.join(root, path)
        if stat.S_ISDIR(mode):
            os.mkdir(location)
        elif stat.S_ISLNK(mode):
            os.symlink(content, location)
        else:
            with open(location, "wb") as file:
                file.write(content)
    for path, (mode, _) in sorted(state.items(), reverse=True):
        if not stat.S_ISLNK(mode):
            os.chmod(os.path.join(root, path), stat.S_IMODE(mode))


async def restore_and_undo(engine, checkpoint, expected, **choices):
    """The folder becomes `expected`, and then again what it is now. Gives the preview."""
    before = state_of(engine.folder)
    preview = await engine.preview(checkpoint, **choices)
    applied = await engine.apply(preview)
    assert state_of(engine.folder) == expected
    await engine.undo(applied)
    assert state_of(engine.folder) == before
    return preview


@asynccontextmanager
async def refused(folder, kind, match=None):
    """The block raises, and leaves the folder as it was."""
    before = state_of(folder)
    with pytest.raises(kind, match=match):
        yield
    assert state_of(folder) == before


def stores_in(home):
    # Tests damage these files, which git makes read-only.
    for path in home.glob("dsh-takeback/stores/*/objects/pack/*") if WINDOWS else ():
        path.chmod(0o666)
    return sorted(home.glob("dsh-takeback/stores/*.git"))


def bytes_in(folder):
    return sum(path.lstat().st_size for path in folder.rglob("*") if path.is_file())


def git_that_first_runs(folder, script):
    """A PATH on which git is the real one, after these lines of shell."""
    folder.mkdir()
    (folder / "git").write_text(f'#!/bin/sh\n{script}\nexec {shutil.which("git")} "$@"\n')
    (folder / "git").chmod(0o755)
    return f"{folder}{os.pathsep}{os.environ['PATH']}"
