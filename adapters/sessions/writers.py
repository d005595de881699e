"""The lock that DSH 0.1.5 and later hold on a loaded session: a `flock`, or on Windows a named semaphore."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

LOCK_NAME = "session.lock"

if sys.platform == "win32":
    import ctypes
    import hashlib
    from ctypes import wintypes

    from dsh_takeback.adapters.system.locations import plain_text

    @contextmanager
    def keeping_writers_out(folder: Path) -> Iterator[bool]:
        """Gives False if another process holds the lock."""
        kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        kernel.CreateSemaphoreW.restype = wintypes.HANDLE
        digest = hashlib.sha256(plain_text(os.path.abspath(folder / LOCK_NAME)).lower().encode()).hexdigest()
        semaphore = wintypes.HANDLE(kernel.CreateSemaphoreW(None, 1, 1, f"Local\\dsh-session-lock-{digest}"))
        if not semaphore:
            raise ctypes.WinError(ctypes.get_last_error())
        taken = kernel.WaitForSingleObject(semaphore, 0) == 0
        try:
            yield taken
        finally:
            if taken:
                kernel.ReleaseSemaphore(semaphore, 1, None)
            kernel.CloseHandle(semaphore)

else:
    import fcntl

    @contextmanager
    def keeping_writers_out(folder: Path) -> Iterator[bool]:
        """Gives False if another process holds the lock. Unlike filelock, it creates and empties nothing."""
        lock = folder / LOCK_NAME
        try:
            # NFS grants an exclusive lock only on a descriptor that is open for writing.
            descriptor = os.open(
                lock, (os.O_RDWR if os.access(lock, os.W_OK) else os.O_RDONLY) | os.O_NONBLOCK
            )
        except FileNotFoundError:
            yield True
            return
        try:
            yield _take(descriptor)
        finally:
            os.close(descriptor)

    def _take(descriptor: int) -> bool:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True
