"""Ids, as the catalog and the API hold them."""

import os
import time
from typing import NewType

SnapshotId = NewType("SnapshotId", str)
"""Names a ref in a workspace's store. Later snapshots sort after earlier ones."""


def new_id() -> str:
    return os.urandom(8).hex()


def new_snapshot_id(after: SnapshotId | None) -> SnapshotId:
    """It sorts behind `after` even if the clock has been set back since."""
    moment = max(time.time_ns(), int(after[:16], 16) + 1 if after else 0)
    return SnapshotId(f"{moment:016x}{os.urandom(4).hex()}")
