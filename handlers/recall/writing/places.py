"""A path's place on the disk, found without following a link, and its mode, owner and attributes."""

import errno
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import msgspec

from dsh_takeback.adapters.system.changes import rename
from dsh_takeback.adapters.system.statuses import lstat
from dsh_takeback.handlers.core.errors import Stale
from dsh_takeback.handlers.scan.files import is_plain_folder, look
from dsh_takeback.handlers.store.entries import Entry
from dsh_takeback.handlers.store.paths import ROOT, absolute, parent, shown

if sys.platform == "win32":
    from dsh_takeback.adapters.system import windows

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
                status = lstat(self._place(path))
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
        return absolute(self._root, path)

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
    mode = lstat(folder).st_mode
    set_mode(folder, mode | stat.S_IRWXU)
    try:
        yield
    finally:
        set_mode(folder, mode)


def changed_meanwhile(path: bytes) -> Stale:
    return Stale("{path} has changed since the plan was made.", path=shown(path))


def set_mode(location: bytes, mode: int) -> None:
    if stat.S_IMODE(lstat(location).st_mode) != stat.S_IMODE(mode):
        os.chmod(location, stat.S_IMODE(mode))


def make_folder(location: bytes) -> None:
    """Private until it is given its mode. On Windows it would then inherit no rights, not DSH's either."""
    os.mkdir(location, 0o777 if sys.platform == "win32" else stat.S_IRWXU)


def keep_as(location: bytes, aside: bytes) -> None:
    """Before a file is replaced. With a second name, the path is never without one.

    Windows can rename a file that it refuses to replace, such as one that is read-only or being read.
    """
    if sys.platform != "win32":
        with suppress(OSError):
            return os.link(location, aside, follow_symlinks=False)
    rename(location, aside)


_ACL = "system.posix_acl_access"
_OF_THE_CONTENT = ("security.capability", "security.ima", "security.evm")
"""These vouch for the bytes that are being replaced."""


class Attributes(msgspec.Struct, array_like=True, frozen=True):
    owner: tuple[int, int]
    extended: dict[bytes, bytes] = {}


def attributes_of(location: bytes) -> Attributes:
    status = lstat(location)
    extended: dict[bytes, bytes] = {}
    if sys.platform == "linux":
        with suppress(OSError):
            for name in os.listxattr(location, follow_symlinks=False):
                if name not in _OF_THE_CONTENT:
                    with suppress(OSError):
                        extended[os.fsencode(name)] = os.getxattr(location, name, follow_symlinks=False)
    if sys.platform == "win32" and not stat.S_ISLNK(status.st_mode):
        extended = windows.own_attributes(location)
    return Attributes((status.st_uid, status.st_gid), extended)


def give_attributes(location: bytes, attributes: Attributes) -> None:
    """As far as this user and this file system allow. The mode is set afterwards, and adjusts the ACL."""
    if sys.platform == "win32":
        windows.give_own_attributes(location, attributes.extended)
    else:
        status = lstat(location)
        if (status.st_uid, status.st_gid) != attributes.owner:
            user, group = attributes.owner
            with suppress(OSError):
                os.chown(location, user if os.geteuid() == 0 else -1, group, follow_symlinks=False)
    if sys.platform == "linux":
        with suppress(OSError):
            # It was inherited from the folder, and the file that is replaced may have had none.
            os.removexattr(location, _ACL, follow_symlinks=False)
        # The ACL last, since it can take away our right to set the others.
        for name, value in sorted(attributes.extended.items(), key=lambda item: item[0] == _ACL.encode()):
            try:
                os.setxattr(location, name, value, follow_symlinks=False)
            except OSError as failure:
                if failure.errno in (errno.ENOSPC, errno.EDQUOT):
                    raise


def give_to_owner_of_folder(location: bytes) -> None:
    """For what root puts back where nothing was."""
    if sys.platform != "win32" and os.geteuid() == 0:
        folder = lstat(os.path.dirname(location))
        with suppress(OSError):
            os.chown(location, folder.st_uid, folder.st_gid, follow_symlinks=False)
