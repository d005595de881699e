"""What the disk says of one file: its content, whether its stamp can be trusted, and which file it is."""

import os
import stat
import struct
import sys
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from typing import BinaryIO

from dsh_takeback.adapters.system.file_systems import is_on_fat
from dsh_takeback.adapters.system.locations import is_real, literal
from dsh_takeback.adapters.system.statuses import descriptor_to_read, is_junction, lstat
from dsh_takeback.handlers.core.errors import Refused
from dsh_takeback.handlers.scan.stamps import stamp
from dsh_takeback.handlers.store.entries import CHUNK_BYTES, Entry, Hasher, Inode, ObjectId, object_id

DISTRUSTED = 0


def _is_coarse(time_ns: int) -> bool:
    """As all times are on FAT and exFAT."""
    return time_ns % 10_000_000 == 0


def trusted_stamp(status: os.stat_result, seen_at: int | None = None) -> int:
    """A second change within one tick of the file system's clock would leave the stamp as it is."""
    changed = status.st_ctime_ns
    is_coarse = _is_coarse(changed)
    if is_coarse and stat.S_ISDIR(status.st_mode):
        return DISTRUSTED  # FAT and exFAT do not date a folder anew when a name in it changes.
    tick = 2_000_000_000 if is_coarse else 20_000_000
    return stamp(status) if (seen_at or time.time_ns()) - changed > tick else DISTRUSTED


def is_plain_folder(status: os.stat_result) -> bool:
    return stat.S_ISDIR(status.st_mode) and not is_junction(status)


def open_to_read(location: bytes) -> BinaryIO:
    return open(location, "rb", buffering=0, opener=lambda *_: descriptor_to_read(location))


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
        status = lstat(location)
    except (FileNotFoundError, NotADirectoryError):
        return None
    if stat.S_ISLNK(status.st_mode):
        return Entry(stat.S_IFLNK, object_id(os.readlink(location)))
    if stat.S_ISREG(status.st_mode):
        with open_to_read(location) as file:
            oid = hash_file(file, status.st_size)
        if stamp(lstat(location)) == stamp(status):
            return Entry(status.st_mode, oid)
    return Entry(status.st_mode if is_plain_folder(status) else 0)


_FS_IOC_GETVERSION = 0x80087601
# From statx(2).
_AT_FDCWD, _AT_SYMLINK_NOFOLLOW, _STATX_BTIME = -100, 0x100, 0x800
_STATX = struct.Struct("I76xqI164x")


def identify(root: bytes, bound_for: bytes | None = None) -> str | None:
    """Tells this folder from another that is put at its path. None if there is none."""
    if not is_real(root):
        raise Refused("{workspace} now leads elsewhere through a link.", workspace=os.fsdecode(root))
    if not os.path.isdir(root := literal(root)):
        return None
    status = lstat(root)
    # A new folder often gets the inode of one just removed, so its birth or generation counts too.
    # NTFS has the generation in the number itself.
    birth: object = "" if sys.platform == "win32" else getattr(status, "st_birthtime", "")
    if sys.platform == "linux":
        import fcntl

        descriptor = os.open(root, os.O_RDONLY)
        with suppress(OSError):
            birth = fcntl.ioctl(descriptor, _FS_IOC_GETVERSION, bytes(8))[:4].hex()
        os.close(descriptor)
    if _is_coarse(status.st_ctime_ns) and is_on_fat(root):
        # Its number is made up at each mount. Without a birth, only its path tells it from others.
        return f"fat-{born_at(root, status) or zlib.crc32(bound_for or root)}"
    return f"{status.st_ino}-{birth}"


def is_same_folder(earlier: str, present: str) -> bool:
    """Of two identities. On Windows, those of store format 1 also have the time of birth."""
    return earlier == present or (
        sys.platform == "win32" and earlier.startswith(present) and present.endswith("-")
    )


def inode_of(location: bytes, status: os.stat_result) -> Inode:
    return status.st_ino, born_at(location, status)


def born_at(location: bytes, status: os.stat_result) -> int:
    """In nanoseconds, or 0 where the file system does not say."""
    if sys.platform == "linux":
        return _statx_birth()(location)
    elif sys.platform == "win32":
        with suppress(OSError):
            pythons = os.lstat(location)
            return int(getattr(pythons, "st_birthtime_ns", pythons.st_ctime_ns))
        return 0
    else:
        return int(getattr(status, "st_birthtime", 0) * 1e9)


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
