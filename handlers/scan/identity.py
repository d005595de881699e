"""Tells a file or folder from another that has its name, and recognises it under a new one."""

import os
import struct
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache

from dsh_takeback.handlers.core.errors import Refused
from dsh_takeback.handlers.store.entries import Inode

_FS_IOC_GETVERSION = 0x80087601
# From statx(2).
_AT_FDCWD, _AT_SYMLINK_NOFOLLOW, _STATX_BTIME = -100, 0x100, 0x800
_STATX = struct.Struct("I76xqI164x")


def identify(root: bytes) -> str | None:
    """Tells this folder from another that is put at its path. None if there is none."""
    if os.path.realpath(root) != root:
        raise Refused("{workspace} now leads elsewhere through a link.", workspace=os.fsdecode(root))
    if not os.path.isdir(root):
        return None
    status = os.stat(root)
    # A new folder often gets the inode of one just removed, so its birth or generation counts too.
    birth: object = getattr(status, "st_birthtime", "")
    if sys.platform == "linux":
        import fcntl

        descriptor = os.open(root, os.O_RDONLY)
        with suppress(OSError):
            birth = fcntl.ioctl(descriptor, _FS_IOC_GETVERSION, bytes(8))[:4].hex()
        os.close(descriptor)
    return f"{status.st_ino}-{birth}"


def inode_of(location: bytes, status: os.stat_result) -> Inode:
    return status.st_ino, born_at(location, status)


def born_at(location: bytes, status: os.stat_result) -> int:
    """In nanoseconds, or 0 where the file system does not say."""
    if sys.platform == "linux":
        return _statx_birth()(location)
    else:
        return int(getattr(status, "st_birthtime", status.st_ctime if sys.platform == "win32" else 0) * 1e9)


@cache
def _statx_birth() -> Callable[[bytes], int]:
    """Python's `stat` has no time of birth on Linux."""
    import ctypes

    statx = getattr(ctypes.CDLL(None), "statx", None)

    def birth(location: bytes) -> int:
        answer = ctypes.create_string_buffer(_STATX.size)
        if not statx or statx(_AT_FDCWD, location, _AT_SYMLINK_NOFOLLOW, _STATX_BTIME, answer):
            return 0
        known, seconds, nanoseconds = _STATX.unpack(answer.raw)
        return int(seconds * 1_000_000_000 + nanoseconds) if known & _STATX_BTIME else 0

    return birth
