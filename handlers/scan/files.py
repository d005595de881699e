"""What the disk says of one file: its content, whether its stamp can be trusted, and which file it is."""

import os
import stat
import struct
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from typing import BinaryIO

from dsh_takeback.handlers.core.errors import Refused
from dsh_takeback.handlers.scan.stamps import stamp
from dsh_takeback.handlers.store.entries import CHUNK_BYTES, Entry, Hasher, Inode, ObjectId, object_id

DISTRUSTED = 0


def changed_at(status: os.stat_result) -> int:
    # Windows has the time of creation in place of ctime.
    return max(status.st_mtime_ns, status.st_ctime_ns) if sys.platform == "win32" else status.st_ctime_ns


def trusted_stamp(status: os.stat_result, seen_at: int | None = None) -> int:
    """A second change within one tick of the file system's clock would leave the stamp as it is."""
    changed = changed_at(status)
    is_coarse = changed % 10_000_000 == 0
    if is_coarse and stat.S_ISDIR(status.st_mode):
        return DISTRUSTED  # FAT and exFAT do not date a folder anew when a name in it changes.
    tick = 2_000_000_000 if is_coarse else 20_000_000
    return stamp(status) if (seen_at or time.time_ns()) - changed > tick else DISTRUSTED


def is_plain_folder(status: os.stat_result) -> bool:
    """A junction is a folder to `stat`, but leads elsewhere."""
    if sys.platform == "win32" and status.st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT:
        return False
    return stat.S_ISDIR(status.st_mode)


READ_FLAGS = os.O_RDONLY | sum(getattr(os, flag, 0) for flag in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))


def open_to_read(location: bytes) -> BinaryIO:
    """Neither follows a link nor waits for a FIFO that has taken the file's place."""
    return open(location, "rb", buffering=0, opener=lambda path, _: os.open(path, READ_FLAGS))


def chunks_of(file: BinaryIO, size: int) -> Iterator[bytes]:
    """Exactly `size` bytes. A file that has shrunk is padded; its stamp tells the caller so."""
    while size:
        wanted = min(size, CHUNK_BYTES)
        chunk = file.read(wanted) or bytes(wanted)
        size -= len(chunk)
        yield chunk


def hash_file(file: BinaryIO, size: int) -> ObjectId:
    hasher = Hasher(size)
    for chunk in chunks_of(file, size):
        hasher.update(chunk)
    return hasher.oid()


def look(location: bytes) -> Entry | None:
    """What is there now, by content. Anything that we cannot store equals no stored entry."""
    try:
        status = os.lstat(location)
    except (FileNotFoundError, NotADirectoryError):
        return None
    if stat.S_ISLNK(status.st_mode):
        return Entry(stat.S_IFLNK, object_id(os.readlink(location)))
    if stat.S_ISREG(status.st_mode):
        with open_to_read(location) as file:
            oid = hash_file(file, status.st_size)
        if stamp(os.lstat(location)) == stamp(status):
            return Entry(status.st_mode, oid)
    return Entry(status.st_mode if is_plain_folder(status) else 0)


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
