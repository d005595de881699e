"""The requests, answers and events of recall. docs/api.md says what they mean."""

from collections.abc import Sequence
from typing import Annotated, Literal

import msgspec

from dsh_takeback.adapters.messages import Attachment
from dsh_takeback.adapters.notice import Notice
from dsh_takeback.handlers.core.catalog.records import Scope
from dsh_takeback.handlers.core.context import Answer, Request
from dsh_takeback.handlers.core.events import Result
from dsh_takeback.handlers.store.entries import Kind
from dsh_takeback.handlers.store.git_state import What

Id = Annotated[str, msgspec.Meta(min_length=1, max_length=256)]
By = Literal["agent", "other-session", "job", "outside", "mixed", "unknown"]
Since = Literal["same", "changed", "deleted", "added", "unknown"]
Action = Literal["modify", "restore", "delete"]
Change = Literal["added", "modified", "deleted"]


class SessionRequest(Request, frozen=True):
    session_id: Id


class CreateRequest(SessionRequest, frozen=True):
    label: str | None = None


class Choices(Request, frozen=True, kw_only=True):
    message_id: Id | None = None
    checkpoint_id: Id | None = None
    operation_id: Id | None = None
    step_id: Id | None = None
    scope: Scope | None = None
    paths: tuple[str, ...] | None = None
    hunks: dict[str, tuple[str, ...]] | None = None
    skip: tuple[str, ...] = ()
    keep_others: bool | Literal["auto"] = False
    only: bool = False
    leave_jobs: bool = False
    repository: bool | Literal["auto"] | None = None
    edit: str | None = None


class PreviewRequest(Choices, frozen=True, kw_only=True):
    session_id: Id
    follows: Id | None = None
    or_conversation: bool = False


class ApplyRequest(Request, frozen=True):
    plan_id: Id
    acknowledged: bool = False


class DiffRequest(Request, frozen=True):
    plan_id: Id
    path: str


class UndoRequest(Request, frozen=True):
    operation_id: Id


class OutcomeRequest(Request, frozen=True):
    plan_id: Id | None = None
    undoes: Id | None = None


class StopRequest(SessionRequest, frozen=True):
    leave_jobs: bool = False


class StepsRequest(SessionRequest, frozen=True):
    message_id: Id


class CallRequest(SessionRequest, frozen=True):
    call_id: Id


class StepDiffRequest(SessionRequest, frozen=True):
    step_id: Id
    path: str


class AttachmentRequest(SessionRequest, frozen=True):
    attachment_id: Id


class SwitchRequest(SessionRequest, frozen=True):
    to_session_id: Id


class TargetRequest(SessionRequest, frozen=True):
    name: Literal["recall", "undo-recall"]


class CommandRequest(SessionRequest, frozen=True):
    name: Literal["checkpoint", "recall", "undo-recall"]
    input: str = ""


class CheckpointItem(Answer, frozen=True):
    id: str
    kind: str
    message_id: str | None
    label: str | None
    state: str
    reason: Notice | None
    time: int


class PlannedChange(Answer, frozen=True):
    path: str
    action: Action
    by: By
    kind: Kind
    merged: bool


class Uncovered(Answer, frozen=True):
    path: str
    reason: str
    pickable: bool
    by: By | None
    since: Since
    rebuildable: bool
    routine: bool


class RepositoryRow(Answer, frozen=True, kw_only=True):
    path: str
    what: What
    name: str | None
    before: str | None
    after: str | None
    by: By
    possible: bool
    reason: Notice | None
    chosen: bool
    summary: Notice
    commits: list[str]


class Blocker(Answer, frozen=True):
    session_id: str
    kind: Literal["turn", "subagent", "job", "process"]
    label: str
    stoppable: bool


class Preview(Answer, frozen=True):
    plan_id: str
    scope: Scope
    changes: list[PlannedChange]
    uncovered: list[Uncovered]
    warnings: list[Notice]
    blockers: list[Blocker]
    left_running: Sequence[Blocker] = ()
    keep_others: bool = False
    others: int = 0
    outdates: bool = False
    no_checkpoint: Notice | None = None
    repository: Sequence[RepositoryRow] = ()
    with_repository: bool = False


class CommandTarget(Answer, frozen=True):
    message_id: str | None
    operation_id: str | None
    text: str


class Draft(Answer, frozen=True):
    session_id: str
    text: str
    attachments: list[Attachment]


class Applied(Answer, frozen=True):
    operation_id: str
    session_id: str | None
    changed: int
    draft: Draft | None
    warnings: list[Notice]
    repository: Sequence[Notice] = ()


class Hunk(Answer, frozen=True):
    id: str
    old_start: int
    new_start: int
    lines: list[str]


class Side(Answer, frozen=True):
    kind: Kind
    mode: int
    bytes: int
    target: str | None


class Diff(Answer, frozen=True):
    kind: Literal["text", "binary", "large", "link", "mode", "folder"]
    added: int
    removed: int
    hunks: list[Hunk]
    before: Side | None
    after: Side | None


class OperationItem(Answer, frozen=True):
    id: str
    kind: str
    time: int
    scope: Scope
    changed: int
    undone: bool
    shown_session_id: str | None


class PathChange(Answer, frozen=True):
    path: str
    action: Change


class HistoryItem(Answer, frozen=True, kw_only=True):
    id: str
    kind: Literal["message", "named", "recall", "undo"]
    time: int
    text: str
    message_id: str | None
    checkpoint_id: str | None
    operation_id: str | None = None
    step_id: str | None = None
    steps: int = 0
    undoable: bool = False
    with_repository: bool = False
    state: str
    changed: int
    changes: list[PathChange]


class StepItem(Answer, frozen=True, kw_only=True):
    id: str
    message_id: str
    number: int
    tools: tuple[str, ...]
    summary: str
    state: str
    reason: Notice | None
    fallback_id: str | None
    changed: int = 0
    changes: Sequence[PathChange] = ()


class Versions(Answer, frozen=True):
    message_id: str | None
    current: int
    session_ids: list[str]


class Switched(Answer, frozen=True):
    session_id: str
    checkpoint_id: str | None
    warnings: list[Notice]


class CheckpointPending(Result, frozen=True, tag="checkpoint.pending"):
    session_id: str | None
    checkpoint_id: str
    message_id: str | None


class CheckpointReady(CheckpointPending, frozen=True, tag="checkpoint.ready"):
    pass


class CheckpointFailed(CheckpointPending, frozen=True, tag="checkpoint.failed"):
    reason: Notice


class StepsChanged(Result, frozen=True, tag="steps.changed"):
    session_id: str


class Forked(Result, frozen=True, tag="session.forked"):
    session_id: str
    parent_id: str


class VersionSwitched(Result, frozen=True, tag="version.switched"):
    session_id: str
    shown_session_id: str


class RecallCompleted(Result, frozen=True, tag="recall.completed"):
    operation_id: str
    kind: str
    session_id: str | None
    shown_session_id: str | None
