"""Makes a plan: what would have to change for the files to be as at a checkpoint. It writes no file.

In every `Difference` here, `before` is the present and `after` is what the recall would leave.
"""

import dataclasses
import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import anyio.from_thread
import anyio.to_thread

from dsh_takeback.adapters.system.locations import is_real
from dsh_takeback.handlers.core.catalog import Catalog
from dsh_takeback.handlers.core.catalog.records import Checkpoint, Operation
from dsh_takeback.handlers.core.errors import NoCheckpoint
from dsh_takeback.handlers.core.ids import SnapshotId
from dsh_takeback.handlers.core.processes import Leases
from dsh_takeback.handlers.recall.attribution import summarise, trace
from dsh_takeback.handlers.recall.diff import Texts
from dsh_takeback.handlers.recall.elsewhere import screen_elsewhere
from dsh_takeback.handlers.recall.hazards import Hazards, find_hazards, in_use
from dsh_takeback.handlers.recall.hazards.groups import databases_of
from dsh_takeback.handlers.recall.hazards.moves import Checkpointed
from dsh_takeback.handlers.recall.later_writes import LaterWrites
from dsh_takeback.handlers.recall.repository.plan import RepositoryPlanner
from dsh_takeback.handlers.recall.repository.result import RepositoryPlan
from dsh_takeback.handlers.recall.repository.rows import Timeline
from dsh_takeback.handlers.recall.repository.shelves import Shelves
from dsh_takeback.handlers.recall.screening import Differences, Reasons, screen, screen_imported
from dsh_takeback.handlers.recall.selection import Selection
from dsh_takeback.handlers.recall.target import Target, ready_checkpoint, snapshot_of
from dsh_takeback.handlers.recall.whose import Whose, as_wanted, attribute
from dsh_takeback.handlers.recall.wire import By
from dsh_takeback.handlers.recall.writing.journal import Journal
from dsh_takeback.handlers.scan.databases import members
from dsh_takeback.handlers.scan.files import is_same_folder
from dsh_takeback.handlers.store.compare import Comparison, compare, compare_present, listed
from dsh_takeback.handlers.store.entries import Difference, is_folder
from dsh_takeback.handlers.store.git import GitFailed
from dsh_takeback.handlers.store.manifest import STORED_ON_DEMAND, Snapshot
from dsh_takeback.handlers.store.paths import ROOT, absolute, at_or_below, child
from dsh_takeback.handlers.store.repository import Store
from dsh_takeback.handlers.workspaces.locked import Locked
from dsh_takeback.handlers.workspaces.policies import note_visit

_LARGE_FOR_OTHER_TOOLS = 1 << 20


@dataclass(frozen=True)
class Plan:
    checkpoint: Checkpoint
    present: Snapshot
    safety: Snapshot
    """The present, with the paths of the checkpoint that today's ignore rules hide."""
    comparison: Comparison
    texts: Texts
    replaced: bool
    """The folder is gone, or is not the one of the checkpoint."""
    changes: dict[bytes, Difference]
    candidates: dict[bytes, Difference]
    """All that differs, chosen or not."""
    uncovered: Reasons
    by: dict[bytes, By]
    merged: set[bytes]
    keeps_others: bool
    others: int
    hazards: Hazards
    in_use: Reasons
    repository: RepositoryPlan


async def make_plan(
    catalog: Catalog,
    leases: Leases,
    locked: Locked,
    target: Target,
    known: Plan | None = None,
    *,
    to_show: bool = False,
) -> Plan:
    """`known` is given back if the files are still as it saw them.

    A plan that is only `to_show` may rest on a glance, unless it needs the files' content.
    """
    _, snapshot_id = ready_checkpoint(catalog, target)
    may_glance = to_show and not target.choices.hunks
    present = (may_glance and await locked.glance()) or await locked.present(snapshot_id, _written(target))
    # Again, since the snapshot may have found the store damaged.
    checkpoint, snapshot_id = ready_checkpoint(catalog, target)
    if known and await _is_still_so(known, present, checkpoint, locked.root):
        return dataclasses.replace(known, present=present, safety=present)
    store = await locked.open_store()
    try:
        present, safety, comparison = await _compare(catalog, locked, target, present, checkpoint)
    except GitFailed as failure:
        await locked.repair_if_damaged()
        raise NoCheckpoint("The checkpoint cannot be read from the store: {cause}", cause=failure) from None
    identity = comparison.before.identity
    replaced = identity is None or not is_same_folder(comparison.after.identity or identity, identity)

    candidates, uncovered = await _screen(locked, store, snapshot_id, comparison)
    texts = Texts(store)
    whose = await attribute(catalog, leases, locked, target, checkpoint, present, comparison, candidates)
    if present.unstored is not None and (target.choices.only or "mixed" in whose.by.values()):
        return await make_plan(catalog, leases, locked, target)
    await whose.set_logs_apart(texts)
    if wiped_out := await whose.wiped_out(texts, whose.by.keys() - candidates.keys()):
        comparison = comparison._replace(differences=comparison.differences | wiped_out)
        candidates, uncovered = await _screen(locked, store, snapshot_id, comparison)
    candidates, uncovered = screen_elsewhere(
        locked.root,
        candidates,
        uncovered,
        comparison.after.roots | comparison.before.roots,
        [*whose.ours, *_written(target)],
    )
    # A folder that the agent moved to, and that was too large to be covered, is watched all the same.
    unstored = (path for path in whose.visited if comparison.before.hides(child(path, b".")) == "outside")
    uncovered |= dict.fromkeys(unstored, "over-limit")
    by = {path: whose.by[path] for path in candidates}
    is_plain_undo = target.undoes and target.undoes.scope != "both"
    held = None if is_plain_undo or replaced else Checkpointed(store, snapshot_id, checkpoint.time)
    moves = Journal.of(target.undoes).repositories if target.undoes else ()
    laid_out = {path for move in moves for path in move.paths}

    def look_at_the_disk() -> tuple[Hazards, Reasons]:
        hazards = find_hazards(locked.root, comparison, candidates, held, laid_out)
        return hazards, in_use(locked.root, hazards)

    hazards, open_now = await anyio.to_thread.run_sync(look_at_the_disk)
    histories = {path: as_wanted(edits, target, checkpoint) for path, edits in whose.histories.items()}
    keeps_others = target.choices.only or (
        set(by.values()) != {"unknown"}
        if target.choices.keep_others == "auto"
        else target.choices.keep_others
    )
    selection = Selection(
        comparison, hazards, open_now, histories, store, texts, hazards.added_to(uncovered), keeps_others
    )
    await selection.choose(target.choices, _to_undo(target, by))
    repository = await _plan_repositories(locked, target, checkpoint, whose, selection)
    for path in repository.able_to_return():
        selection.uncovered.pop(path, None)
    others = len(listed(candidates[path] for path in selection.others))
    others += sum(row.by != "agent" for row in repository.listed)
    return Plan(
        checkpoint,
        present,
        safety,
        comparison,
        selection.texts,
        replaced,
        selection.changes,
        hazards.candidates,
        selection.uncovered,
        by | dict.fromkeys(selection.changes.keys() - by.keys(), "mixed"),
        selection.merged,
        keeps_others,
        0 if target.choices.only else others,
        hazards,
        open_now,
        repository,
    )


async def _plan_repositories(
    locked: Locked, target: Target, checkpoint: Checkpoint, whose: Whose, files: Selection
) -> RepositoryPlan:
    def is_left_behind(path: bytes) -> bool:
        if path in files.changes:
            return False
        edits = files.histories.get(path)
        return summarise(edits) in ("agent", "mixed") if edits else bool(files.comparison.after.hides(path))

    def will_be_folder(path: bytes) -> bool:
        if change := files.changes.get(path):
            return is_folder(change.after)
        location = absolute(locked.root, path)
        return path == ROOT or (os.path.isdir(location) and is_real(location))

    return await RepositoryPlanner(
        locked.root,
        files.comparison,
        Timeline(
            await locked.open_store(),
            whose.intervals,
            partial(trace, ours=whose.workers),
            partial(as_wanted, target=target, checkpoint=checkpoint),
            files.keeps_others,
        ),
        checkpoint.time,
        will_be_folder,
        files.hazards.spared,
        Shelves(locked.root, files.changes.__contains__, is_left_behind),
        Journal.of(target.undoes).repositories if target.undoes else None,
        bool(target.undoes and target.undoes.scope == "both"),
    ).plan(target.choices)


