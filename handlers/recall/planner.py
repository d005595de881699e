"""Turns the person's choices into a plan."""

import dataclasses
import os
from collections.abc import Collection
from dataclasses import dataclass, field

from dsh_takeback.adapters.host import Conversation
from dsh_takeback.handlers.core.errors import BadRequest, NoCheckpoint
from dsh_takeback.handlers.core.feature import Context
from dsh_takeback.handlers.core.ids import SnapshotId
from dsh_takeback.handlers.core.records import Checkpoint, OperationRecord
from dsh_takeback.handlers.recall import lineage, plan
from dsh_takeback.handlers.recall.attribution import Step, summarise, trace
from dsh_takeback.handlers.recall.checkpoints import require_ready
from dsh_takeback.handlers.recall.intent import Intent, intent_of
from dsh_takeback.handlers.recall.journal import Journal
from dsh_takeback.handlers.recall.texts import Conflict, Texts
from dsh_takeback.handlers.recall.timeline import Interval, Timeline, changes_between, workers_between
from dsh_takeback.handlers.recall.wire import By, Choices
from dsh_takeback.handlers.snapshots.compare import Comparison, compare, compare_present
from dsh_takeback.handlers.snapshots.entries import Difference, is_folder
from dsh_takeback.handlers.snapshots.git import GitFailed
from dsh_takeback.handlers.snapshots.manifest import HIDDEN_BY_IGNORE_RULES, Snapshot
from dsh_takeback.handlers.snapshots.paths import absolute, ancestors, shown
from dsh_takeback.handlers.snapshots.store import Store
from dsh_takeback.handlers.snapshots.workspace import Workspace
from dsh_takeback.handlers.snapshots.workspaces import Workspaces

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
    merged: set[bytes] = field(default_factory=set)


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
        self._target(intent)
        may_glance = to_show and not (intent.choices.keep_others or intent.choices.hunks)
        present = (may_glance and await workspace.glance()) or await workspace.present()
        # Again, since the snapshot may have found the store damaged.
        checkpoint, target_id = self._target(intent)
        if (
            known
            and known.present is known.safety
            and (known.present.tree, known.checkpoint) == (present.tree, checkpoint)
        ):
            return dataclasses.replace(known, present=present, safety=present)
        store = await workspace.store()
        try:
            present, safety, comparison = await self._compare(intent, store, present, target_id)
        except GitFailed as failure:
            await workspace.set_aside_if_damaged()
            raise NoCheckpoint(
                "The checkpoint cannot be read from the store: {cause}", cause=failure
            ) from None
        candidates, uncovered = plan.screen(comparison, workspace.policy())
        if comparison.after.foreign_rules is not None:
            candidates, unrecorded = plan.screen_imported(
                candidates,
                comparison,
                lambda path: os.lstat(absolute(workspace.root, path)).st_size > _LARGE_FOR_OTHER_TOOLS,
            )
            uncovered |= unrecorded
        histories = await self._trace(intent, store, checkpoint, present, comparison, candidates)
        identity = comparison.before.identity
        draft = FilePlan(
            checkpoint,
            present,
            safety,
            Texts(store),
            replaced=identity is None or comparison.after.identity not in (None, identity),
            changes={},
            candidates=candidates,
            uncovered=uncovered,
            by={path: summarise(steps) for path, steps in histories.items()},
        )
        await self._choose(intent, draft, comparison, histories)
        return draft

    def _target(self, intent: Intent) -> tuple[Checkpoint, SnapshotId]:
        where = "id = ? OR message_id = ?"
        checkpoint = self._catalog.checkpoints.first(where, intent.checkpoint_id, intent.message_id)
        if not checkpoint and not intent.message_id:
            raise NoCheckpoint("That checkpoint has been deleted.")
        checkpoint = require_ready(checkpoint)
        assert checkpoint.snapshot_id
        return checkpoint, checkpoint.snapshot_id

    async def _compare(
        self, intent: Intent, store: Store, present: Snapshot, target_id: SnapshotId
    ) -> tuple[Snapshot, Snapshot, Comparison]:
        comparison = await compare_present(store, present, target_id)
        target = comparison.after
        wanted = {*comparison.differences, *target.seen, *_written_by(intent.undoes)}
        hidden = [
            path
            for path in sorted(wanted)
            if present.manifest.hides(path) in HIDDEN_BY_IGNORE_RULES and not target.hides(path)
        ]
        if not hidden:
            return present, present, comparison
        if present.unstored is not None:
            return await self._compare(intent, store, await intent.workspace.present(), target_id)
        safety = await intent.workspace.supplement(present, hidden, same_moment=True)
        return present, safety, await compare(store, safety.id, target_id)

    async def _trace(
        self,
        intent: Intent,
        store: Store,
        checkpoint: Checkpoint,
        present: Snapshot,
        comparison: Comparison,
        candidates: plan.Differences,
    ) -> dict[bytes, list[Step]]:
        if not candidates or checkpoint.mark is None:
            return trace(candidates, (), ())
        marks, intervals = await self._timeline.since(store, intent.workspace.id, checkpoint.mark)
        if marks and marks[0].seq == checkpoint.mark and (last := marks[-1]).tree != present.tree:
            if last.tree == marks[0].tree:
                changes = [Difference(path, each.after, each.before) for path, each in candidates.items()]
            else:
                changes = await changes_between(store, last.snapshot_id, present.id)
                changes += present.unstored or ()
            workers = workers_between(last.after, self._workspaces.leases.workers(intent.workspace.root))
            intervals.append(Interval(workers, changes))
        if not intent.session_id:
            return trace(candidates, intervals, None)
        ours = lineage.workers_of(self._catalog, intent.session_id)
        return trace(
            candidates, intervals, ours.union(intent.conversation.message_ids if intent.conversation else ())
        )

    async def _choose(
        self, intent: Intent, draft: FilePlan, comparison: Comparison, histories: dict[bytes, list[Step]]
    ) -> None:
        choices, uncovered = intent.choices, draft.uncovered
        hunks = choices.hunks or {}
        offered: Collection[bytes] = draft.candidates
        picked: set[bytes] = set()
        if intent.undoes:
            offered = picked = draft.candidates.keys() & _written_by(intent.undoes)
        chosen = set(offered)
        if choices.paths is not None or choices.hunks is not None:
            chosen, named = plan.choose(offered, [*(choices.paths or ()), *hunks])
            picked = picked | named
            if stray := hunks.keys() - set(map(shown, named)):
                raise BadRequest("{path} is not in the plan.", path=min(stray))
        free: plan.Differences = {}
        for path, difference in draft.candidates.items():
            after, by = difference.after, draft.by[path]
            if (
                path not in picked
                and by not in ("agent", "mixed")
                and plan.is_ignored_change(comparison, difference)
            ):
                uncovered[path] = plan.PICKABLE
                continue
            if choices.keep_others and by != "agent":
                try:
                    after = await draft.texts.without_agent(histories[path])
                except Conflict:
                    uncovered[path] = "conflict"
                    continue
                if after == difference.before:
                    uncovered[path] = "kept"
                    continue
            if hunks and shown(path) in hunks:
                after = await draft.texts.with_hunks(
                    Difference(path, difference.before, after), hunks[shown(path)]
                )
            if after != difference.after:
                draft.merged.add(path)
            # An undo removes nothing that its operation did not write, even to make way.
            if after != difference.before and (path in offered or not difference.before):
                free[path] = Difference(path, difference.before, after)
        changes, blocked = plan.complete(chosen & free.keys(), free, comparison)
        draft.changes.update(changes)
        uncovered |= blocked
        # A folder that was kept only because of what is in it says nothing of its own.
        for folder in {folder for path in uncovered for folder in ancestors(path)}:
            if uncovered.get(folder) in ("kept", "not-recorded"):
                del uncovered[folder]
        for path, change in changes.items():
            if not is_folder(change.before) and not is_folder(change.after):
                uncovered.pop(path, None)


def _written_by(operation: OperationRecord | None) -> set[bytes]:
    return {change.path for change in Journal.of(operation).written} if operation else set()
