"""The other processes that share the state folder: locks, which are running, and what work they have.

The operating system frees a lock when its owner dies.
"""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import anyio
import filelock
import msgspec

from dsh_takeback.adapters.durable import write_durably
from dsh_takeback.adapters.system.locations import plain
from dsh_takeback.handlers.core.ids import new_id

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


class ToolRun(msgspec.Struct, eq=False):
    """A tool that can write, from when it passes the gate until the timeline has a mark after its end."""

    worker: str
    step_id: str
    location: bytes | None
    """The file that it names. Without one it may write anywhere."""
    ended_ns: int = 0


class Lease(msgspec.Struct, eq=False):
    root: bytes
    session_id: str
    worker: str = ""
    """The message that its agents answer, from the mark at the start of their work to that at its end."""
    tools: list[ToolRun] = []
    had_jobs: bool = False
    """Since its last mark."""
    has_agents: bool = True
    """False while only background jobs run."""


def overlap(one: bytes, other: bytes) -> bool:
    one, other = os.path.join(plain(one), b""), os.path.join(plain(other), b"")
    return one.startswith(other) or other.startswith(one)


class Leases:
    """A process lists its work in `<owner>.json` and holds `<owner>.lock` for as long as it lives."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.owner = new_id()
        self.mine: list[Lease] = []
        self._lock: filelock.BaseFileLock | None = None

    def add(self, lease: Lease) -> None:
        self.mine.append(lease)
        self.save()

    def remove(self, lease: Lease) -> None:
        self.mine.remove(lease)
        self.save()

    def save(self) -> None:
        lock_path = self._folder / f"{self.owner}.lock"
        if not lock_path.exists():
            self._lock = try_lock(lock_path)
        write_durably(self._folder / f"{self.owner}.json", msgspec.json.encode(self.mine), sync=False)

    def others(self) -> list[Lease]:
        """The work of other living processes. What dead ones left is removed."""
        found: list[Lease] = []
        with suppress(FileNotFoundError):
            for name in os.listdir(self._folder):
                owner = name.removesuffix(".json")
                if owner not in (name, self.owner) and self.is_alive(owner):
                    with suppress(FileNotFoundError):
                        found += msgspec.json.decode((self._folder / name).read_bytes(), type=list[Lease])
        return found

    def around(self, root: bytes) -> list[Lease]:
        """Of all processes, in this folder and those that overlap it."""
        return [lease for lease in self.mine + self.others() if overlap(lease.root, root)]

    def workers(self, root: bytes) -> list[str]:
        return sorted(lease.worker for lease in self.around(root) if lease.worker)

    def is_alive(self, owner: str) -> bool:
        return owner == self.owner or _is_running(self._folder / f"{owner}.lock")

    def close(self) -> None:
        if self._lock:
            _leave(self._lock)


class Presence:
    """Each sidecar holds a lock for as long as it runs. Use this under the trash's lock only."""

    def __init__(self, locks: Path) -> None:
        self._mine = locks / f"host-{new_id()}.lock"
        self._lock: filelock.BaseFileLock | None = None

    def announce(self) -> None:
        if not self._mine.exists():
            self._lock = try_lock(self._mine)
        self.others_are_running()

    def others_are_running(self) -> bool:
        """Looks at every one, so that the files of all that have ended are removed."""
        others = set(self._mine.parent.glob("host-*.lock")) - {self._mine}
        running = [path for path in others if _is_running(path)]
        return bool(running)


def _is_running(lock_path: Path) -> bool:
    """Whether the process that holds this lock lives. The files of one that has ended are removed."""
    if (lock := try_lock(lock_path)) is None:
        return True
    _leave(lock)
    return False


def _leave(lock: filelock.BaseFileLock) -> None:
    lock.release()
    for path in Path(lock.lock_file).parent.glob(f"{Path(lock.lock_file).stem}.*"):
        with suppress(OSError):
            path.unlink()
