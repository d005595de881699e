"""Applies the person's choices to the differences: which go back, in full or in part, and which stay."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from dsh_takeback.handlers.core.errors import BadRequest
from dsh_takeback.handlers.recall.attribution import Edit, summarise
from dsh_takeback.handlers.recall.diff import Conflict, Texts
from dsh_takeback.handlers.recall.hazards import Hazards
from dsh_takeback.handlers.recall.hazards.groups import Group, incomplete
from dsh_takeback.handlers.recall.screening import (
    BEING_WRITTEN,
    ELSEWHERE,
    IGNORED,
    PICKABLE,
    Differences,
    Reasons,
    is_ignored_change,
)
from dsh_takeback.handlers.recall.wire import Choices
from dsh_takeback.handlers.scan.databases import SHARED_MEMORY, main_file
from dsh_takeback.handlers.store.compare import Comparison, entries_in, listed
from dsh_takeback.handlers.store.entries import Difference, Entry, is_folder
from dsh_takeback.handlers.store.paths import at_or_below, folders_of, is_outside, parent, shown
from dsh_takeback.handlers.store.repository import Store


@dataclass
class Selection:
    comparison: Comparison
    hazards: Hazards
    in_use: Reasons
    histories: Mapping[bytes, list[Edit]]
    store: Store
    texts: Texts
    uncovered: Reasons
    keeps_others: bool
    changes: Differences = field(default_factory=dict)
    merged: set[bytes] = field(default_factory=set)
    others: set[bytes] = field(default_factory=set)
    """The paths to which `keeps_others` makes a difference."""

    async def choose(self, choices: Choices, undone: Collection[bytes] | None) -> None:
        """`undone` are the paths that an undo is about."""
        candidates, groups = self.hazards.candidates, self.hazards.groups
        names = [*(choices.paths or ()), *(choices.hunks or ())]
        offered = set(candidates)
        if undone is not None:
            offered = self._with_groups(candidates.keys() & undone | _named(candidates, names))
        chosen, named = offered, set[bytes]()
        if choices.paths is not None or choices.hunks is not None:
            chosen, named = _at_or_below_names(offered, names)
            _require_known(choices.hunks or (), named)
        _require_known(choices.skip, [*candidates, *self.uncovered])
        skipped = self._with_groups(_named(candidates, choices.skip))
        picked = named if undone is None else offered
        if named != chosen and choices.paths is not None:
            # To name an ignored folder is to name what is in it.
            folders = _named(folders_of(chosen), [name.rstrip("/") for name in choices.paths])
            tops = [path for path in folders if is_outside(path) or self.comparison.before.is_ignored(path)]
            picked = picked | at_or_below(tops, chosen).keys()
        free: Differences = {}
        left: Reasons = {}
        absent: set[bytes] = set()
        for group in groups:
            reason = self._why_group_stays(group, named, picked)
            if reason == "conflict" and (last_seen := await self._as_last_seen(group)):
                group.paths = set(last_seen)
                candidates.update({path: each for path, each in last_seen.items() if path not in candidates})
                offered |= group.paths if offered & group.paths else set()
                free, self.merged = free | last_seen, self.merged | group.paths
                absent |= group.files - group.paths
            elif reason:
                left |= self._rows_of(group, reason)
            elif all((choices.hunks or {}).get(shown(path), True) for path in group.paths):
                free.update((path, candidates[path]) for path in group.paths)
        for path in candidates.keys() - absent - {path for group in groups for path in group.paths}:
            outcome = await self._outcome(candidates[path], choices, path in named, path in picked)
            if isinstance(outcome, str):
                left[path] = outcome
            elif outcome.after != outcome.before:
                free[path] = outcome
        self.others &= offered
        # An undo removes nothing that is not its business, even to make way.
        self.uncovered |= left | dict.fromkeys(free.keys() - offered, "kept")
        free = {
            path: change
            for path, change in free.items()
            if (path in offered or not change.before) and path not in skipped
        }
        self._settle(self._with_groups(chosen), free)

    def _with_groups(self, paths: set[bytes]) -> set[bytes]:
        return paths.union(*(group.paths for group in self.hazards.groups if group.paths & paths))

    def _why_group_stays(self, group: Group, named: set[bytes], picked: set[bytes]) -> str | None:
        """A group is judged as if it were one file, which cannot be merged."""
        in_use = {self.in_use.get(path) for path in group.paths}
        if reason := incomplete(group, self.comparison, self.uncovered):
            return reason
        if "in-use" in in_use:
            return "in-use"
        if not group.paths.isdisjoint(self.hazards.moved_in) and group.paths.isdisjoint(named):
            return "moved"
        telling = [path for path in group.paths if not path.endswith(SHARED_MEMORY)] or group.paths
        by = summarise(step for path in telling for step in self.histories[path])
        differences = [self.hazards.candidates[path] for path in group.paths]
        files = [each for each in differences if each.before and not is_folder(each.before)]
        is_ignored = bool(files) and all(is_ignored_change(self.comparison, each) for each in files)
        if is_ignored and by not in ("agent", "mixed") and group.paths.isdisjoint(picked):
            return IGNORED
        is_ticked = is_ignored and by != "mixed" and not group.paths.isdisjoint(named)
        if by != "agent" and not is_ticked:
            self.others |= group.paths
            if self.keeps_others:
                return "conflict" if by == "mixed" else "kept"
        return BEING_WRITTEN if BEING_WRITTEN in in_use and group.paths.isdisjoint(named) else None

    def _rows_of(self, group: Group, reason: str) -> Reasons:
        """A database's folder stands for its files, unless they are there to be ticked."""
        rows = {change.path for change in listed(self.hazards.candidates[path] for path in group.paths)}
        if reason not in PICKABLE:
            rows = (rows - at_or_below(group.folders, rows).keys()) | group.folders
            rows |= {main_file(path) for path in rows & group.files}
        return dict.fromkeys(rows, reason)

    async def _outcome(
        self, difference: Difference, choices: Choices, is_named: bool, is_picked: bool
    ) -> Difference | str:
        """What becomes of a path that stands alone, or why it stays."""
        path, after = difference.path, difference.after
        if path in self.hazards.moved_in and not is_named:
            return "moved"
        by = summarise(self.histories[path])
        is_ignored = by not in ("agent", "mixed") and is_ignored_change(self.comparison, difference)
        if is_ignored and not is_picked:
            return ELSEWHERE if is_outside(path) else IGNORED
        is_ticked = is_named and (is_ignored or path in self.hazards.moved_in)
        if by != "agent" and not is_ticked:
            self.others.add(path)
        if self.keeps_others and path in self.others:
            try:
                after = await self._without_agent(difference)
            except Conflict:
                return "conflict"
            if after == difference.before:
                return "kept"
        if path in self.in_use and not is_named:
            return BEING_WRITTEN
        if choices.hunks and shown(path) in choices.hunks:
            after = await self.texts.with_hunks(
                Difference(path, difference.before, after), choices.hunks[shown(path)]
            )
        if after != difference.after:
            self.merged.add(path)
        return Difference(path, difference.before, after)

    async def _without_agent(self, difference: Difference) -> Entry | None:
        """A file that is missing overlaps with nothing, so it returns unless somebody else has deleted it."""
        edits = self.histories[difference.path]
        try:
            after = await self.texts.without_agent(edits)
        except Conflict:
            if difference.before or edits[-1].by != "agent":
                raise
            return edits[-1].before
        return edits[-1].before if not (difference.before or after) and edits[-1].by == "unknown" else after

    async def _as_last_seen(self, group: Group) -> Differences:
        """A database that the agent deleted, with all its files as of the moment before."""
        edits = [self.histories[path][-1] for path in group.paths if main_file(path) == path]
        if (
            group.folders
            or len(edits) != 1
            or any(self.hazards.candidates[path].before for path in group.paths)
        ):
            return {}
        if edits[0].by != "agent" or not self.store.has(start := edits[0].start):
            return {}
        manifest = await self.store.manifest(start)
        if manifest.hidden_among(group.files) or group.files & (manifest.torn | manifest.deferred):
            return {}
        entries = await entries_in(self.store, start, group.files)
        return {path: Difference(path, None, entry) for path, entry in entries.items() if entry}

    def _settle(self, chosen: set[bytes], free: Differences) -> None:
        while True:
            self.changes, blocked = _made_consistent(
                chosen & free.keys(), free, self.comparison, self.hazards.respelled
            )
            self.uncovered |= blocked
            if not (split := [group for group in self.hazards.groups if self._is_split(group)]):
                break
            for group in split:
                self.uncovered |= self._rows_of(group, "in-the-way")
                free = {path: change for path, change in free.items() if path not in group.paths}
        # A folder that was kept only because of what is in it says nothing of its own.
        for folder in folders_of(self.uncovered):
            own = self.comparison.differences.get(folder)
            has_other_mode = own and is_folder(own.before) and is_folder(own.after)
            if (
                self.uncovered.get(folder) in ("kept", "not-recorded", IGNORED, ELSEWHERE)
                and not has_other_mode
            ):
                del self.uncovered[folder]
        for path, change in self.changes.items():
            if not is_folder(change.before) and not is_folder(change.after):
                self.uncovered.pop(path, None)

    def _is_split(self, group: Group) -> bool:
        """A folder that stays for a socket in it does not count, unless it has a twin."""
        staying = [self.hazards.candidates[path] for path in group.paths - self.changes.keys()]
        return len(staying) < len(group.paths) and any(
            each.after or not is_folder(each.before) or each.path in self.hazards.respelled
            for each in staying
        )


