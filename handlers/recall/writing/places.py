"""Finds the place of a path on the disk without following a link, and makes it writable."""

import errno
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from dsh_takeback.handlers.core.errors import Stale
from dsh_takeback.handlers.scan.files import is_plain_folder, look
from dsh_takeback.handlers.store.entries import Entry
from dsh_takeback.handlers.store.paths import ROOT, absolute, parent, shown

GONE = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP)


class Places:
    def __init__(self, root: bytes) -> None:
        self._root = root
        self._verified: dict[bytes, tuple[int, int]] = {}

    def of(self, path: bytes) -> bytes:
        """Raises if a folder on the way has become a link."""
        self.of_folder(parent(path))
        return self._place(path)

    def of_folder(self, folder: bytes) -> bytes:
        """Each folder above it is looked at once, and again only if another folder is at this path now."""
        unverified = {}
        for path in _upwards(folder):
            try:
                status = os.lstat(self._place(path))
            except (FileNotFoundError, NotADirectoryError):
                raise changed_meanwhile(path) from None
            if not is_plain_folder(status):
                raise changed_meanwhile(path)
            if self._verified.get(path) == (identity := (status.st_dev, status.st_ino)):
                break
            unverified[path] = identity
        self._verified |= unverified
        return self._place(folder)

    def _place(self, path: bytes) -> bytes:
        return absolute(self._root, path.replace(b"/", os.sep.encode()))

    def look(self, path: bytes) -> Entry | None:
        try:
            return look(self.of(path))
        except Stale:
            return None
        except OSError as failure:
            if failure.errno not in GONE:
                raise
            return None


def _upwards(folder: bytes) -> Iterator[bytes]:
    while folder:
        yield folder
        folder = parent(folder)
    yield ROOT


@contextmanager
def made_writable(folder: bytes) -> Iterator[None]:
    """Lets us write in a read-only folder."""
    mode = os.lstat(folder).st_mode
    set_mode(folder, mode | stat.S_IRWXU)
    try:
        yield
    finally:
        set_mode(folder, mode)


def changed_meanwhile(path: bytes) -> Stale:
    return Stale("{path} has changed since the plan was made.", path=shown(path))


def set_mode(location: bytes, mode: int) -> None:
    if stat.S_IMODE(os.lstat(location).st_mode) != stat.S_IMODE(mode):
        os.chmod(location, stat.S_IMODE(mode))


def make_replaceable(location: bytes) -> None:
    if sys.platform == "win32" and os.path.isfile(location) and not os.path.islink(location):
        os.chmod(location, stat.S_IWRITE)
