"""Times, in milliseconds as the catalog and the API hold them."""

import sys
import time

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
