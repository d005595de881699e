"""Which files another program has open. If one were replaced, that program would go on with the old one."""

import errno
import os
import signal
import struct
import sys
from collections.abc import Collection
from contextlib import suppress

from dsh_takeback.adapters.system.changes import SHARING_VIOLATION, once_free
from dsh_takeback.adapters.system.statuses import READ_FLAGS
from dsh_takeback.handlers.scan.mounts import is_local
from dsh_takeback.handlers.store.paths import absolute

if sys.platform == "win32":
    from dsh_takeback.adapters.system import windows
else:
    import fcntl


def being_written(root: bytes, paths: Collection[bytes]) -> set[bytes]:
    """Those that are open for writing. macOS cannot tell cheaply."""
    leased = {path for path in paths if _is_open(absolute(root, path), to_write=True)}
    return leased if leased and _believes(root) else set()


def any_is_open(root: bytes, paths: Collection[bytes]) -> bool:
    """For the files of a database, which a program may write through a connection that is idle now."""
    verdicts = {
        location: _is_open(location, to_write=False) for location in (absolute(root, p) for p in paths)
    }
    if any(verdicts.values()) and _believes(root):
        return True
    unsure = {location for location, verdict in verdicts.items() if verdict is not False}
    return bool(unsure) and (any(map(_is_locked, unsure)) or _is_listed_as_open(unsure))


def _believes(root: bytes) -> bool:
    """A network file system refuses leases on files that nobody has open."""
    return sys.platform == "win32" or is_local(root)


def _is_open(location: bytes, *, to_write: bool) -> bool | None:
    """None if the system does not say."""
    if sys.platform == "linux":
        try:
            descriptor = os.open(location, READ_FLAGS)
        except OSError as failure:
            return False if failure.errno in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP) else None
        try:
            # A lease is refused while the file is open elsewhere. Its signal must not be a deadly one.
            fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK if to_write else fcntl.F_WRLCK)
            return False
        except OSError as failure:
            return True if isinstance(failure, BlockingIOError) else None
        finally:
            os.close(descriptor)
    elif sys.platform == "win32":
        try:
            sharing = windows.SHARE_READ | windows.SHARE_DELETE if to_write else 0
            os.close(once_free(windows.open_to_read, location, sharing))
            return False
        except OSError as failure:
            return failure.winerror == SHARING_VIOLATION
    else:
        return None


def _is_locked(location: bytes) -> bool:
    """This also sees programs of other users, in containers and on other machines."""
    if sys.platform != "win32":
        # The systems order the fields of `struct flock` differently. All but the type stay 0: the whole file.
        layout = struct.Struct("h30x" if sys.platform == "linux" else "20xh10x")
        with suppress(OSError), open(os.open(location, READ_FLAGS), "rb") as file:
            (found,) = layout.unpack(fcntl.fcntl(file, fcntl.F_GETLK, layout.pack(fcntl.F_WRLCK)))
            return bool(found != fcntl.F_UNLCK)
    return False


def _is_listed_as_open(locations: set[bytes]) -> bool:
    import psutil

    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if any(os.fsencode(file.path) in locations for file in process.open_files()):
                return True
    return False
