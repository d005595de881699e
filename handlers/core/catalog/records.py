"""The rows of the catalog. A table has one column for each field of its record."""

import os
from pathlib import Path
from typing import Literal

import msgspec

from dsh_takeback.adapters.notice import Notice
from dsh_takeback.handlers.core.ids import SnapshotId

Scope = Literal["both", "files", "conversation"]

PURGED = ""
"""Stands in for the id of a session that is gone. None means that there never was one."""


class WorkspaceRecord(msgspec.Struct):
    id: str
    root: bytes
    store: bytes
    """Where its repository is, which a change of `storeRoot` does not alter."""

    @property
    def store_path(self) -> Path:
        return Path(os.fsdecode(self.store))


class Checkpoint(msgspec.Struct, kw_only=True):
    id: str
    workspace_id: str
    kind: Literal["message", "named", "safety", "imported"]
    """`safety` is the state that a recall or a switch of versions left."""
    time: int
    state: Literal["pending", "ready", "failed"] = "pending"
    reason: Notice | None = None
    snapshot_id: SnapshotId | None = None
    message_id: str | None = None
    label: str | None = None
    session_id: str | None = None
    """The session in which it was taken."""
    held_by: str | None = None
    """It lives while any session holds this message."""
    mark: int | None = None
    concurrent: bool = False
    """Other work was running in the workspace."""
    owner: str | None = None
    """The process that is taking it."""
    rank: int = 0
    """Orders checkpoints and operations, which `time` does not once the clock has been set back."""
    supplemented: bool = False
    """Paths were added to its snapshot for a tool that was about to write them."""

    def __post_init__(self) -> None:
        # One that was imported, or described by format 1, has only its time.
        self.rank = self.rank or self.time


class Mark(msgspec.Struct, kw_only=True):
    """A point in a workspace's timeline, with who was at work just before and just after it.

    A worker is the id of the message being answered, or of a recall that is writing.
    """

    seq: int | None = None
    workspace_id: str
    snapshot_id: SnapshotId
    tree: str
    """Equal for marks between which nothing changed."""
    previous: int | None
    checkpoint_id: str | None
    """It is dropped with this checkpoint."""
    before: list[str]
    after: list[str]
    changes: bytes | None = None
    """The differences from the previous mark, once they have been worked out."""


class Operation(msgspec.Struct, kw_only=True):
    """A recall or an undo. While it is not `done`, the row is its journal."""

    id: str
    workspace_id: str
    kind: Literal["recall", "undo"]
    state: Literal["writing", "switching", "done"]
    scope: Scope
    time: int
    session_id: str | None
    result_session_id: str | None = None
    message_id: str | None = None
    position: int | None = None
    """How many of the person's messages come before the recalled one."""
    undoes: str | None = None
    undone: bool = False
    safety_id: str | None = None
    changed: int = 0
    journal: bytes = b""
    rank: int = 0

    @property
    def can_be_undone(self) -> bool:
        """As it is offered to people. The API also undoes an undo."""
        return self.kind == "recall" and self.state == "done" and not self.undone

    @property
    def shown_session_id(self) -> str | None:
        """The session that the person sees after it."""
        return self.result_session_id or self.session_id


class Pin(msgspec.Struct):
    """Keeps a snapshot that an open plan uses."""

    snapshot_id: SnapshotId
    workspace_id: str
    session_id: str | None
    until: int


class TrashRow(msgspec.Struct):
    id: str
    deleted_at: int
    record: bytes