async def _is_still_so(known: Plan, present: Snapshot, checkpoint: Checkpoint, root: bytes) -> bool:
    return (
        known.present is known.safety
        and (known.present.tree, known.checkpoint) == (present.tree, checkpoint)
        and known.in_use == await anyio.to_thread.run_sync(in_use, root, known.hazards)
    )


async def _compare(
    catalog: Catalog, locked: Locked, target: Target, present: Snapshot, checkpoint: Checkpoint
) -> tuple[Snapshot, Snapshot, Comparison]:
    """Also gives the present, and the present with what the recall would write and that leaves out."""
    store, snapshot_id, written = await locked.open_store(), snapshot_of(checkpoint), _written(target)
    comparison = await compare_present(store, present, snapshot_id)
    manifest = comparison.after
    later = await LaterWrites.since(catalog, store, checkpoint, manifest)
    wanted, known = {*comparison.differences, *manifest.seen, *written, *later.named}, later.known
    if databases := databases_of(comparison):
        wanted.update(*(members(each) for each in databases if not wanted.isdisjoint(members(each))))
    hidden = [
        path
        for path, reason in present.manifest.hidden_among(wanted).items()
        if reason in STORED_ON_DEMAND and (path in known or not manifest.hides(path))
    ]
    # A folder that no session has been in for a day is no longer part of the present.
    dropped = [top for top in (*manifest.roots, *later.folders) if present.manifest.hides(top)]
    is_back = [top for top in dropped if note_visit(catalog, locked.id, top)]
    if is_back or ((hidden or known or later.folders) and present.unstored is not None):
        return await _compare(catalog, locked, target, await locked.present(snapshot_id, written), checkpoint)
    safety = present
    if hidden:
        safety = await locked.supplement(present, sorted(hidden))
        comparison = await compare(store, safety.id, snapshot_id)
    return present, safety, await later.added_to(comparison, store, safety.id)


async def _screen(
    locked: Locked, store: Store, snapshot_id: SnapshotId, comparison: Comparison
) -> tuple[Differences, Reasons]:
    candidates, uncovered = screen(comparison, locked.policy())
    if comparison.after.foreign_rules is None:
        return candidates, uncovered
    # dsh-recall-plugin has tagged empty trees where git had failed, so one proves nothing.
    files, _ = await store.paths(snapshot_id)
    candidates, unrecorded = screen_imported(
        candidates,
        comparison,
        lambda path: os.lstat(absolute(locked.root, path)).st_size > _LARGE_FOR_OTHER_TOOLS,
        is_empty=not files,
    )
    return candidates, uncovered | unrecorded


def _to_undo(target: Target, by: Mapping[bytes, By]) -> set[bytes] | None:
    """Leaving a fork takes back what its agent has done too."""
    if not target.undoes:
        return None
    in_fork = (path for path in by if by[path] in ("agent", "mixed")) if target.undoes.scope == "both" else ()
    return _written(target).union(in_fork)


def _written(target: Target) -> set[bytes]:
    return {change.path for change in Journal.of(target.undoes).written} if target.undoes else set()


def held_open(operation: Operation, undo: Plan) -> list[bytes]:
    """The paths that the operation wrote, and its undo would leave to a program that has them open."""
    return sorted(undo.in_use.keys() & {change.path for change in Journal.of(operation).written})


def changed_since(operation: Operation, undo: Plan) -> list[bytes]:
    """The paths that no longer hold what the operation wrote."""
    journal = Journal.of(operation)
    if undo.present.manifest.identity != journal.identity:
        return [b"."]
    written = {change.path: change.after for change in journal.written}
    emptied = (move.whole.empties for move in journal.repositories if move.whole)
    written |= dict.fromkeys(filter(None, emptied))
    changed = {path for path, change in undo.changes.items() if change.before != written.get(path, False)}
    changed.update(
        path for path in written if undo.uncovered.get(path) in ("in-the-way", "incomplete", "unstable")
    )
    changed.update(at_or_below(undo.hazards.spared, written), undo.safety.manifest.hidden_among(written))
    values = {path: value for move in journal.repositories for path, value in move.written.items()}
    for row in undo.repository.rows if undo.repository.is_chosen else ():
        if not row.can_go or values.get(row.path, False) != row.before:
            changed.update([row.key] * row.is_listed)
    return sorted(changed)
