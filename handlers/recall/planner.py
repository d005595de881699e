"""Turns the person's choices into a plan."""

import dataclasses
import os
from dataclasses import dataclass

import anyio.from_thread
import anyio.to_thread

from dsh_takeback.adapters.host import Conversation
from dsh_takeback.handlers.core.context import Context
from dsh_takeback.handlers.core.errors import NoCheckpoint
from dsh_takeback.handlers.core.ids import SnapshotId
from dsh_takeback.handlers.core.records import Checkpoint, Operation
from dsh_takeback.handlers.recall import plan
from dsh_takeback.handlers.recall.attribution import Step, summarise, trace
from dsh_takeback.handlers.recall.checkpoints import require_ready
from dsh_takeback.handlers.recall.groups import databases_of
from dsh_takeback.handlers.recall.hazards import Hazards, find_hazards, in_use
from dsh_takeback.handlers.recall.intent import Intent, intent_of
from dsh_takeback.handlers.recall.journal import Journal
from dsh_takeback.handlers.recall.later_writes import LaterWrites
from dsh_takeback.handlers.recall.selection import Selection
from dsh_takeback.handlers.recall.texts import Texts
from dsh_takeback.handlers.recall.timeline import Interval, Timeline, changes_between, workers_between
from dsh_takeback.handlers.recall.versions import workers_of
from dsh_takeback.handlers.recall.wire import By, Choices
from dsh_takeback.handlers.scan.databases import members
from dsh_takeback.handlers.store.compare import Comparison, compare, compare_present
from dsh_takeback.handlers.store.entries import Difference, ObjectId
from dsh_takeback.handlers.store.git import GitFailed
from dsh_takeback.handlers.store.manifest import STORED_ON_DEMAND, Snapshot
from dsh_takeback.handlers.store.paths import absolute, at_or_below
from dsh_takeback.handlers.store.repository import Store
from dsh_takeback.handlers.workspaces.registry import Workspaces
from dsh_takeback.handlers.workspaces.workspace import Workspace

_LARGE_FOR_OTHER_TOOLS = 1 << 20


@dataclass(frozen=True)
class FilePlan:
    checkpoint: Checkpoint
    present: Snapshot
    safety: Snapshot
    """The present, with the paths of the checkpoint that today's ignore rules hide."""
    texts: Texts
    replaced: bool
    """The folder is gone, or is not the one of the checkpoint."""
    changes: dict[bytes, Difference]
    candidates: dict[bytes, Difference]
    """All that differs, chosen or not."""
    uncovered: plan.Reasons
    by: dict[bytes, By]
    merged: set[bytes]
    hazards: Hazards
    in_use: plan.Reasons


