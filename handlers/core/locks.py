"""Locks between processes. The operating system frees them when their owner dies."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import anyio
import filelock

_RETRY_SECONDS = 0.01


def try_lock(path: Path) -> filelock.BaseFileLock | None:
    lock = filelock.FileLock(path, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        return None
    return lock


@asynccontextmanager
async def file_lock(path: Path) -> AsyncIterator[None]:
    # A blocking flock could not be cancelled, so a lock that another process holds is tried again.
    while (lock := try_lock(path)) is None:
        await anyio.sleep(_RETRY_SECONDS)
    try:
        yield
    finally:
        lock.release()
