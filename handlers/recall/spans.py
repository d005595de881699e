"""What changed from a checkpoint to the present, or to another checkpoint."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple

from dsh_takeback.adapters.notice import Notice
from dsh_takeback.handlers.core.ids import SnapshotId
from dsh_takeback.handlers.core.records import Checkpoint
from dsh_takeback.handlers.recall.plan import Reasons, left_out_of
from dsh_takeback.handlers.recall.planner import Planner
from dsh_takeback.handlers.recall.plans import Plans
from dsh_takeback.handlers.recall.wire import Choices
from dsh_takeback.handlers.store.compare import compare
from dsh_takeback.handlers.store.entries import Difference
from dsh_takeback.handlers.store.repository import Store
from dsh_takeback.handlers.workspaces.workspace import Workspace


class Span(NamedTuple):
    store: Store
    before_id: SnapshotId
    after_id: SnapshotId
    differences: list[Difference]
    uncovered: Reasons
    warnings: list[Notice]


@asynccontextmanager
async def since(
    planner: Planner, plans: Plans, workspace: Workspace, checkpoint: Checkpoint
) -> AsyncIterator[Span]:
    """By way of a plan, so that it shows the very paths that a recall would consider."""
    intent = planner.intent(workspace, Choices(checkpoint_id=checkpoint.id), None)
    async with plans.previewing(intent) as (preview, files):
        store = await workspace.stored()
        assert store and files.checkpoint.snapshot_id
        yield Span(
            store,
            files.checkpoint.snapshot_id,
            files.safety.id,
            [Difference(path, each.after, each.before) for path, each in files.candidates.items()],
            {path: reason for path, reason in files.uncovered.items() if path not in files.candidates},
            [warning for warning in preview.warnings if warning.code == "workspace-replaced"],
        )


async def between(workspace: Workspace, earlier: Checkpoint, later: Checkpoint) -> Span:
    assert earlier.snapshot_id and later.snapshot_id
    async with workspace.locked():
        store = await workspace.store()
        comparison = await compare(store, earlier.snapshot_id, later.snapshot_id)
    return Span(
        store, earlier.snapshot_id, later.snapshot_id, list(comparison.known()), left_out_of(comparison), []
    )