def _named(paths: Iterable[bytes], names: Collection[str]) -> set[bytes]:
    wanted = set(names)
    return {path for path in paths if shown(path) in wanted} if wanted else set()


def _require_known(names: Collection[str], paths: Iterable[bytes]) -> None:
    if names and (unknown := set(names).difference(map(shown, paths))):
        raise BadRequest("{path} is not in the plan.", path=min(unknown))


def _at_or_below_names(
    candidates: Collection[bytes], names: Collection[str]
) -> tuple[set[bytes], set[bytes]]:
    """The candidates at or below the named paths, and those of them that were named themselves."""
    wanted = {"" if name == "." else name.removeprefix("./").rstrip("/") for name in names}
    tops = {path for path in folders_of(candidates).union(candidates) if shown(path) in wanted}
    _require_known(wanted - {""}, tops)
    return set(candidates if "" in wanted else at_or_below(tops, candidates)), tops.intersection(candidates)


def _made_consistent(
    chosen: Collection[bytes],
    free: Mapping[bytes, Difference],
    comparison: Comparison,
    respelled: Mapping[bytes, bytes],
) -> tuple[Differences, Reasons]:
    """Make a choice of the `free` differences stand together, or leave out what cannot.

    A path needs its folders. A folder goes only with all that is in it, and a file in its place needs that.
    """
    # A folder that is only respelled takes along whatever is in it.
    renamed = {old for old, new in respelled.items() if new in free and is_folder(free[new].after)}
    stuck = _folders_that_stay(free, comparison) - renamed

    def possible(path: bytes) -> bool:
        difference = free.get(path)
        return difference is not None and (path not in stuck or is_folder(difference.after))

    def is_missing(folder: bytes) -> bool:
        return folder in comparison.differences and not is_folder(comparison.differences[folder].before)

    unreachable: set[bytes] = set()
    for folder in sorted(folders_of(chosen)):
        can_be_made = possible(folder) and is_folder(free[folder].after)
        if parent(folder) in unreachable or (is_missing(folder) and not can_be_made):
            unreachable.add(folder)
    changes: Differences = {}
    blocked: Reasons = {}
    for path in chosen:
        if possible(path) and not (free[path].after and parent(path) in unreachable):
            changes[path] = free[path]
        elif free[path].after:
            blocked[path] = "in-the-way"
    way = folders_of(path for path, change in changes.items() if change.after)
    changes.update((folder, free[folder]) for folder in way if is_missing(folder))
    removed = [path for path, change in changes.items() if _removes_folder(change)]
    changes.update((path, free[path]) for path in at_or_below(removed, free))
    # A folder that the choice leaves empty goes too, if the checkpoint had none.
    emptied = folders_of(changes)
    needed = folders_of(path for path in free if path not in changes and not is_folder(free[path].before))
    for path in sorted(free.keys() - changes.keys(), reverse=True):
        if path in emptied and path not in needed and possible(path) and not free[path].after:
            changes[path] = free[path]
        else:
            needed.add(parent(path))
    return changes, blocked


def _removes_folder(difference: Difference) -> bool:
    return is_folder(difference.before) and not is_folder(difference.after)


def _folders_that_stay(free: Mapping[bytes, Difference], comparison: Comparison) -> set[bytes]:
    """Of those that the checkpoint lacks, the ones that hold something which cannot go."""
    if not any(map(_removes_folder, free.values())):
        return set()
    staying = [
        path
        for path, difference in comparison.differences.items()
        if difference.before and (path not in free or (free[path].after and not difference.after))
    ]
    unknown = comparison.before.left_out.keys()
    return folders_of([*staying, *unknown]) | unknown
