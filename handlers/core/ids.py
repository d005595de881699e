"""Ids and times, as the catalog and the API hold them. Times are in milliseconds."""

import os
import sys
import time
from typing import NewType

HOUR_MS = 3_600_000
DAY_MS = 24 * HOUR_MS
CLOCK_SLACK_MS = HOUR_MS
"""Two clocks that differ by less than this count as agreeing."""


def now() -> int:
    return time.time_ns() // 1_000_000


def booted_at() -> int:
    """When the machine started, by today's clock. Time spent asleep does not move it."""
    if sys.platform == "win32":
        return now() - int(time.monotonic() * 1000)
    if sys.platform == "linux":
        return now() - int(time.clock_gettime(time.CLOCK_BOOTTIME) * 1000)
    return now() - int(time.clock_gettime(time.CLOCK_MONOTONIC) * 1000)


SnapshotId = NewType("SnapshotId", str)
"""Names a ref in a workspace's store. Later snapshots sort after earlier ones."""


def new_id() -> str:
    return os.urandom(8).hex()


def new_snapshot_id(after: SnapshotId | None) -> SnapshotId:
    """It sorts behind `after` even if the clock has been set back since."""
    moment = max(time.time_ns(), int(after[:16], 16) + 1 if after else 0)
    return SnapshotId(f"{moment:016x}{os.urandom(4).hex()}")
