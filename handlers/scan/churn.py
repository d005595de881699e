"""Keeps a large file that changes at every step from being stored at every step."""

import os

from dsh_takeback.handlers.scan.stamps import stamp

LARGE_BYTES = 1 << 20


class Churn:
    """For one message. A file is stored at its first change, and again once it has rested for a step."""

    def __init__(self) -> None:
        self._step = 0
        self._changes: dict[bytes, tuple[int, int, bool]] = {}
        """Of each file's latest change: the stamp, the step, and whether it followed another."""

    def next_step(self) -> None:
        self._step += 1

    def defers(self, path: bytes, status: os.stat_result) -> bool:
        if status.st_size <= LARGE_BYTES:
            return False
        known, step, is_repeated = self._changes.get(path, (None, None, False))
        if known != stamp(status):
            step, is_repeated = self._step, step is not None and step >= self._step - 1
            self._changes[path] = stamp(status), step, is_repeated
        return is_repeated and step == self._step
