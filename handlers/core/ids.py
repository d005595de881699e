"""Ids and times, as the catalog and the API hold them."""

import os
import time
from typing import NewType

SnapshotId = NewType("SnapshotId", str)
"""Names a ref in a workspace's store. Later snapshots sort after earlier ones."""


def new_id() -> str:
    return os.urandom(8).hex()


def new_snapshot_id() -> SnapshotId:
    return SnapshotId(f"{time.time_ns():016x}{os.urandom(4).hex()}")


def now() -> int:
    return time.time_ns() // 1_000_000
