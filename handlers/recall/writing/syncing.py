"""Makes what a recall has written durable, a batch at a time."""

import errno
import os
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from dsh_takeback.adapters.durable import empty_drive_cache, sync_folder
from dsh_takeback.adapters.system.statuses import READ_FLAGS
from dsh_takeback.handlers.scan.mounts import is_local

_THREADS = 8
_WORTH_SYNCING_ALL = 200


class EachFile:
    """Side by side, which costs a disk little more than one."""

    batch = 64

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(_THREADS)
        self._pending: list[Future[None]] = []

    def add(self, descriptor: int) -> None:
        """Takes over the descriptor."""
        self._pending.append(self._pool.submit(self._sync, descriptor))

    def add_folder(self, location: bytes) -> None:
        self._pending.append(self._pool.submit(_sync_if_possible, location))

    def wait(self) -> None:
        pending, self._pending = self._pending, []
        for each in pending:
            each.result()

    def close(self) -> None:
        self._pool.shutdown()

    def _sync(self, descriptor: int) -> None:
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


class _ByDevice(EachFile):
    """Keeps one descriptor of each device, for a call that syncs all of it."""

    def __init__(self) -> None:
        super().__init__()
        self._by_device: dict[int, int] = {}

    def add(self, descriptor: int) -> None:
        if self._by_device.setdefault(os.fstat(descriptor).st_dev, descriptor) != descriptor:
            os.close(descriptor)

    def add_folder(self, location: bytes) -> None:
        with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
            self.add(os.open(location, READ_FLAGS))

    def wait(self) -> None:
        super().wait()
        while self._by_device:
            descriptor = self._by_device.popitem()[1]
            try:
                self._sync_device(descriptor)
            finally:
                os.close(descriptor)

    def close(self) -> None:
        while self._by_device:
            os.close(self._by_device.popitem()[1])
        super().close()

    def _sync_device(self, descriptor: int) -> None:
        raise NotImplementedError


class WholeFileSystems(_ByDevice):
    """For Linux: one `syncfs` in place of hundreds of syncs. It waits for the writes of others too.

    Without it, a recall of 300 files takes 1.2 times as long, and one of 5,000 files 1.8 times.
    """

    batch = 1024

    def _sync_device(self, descriptor: int) -> None:
        import ctypes

        if ctypes.CDLL(None, use_errno=True).syncfs(descriptor):
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


class OneFlush(_ByDevice):
    """For macOS: each file is handed to the drive, which is then told once to empty its cache."""

    def add(self, descriptor: int) -> None:
        EachFile.add(self, os.dup(descriptor))
        super().add(descriptor)

    def add_folder(self, location: bytes) -> None:
        EachFile.add_folder(self, location)
        with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
            super().add(os.open(location, READ_FLAGS))

    def _sync_device(self, descriptor: int) -> None:
        empty_drive_cache(descriptor)


def _sync_if_possible(folder: bytes) -> None:
    """It may have gone."""
    try:
        sync_folder(folder, os.fsync)
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        pass
    except OSError as failure:
        if failure.errno != errno.ELOOP:
            raise


def syncer_for(root: bytes, count: int) -> EachFile:
    if sys.platform == "darwin":
        return OneFlush()
    return WholeFileSystems() if count > _WORTH_SYNCING_ALL and is_local(root) else EachFile()
