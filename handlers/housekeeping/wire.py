"""The requests, answers and events of docs/api.md."""

from typing import Annotated, Any, Literal

import msgspec

from dsh_takeback.adapters.notice import Notice
from dsh_takeback.handlers.core.context import Answer, Request
from dsh_takeback.handlers.core.events import Result
from dsh_takeback.handlers.core.settings import Settings

# The names of facts in the catalog.
LAST_HOST = "last-host"
IMPORT_ANSWERED = "import-answered"


class SettingsChanged(Result, frozen=True, tag="settings.changed"):
    pass


class StorageChanged(Result, frozen=True, tag="storage.changed"):
    pass


class UpdateRequest(Request, frozen=True):
    changes: dict[str, Any]


class ExcludesRequest(Request, frozen=True):
    text: str
    previous: str | None = None
    """What the editor began with."""


class SettingsAnswer(Answer, frozen=True):
    values: Settings
    defaults: Settings
    overridden: list[str]
    broken: Notice | None
    excludes: str
    excludes_broken: Notice | None


class WorkspaceLoss(Answer, frozen=True):
    path: str
    checkpoints: int


class Losses(Answer, frozen=True):
    deletes: bool
    workspaces: list[WorkspaceLoss]
    sessions: list[str]
    """The titles of those that would be purged."""
    excess_bytes: int
    """By how much the stores would be too large. Packing them may make up for some of it."""


class HeldItem(Answer, frozen=True):
    path: str
    checkpoints: int
    files: int
    paths: list[str]
    more_paths: int


class HeldAnswer(Answer, frozen=True):
    version: str
    """Stands for the patterns by which this was worked out."""
    items: list[HeldItem]
    failed: list[Notice]


class RemovalRequest(Request, frozen=True):
    version: str


class OfferAnswer(Request, frozen=True):
    accept: bool


class WorkspaceRequest(Request, frozen=True):
    workspace_id: str


class DeleteRequest(WorkspaceRequest, frozen=True):
    checkpoint_ids: list[str] | None = None
    session_id: str | None = None
    all: bool = False


class FileRequest(Request, frozen=True):
    file_id: str


class DamagedRequest(Request, frozen=True):
    damaged_id: str


class StoreItem(Answer, frozen=True):
    id: str
    path: str
    bytes: int
    checkpoints: int
    folder_missing: bool
    store_missing: bool


class DamagedItem(Answer, frozen=True):
    id: str
    path: str
    bytes: int


class Usage(Answer, frozen=True):
    bytes: int
    limit: int
    items: list[StoreItem]
    damaged: list[DamagedItem]


class StoredCheckpoint(Answer, frozen=True):
    id: str
    kind: str
    time: int
    label: str | None
    position: int | None
    """Of its message among the person's, from 1."""


class SessionItem(Answer, frozen=True):
    id: str | None
    """None for the checkpoints that belong to no session."""
    title: str
    checkpoints: list[StoredCheckpoint]


class FileItem(Answer, frozen=True):
    id: str
    """Stands for the path's exact bytes."""
    path: str
    bytes: int
    excluded: bool


class Contents(Answer, frozen=True):
    sessions: list[SessionItem]
    largest: list[FileItem]


class Cleaned(msgspec.Struct):
    freed: int = 0
    dropped: int = 0
    failed: list[Notice] = []
    warnings: list[Notice] = []


State = Literal["ok", "warning", "problem"]


class Check(Answer, frozen=True):
    name: str
    state: State
    detail: Notice
    advice: Notice | None = None


class Report(Answer, frozen=True):
    checks: list[Check]
    text: str
    """All of it in English, for a bug report."""


class Importable(msgspec.Struct, frozen=True, omit_defaults=True):
    sources: list[str]
    offered: bool
    """There is a source, and the person has neither imported nor declined."""
    excludes: list[str] = []
    """The other plugin's patterns that are on offer."""


class Skipped(Answer, frozen=True):
    item: str
    reason: Notice


class Imported(msgspec.Struct):
    checkpoints: int = 0
    sessions: int = 0
    known: int = 0
    """Imported before, or with a checkpoint of ours."""
    skipped: list[Skipped] = []
    excludes: list[str] | msgspec.UnsetType = msgspec.UNSET


class CoverageItem(Answer, frozen=True, kw_only=True):
    id: str
    path: str
    is_folder: bool
    reason: str | None
    """None if the person has chosen to cover it."""
    rebuildable: bool
    coverable: bool
    bytes: int
    files: int
    at_least: bool


class CoverageList(Answer, frozen=True):
    items: list[CoverageItem]
    more: int


class CoverageChoice(WorkspaceRequest, frozen=True):
    file_id: str
    treatment: Literal["cover", "never", "default"]


class Examination(Request, frozen=True):
    page_lacks: Annotated[tuple[str, ...], msgspec.Meta(max_length=50)] = ()
    """The slots that the asking page could not draw in, each with the cause."""