class Planner:
    def __init__(self, context: Context, workspaces: Workspaces, timeline: Timeline) -> None:
        self._catalog = context.catalog
        self._workspaces = workspaces
        self._timeline = timeline

    def intent(self, workspace: Workspace, choices: Choices, conversation: Conversation | None) -> Intent:
        return intent_of(self._catalog, self._workspaces, workspace, choices, conversation)

    async def plan_files(
        self, intent: Intent, known: FilePlan | None = None, *, to_show: bool = False
    ) -> FilePlan:
        """For the holder of the lock. `known` is given back if the files are still as it saw them.

        A plan that is only `to_show` may rest on a glance, unless its choices need the files' content.
        """
        workspace = intent.workspace
        _, target_id = self._target(intent)
        may_glance = to_show and not (intent.choices.keep_others or intent.choices.hunks)
        present = (may_glance and await workspace.glance()) or await workspace.present(
            target_id, _written_by(intent.undoes)
        )
        # Again, since the snapshot may have found the store damaged.
        checkpoint, target_id = self._target(intent)
        if (
            known
            and known.present is known.safety
            and (known.present.tree, known.checkpoint) == (present.tree, checkpoint)
            and known.in_use == await anyio.to_thread.run_sync(in_use, workspace.root, known.hazards)
        ):
            return dataclasses.replace(known, present=present, safety=present)
        store = await workspace.store()
        try:
            present, safety, comparison = await self._compare(intent, store, present, checkpoint)
        except GitFailed as failure:
            await workspace.repair_if_damaged()
            raise NoCheckpoint(
                "The checkpoint cannot be read from the store: {cause}", cause=failure
            ) from None
        candidates, uncovered = plan.screen(comparison, workspace.policy())
        if comparison.after.foreign_rules is not None:
            # dsh-recall-plugin has tagged empty trees where git had failed, so one proves nothing.
            files, _ = await store.paths(target_id)
            candidates, unrecorded = plan.screen_imported(
                candidates,
                comparison,
                lambda path: os.lstat(absolute(workspace.root, path)).st_size > _LARGE_FOR_OTHER_TOOLS,
                is_empty=not files,
            )
            uncovered |= unrecorded
        identity = comparison.before.identity
        replaced = identity is None or comparison.after.identity not in (None, identity)

        def stored() -> set[ObjectId]:
            listing = anyio.from_thread.run(store.listing, target_id)
            return {oid for _, oid in listing.values()}

        def look_at_the_disk() -> tuple[Hazards, plan.Reasons]:
            taken_at = None if intent.undoes or replaced else checkpoint.time
            hazards = find_hazards(workspace.root, comparison, candidates, taken_at, stored)
            return hazards, in_use(workspace.root, hazards)

        hazards, open_now = await anyio.to_thread.run_sync(look_at_the_disk)
        histories = await self._trace(intent, store, checkpoint, present, candidates)
        unlisted = {
            *hazards.carried_along,
            *(at_or_below(hazards.spared, uncovered) if hazards.spared else ()),
        }
        uncovered = {path: reason for path, reason in uncovered.items() if path not in unlisted}
        uncovered |= dict.fromkeys(hazards.carried_along.values(), "moved")
        selection = Selection(
            comparison, hazards, open_now, histories, Texts(store), uncovered | hazards.spared
        )
        await selection.choose(intent.choices, _written_by(intent.undoes) if intent.undoes else None)
        return FilePlan(
            checkpoint,
            present,
            safety,
            selection.texts,
            replaced,
            selection.changes,
            hazards.candidates,
            selection.uncovered,
            {path: summarise(steps) for path, steps in histories.items()},
            selection.merged,
            hazards,
            open_now,
        )

    def _target(self, intent: Intent) -> tuple[Checkpoint, SnapshotId]:
        where = "id = ? OR message_id = ?"
        checkpoint = self._catalog.checkpoints.first(where, intent.checkpoint_id, intent.message_id)
        if not checkpoint and intent.undoes:
            raise NoCheckpoint("The files from before this recall are no longer kept.")
        if not checkpoint and not intent.message_id:
            raise NoCheckpoint("That checkpoint has been deleted.")
        checkpoint = require_ready(checkpoint)
        assert checkpoint.snapshot_id
        return checkpoint, checkpoint.snapshot_id

    async def _compare(
        self, intent: Intent, store: Store, present: Snapshot, checkpoint: Checkpoint
    ) -> tuple[Snapshot, Snapshot, Comparison]:
        assert checkpoint.snapshot_id
        target_id, written = checkpoint.snapshot_id, _written_by(intent.undoes)
        comparison = await compare_present(store, present, target_id)
        target = comparison.after
        later = await LaterWrites.since(self._catalog, store, checkpoint, target)
        wanted = {*comparison.differences, *target.seen, *written, *later.named}
        if databases := databases_of(comparison):
            wanted.update(*(members(each) for each in databases if not wanted.isdisjoint(members(each))))
        known = later.known
        hidden = [
            path
            for path, reason in present.manifest.hidden_among(wanted).items()
            if reason in STORED_ON_DEMAND and (path in known or not target.hides(path))
        ]
        if (hidden or known) and present.unstored is not None:
            return await self._compare(
                intent, store, await intent.workspace.present(target_id, written), checkpoint
            )
        safety = present
        if hidden:
            safety = await intent.workspace.supplement(present, sorted(hidden))
            comparison = await compare(store, safety.id, target_id)
        return present, safety, await later.added_to(comparison, store, safety.id)

    async def _trace(
        self,
        intent: Intent,
        store: Store,
        checkpoint: Checkpoint,
        present: Snapshot,
        candidates: plan.Differences,
    ) -> dict[bytes, list[Step]]:
        if not candidates or checkpoint.mark is None:
            return trace(candidates, (), ())
        marks, intervals = await self._timeline.since(store, intent.workspace.id, checkpoint.mark)
        if marks and marks[0].seq == checkpoint.mark and (last := marks[-1]).tree != present.tree:
            if last.tree == marks[0].tree:
                changes = [Difference(path, each.after, each.before) for path, each in candidates.items()]
            else:
                changes = await changes_between(store, last.snapshot_id, present.id) or []
                changes += present.unstored or ()
            workers = workers_between(last.after, self._workspaces.leases.workers(intent.workspace.root))
            intervals.append(Interval(workers, changes))
        if not intent.session_id:
            return trace(candidates, intervals, None)
        ours = workers_of(self._catalog, intent.session_id)
        return trace(
            candidates, intervals, ours.union(intent.conversation.message_ids if intent.conversation else ())
        )


def _written_by(operation: Operation | None) -> set[bytes]:
    return {change.path for change in Journal.of(operation).written} if operation else set()
