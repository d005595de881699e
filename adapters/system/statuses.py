"""Looking at files and opening them, with the same meaning on every system."""

import os
import stat
import sys
from collections.abc import Generator

READ_FLAGS = os.O_RDONLY | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)

if sys.platform == "win32":
    from dsh_takeback.adapters.system import windows
    from dsh_takeback.adapters.system.changes import once_free
    from dsh_takeback.adapters.system.locations import literal

    fstat = windows.status_of

    def lstat(location: bytes) -> os.stat_result:
        return windows.status_at(literal(location), following=False)

    def stat_through_links(location: bytes) -> os.stat_result:
        return windows.status_at(literal(location), following=True)

    def statuses_in(folder: bytes) -> Generator[tuple[bytes, os.stat_result]]:
        """NTFS brings the entry of a file that is being written up to date only when a program closes it."""
        return windows.statuses_in(literal(folder))

    def descriptor_to_read(location: bytes) -> int:
        return once_free(windows.open_to_read, literal(location))

else:
    lstat, fstat, stat_through_links = os.lstat, os.fstat, os.stat

    def statuses_in(folder: bytes) -> Generator[tuple[bytes, os.stat_result]]:
        with os.scandir(folder) as entries:
            for entry in entries:
                yield entry.name, entry.stat(follow_symlinks=False)

    def descriptor_to_read(location: bytes) -> int:
        """Neither follows a link nor waits for a FIFO that has taken the file's place."""
        return os.open(location, READ_FLAGS)


def is_junction(status: os.stat_result) -> bool:
    """It is a folder to `stat`, but leads elsewhere."""
    return sys.platform == "win32" and status.st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT
