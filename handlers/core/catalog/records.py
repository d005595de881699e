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
RELEASED = SnapshotId("")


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
    kind: Literal["message", "named", "safety", "imported", "step"]
    """`safety` is the state that a recall or a version left. A `step` is made from its `StepRecord`."""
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
    """`RELEASED` once a limit has dropped a step, whose `changes` stay."""
    tree: str
    """Equal for marks between which nothing changed."""
    previous: int | None
    checkpoint_id: str | None
    """It is dropped with this checkpoint."""
    before: list[str]
    after: list[str]
    changes: bytes | None = None
    """The differences from the previous mark, once they have been worked out."""
    authors: bytes | None = None
    """Who can have made them. Format 1 has none, and counts all as the workers'."""
    time: int = 0
    is_within_turn: bool = False
    version: str | None = None
    """The session whose work has left the files so."""


class StepRecord(msgspec.Struct, kw_only=True):
    """Where in the timeline a step began. With neither a mark nor a reason it is pending."""

    id: str
    checkpoint_id: str
    """That of its message, with which it goes."""
    time: int
    rank: int
    mark: int | None = None
    reason: Notice | None = None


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
    step_id: str | None = None
    """Set if it goes back to a step of that message."""
    position: int | None = None
    """How many of the person's messages the fork holds."""
    undoes: str | None = None
    undone: bool = False
    safety_id: str | None = None
    changed: int = 0
    left_jobs: bool = False
    """Background jobs did not block it, and so do not block its undo."""
    journal: bytes = b""
    rank: int = 0

    @property
    def can_be_undone(self) -> bool:
        """As it is offered to people. The API also undoes an undo."""
        return self.kind == "recall" and self.state == "done" and not self.undone

    @property
    def point(self) -> str | None:
        """The step or message before which it cuts the conversation."""
        return self.step_id or self.message_id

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
