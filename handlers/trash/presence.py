"""Each sidecar holds a lock for as long as it runs. Use this under the trash's lock only."""

from contextlib import suppress
from pathlib import Path

import filelock

from dsh_takeback.handlers.core.ids import new_id
from dsh_takeback.handlers.core.locks import try_lock


class Presence:
    def __init__(self, locks: Path) -> None:
        self._mine = locks / f"host-{new_id()}.lock"
        self._lock: filelock.BaseFileLock | None = None

    def announce(self) -> None:
        if not self._mine.exists():
            self._lock = try_lock(self._mine)
        self.others_are_running()

    def others_are_running(self) -> bool:
        """Also removes the files of those that have ended."""
        running = False
        for path in set(self._mine.parent.glob("host-*.lock")) - {self._mine}:
            if lock := try_lock(path):
                lock.release()
                with suppress(OSError):
                    path.unlink()
            else:
                running = True
        return running
