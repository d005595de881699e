"""Whose each difference of a plan is, seen from the conversation that asks."""

from collections.abc import Container, Iterable, Sequence
from contextlib import suppress

from dsh_takeback.handlers.core.catalog import Catalog
from dsh_takeback.handlers.core.catalog.records import Checkpoint
from dsh_takeback.handlers.core.processes import Leases
from dsh_takeback.handlers.recall.attribution import (
    Edit,
    Interval,
    changed_by_several,
    intervals_until_now,
    only_those_of,
    summarise,
    trace,
)
from dsh_takeback.handlers.recall.authors import Author, Authors
from dsh_takeback.handlers.recall.diff import Conflict, Texts
from dsh_takeback.handlers.recall.screening import Differences
from dsh_takeback.handlers.recall.target import Target, snapshot_of
from dsh_takeback.handlers.recall.wire import By
from dsh_takeback.handlers.recall.writing.journal import Journal
from dsh_takeback.handlers.store.compare import Comparison, entries_in
from dsh_takeback.handlers.store.entries import Difference
from dsh_takeback.handlers.store.manifest import Snapshot
from dsh_takeback.handlers.workspaces.locked import Locked
from dsh_takeback.handlers.workspaces.policies import visited_folders


class Whose:
    def __init__(
        self,
        histories: dict[bytes, list[Edit]],
        visited: list[bytes],
        intervals: list[Interval],
        workers: Container[str] | None,
    ) -> None:
        self.histories = histories
        self.by: dict[bytes, By] = {path: summarise(edits) for path, edits in histories.items()}
        self.intervals = intervals
        self.workers = workers
        self.visited = visited

    @property
    def ours(self) -> list[bytes]:
        """The folders that the agent moved to, and the paths that it may have changed."""
        nothing_is_known = set(self.by.values()) == {"unknown"}
        return self.visited + [
            path for path, by in self.by.items() if nothing_is_known or by in ("agent", "mixed")
        ]

    async def set_logs_apart(self, texts: Texts) -> None:
        for path, edits in self.histories.items():
            if self.by[path] == "mixed" and await _is_a_log(texts, edits):
                self.histories[path] = [Edit(edits[0].before, edits[-1].after, edits[-1].by)]
                self.by[path] = edits[-1].by

    async def wiped_out(self, texts: Texts, paths: Iterable[bytes]) -> Differences:
        """Of paths that are as at the checkpoint, those where the agent undid what others had done."""
        found = {}
        for path in paths:
            with suppress(Conflict):
                if self.by[path] == "mixed":
                    edits = self.histories[path]
                    found[path] = Difference(path, edits[-1].after, await texts.without_agent(edits))
        return {path: each for path, each in found.items() if each.before != each.after}


def as_wanted(edits: list[Edit], target: Target, checkpoint: Checkpoint) -> list[Edit]:
    """To take back one turn, step or recall, only its edits count as the agent's."""
    undoes, step = target.undoes, target.step
    if not (target.choices.only or (undoes and undoes.scope != "both")):
        return edits

    def is_wanted(author: Author) -> bool:
        if undoes:
            return author.worker == undoes.id
        return author.step_id == step.id if step else author.worker == checkpoint.message_id

    return only_those_of(edits, is_wanted)


async def attribute(
    catalog: Catalog,
    leases: Leases,
    locked: Locked,
    target: Target,
    checkpoint: Checkpoint,
    present: Snapshot,
    comparison: Comparison,
    candidates: Differences,
) -> Whose:
    """If the changes of others are to be kept, also of paths that are as at the checkpoint again."""
    store, root = await locked.open_store(), locked.root
    intervals = await intervals_until_now(
        catalog, store, checkpoint, present, candidates, leases.around(root), root
    )
    if undoes := target.undoes:
        # The timeline's marks lack the paths that are stored only on demand.
        written = {change.path: change for change in Journal.of(undoes).written}
        unmarked = [written[path] for path in present.manifest.hidden_among(written)]
        intervals.insert(0, Interval(Authors([Author(undoes.id, is_named=True)]), unmarked))
    visits = visited_folders(catalog, locked.id)
    workers = _our_workers(catalog, target) if intervals or visits else ()
    visited = [path for path, visit in visits.items() if workers is None or visit.worker in workers]
    looks_further = target.choices.keep_others and not (target.choices.only or target.undoes)
    if again := looks_further and changed_by_several(intervals, workers) - comparison.differences.keys():
        again -= comparison.before.hidden_among(again).keys() | comparison.after.hidden_among(again).keys()
        entries = await entries_in(store, snapshot_of(checkpoint), again)
        candidates = candidates | {path: Difference(path, entry, entry) for path, entry in entries.items()}
    histories = trace(candidates, intervals, workers)
    return Whose({path: edits for path, edits in histories.items() if edits}, visited, intervals, workers)


def _our_workers(catalog: Catalog, target: Target) -> set[str] | None:
    if not target.session_id:
        return None
    workers = catalog.operations.workers_of(target.session_id)
    workers.update(target.conversation.message_ids if target.conversation else ())
    if (undoes := target.undoes) and undoes.scope == "both":
        # What the conversation to return to has done since is part of its files.
        workers -= {each.message_id for each in catalog.checkpoints.all(session_id=undoes.session_id)}
    return workers | {undoes.id} if undoes else workers


async def _is_a_log(texts: Texts, edits: Sequence[Edit]) -> bool:
    """A program that appends to a file goes on during a shell command. Those lines are not the agent's."""
    ours = [edit for edit in edits if edit.by in ("agent", "mixed")]
    if not ours or ours[-1] is edits[-1] or any(author.is_named for edit in ours for author in edit.authors):
        return False
    goes_on = len(edits) - len(ours) > 1 or edits[-1].by == "job"
    return goes_on and await texts.has_only_grown([ours[-1].before, ours[-1].after, edits[-1].after])
