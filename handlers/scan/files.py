"""Reads a live file, and tells whether its stamp can be trusted."""

import os
import stat
import sys
import time
from collections.abc import Iterator
from typing import BinaryIO

from dsh_takeback.handlers.scan.stamps import stamp
from dsh_takeback.handlers.store.entries import CHUNK_BYTES, Entry, Hasher, ObjectId, object_id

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
