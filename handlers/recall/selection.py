"""Applies the person's choices to the differences: which go back, in full or in part, and which stay."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from dsh_takeback.handlers.core.errors import BadRequest
from dsh_takeback.handlers.recall import plan
from dsh_takeback.handlers.recall.attribution import Step, summarise
from dsh_takeback.handlers.recall.groups import Group, incomplete
from dsh_takeback.handlers.recall.hazards import Hazards
from dsh_takeback.handlers.recall.texts import Conflict, Texts
from dsh_takeback.handlers.recall.wire import Choices
from dsh_takeback.handlers.scan.databases import SHARED_MEMORY, main_file
from dsh_takeback.handlers.store.compare import Comparison
from dsh_takeback.handlers.store.entries import Difference, is_folder
from dsh_takeback.handlers.store.paths import at_or_below, folders_of, shown


@dataclass
class Selection:
    comparison: Comparison
    hazards: Hazards
    in_use: plan.Reasons
    histories: Mapping[bytes, list[Step]]
    texts: Texts
    uncovered: plan.Reasons
    changes: plan.Differences = field(default_factory=dict)
    merged: set[bytes] = field(default_factory=set)

    async def choose(self, choices: Choices, undone: Collection[bytes] | None) -> None:
        """`undone` are the paths that the operation to undo has written."""
        candidates, groups = self.hazards.candidates, self.hazards.groups
        offered = set(candidates) if undone is None else self._with_groups(candidates.keys() & undone)
        chosen, named = offered, set[bytes]()
        if choices.paths is not None or choices.hunks is not None:
            chosen, named = plan.choose(offered, [*(choices.paths or ()), *(choices.hunks or ())])
            if stray := (choices.hunks or {}).keys() - set(map(shown, named)):
                raise BadRequest("{path} is not in the plan.", path=min(stray))
        picked = named if undone is None else offered
        free: plan.Differences = {}
        left: plan.Reasons = {}
        for group in groups:
            if reason := self._why_group_stays(group, choices, named, picked):
                left |= self._rows_of(group, reason)
            elif all((choices.hunks or {}).get(shown(path), True) for path in group.paths):
                free.update((path, candidates[path]) for path in group.paths)
        for path in candidates.keys() - {path for group in groups for path in group.paths}:
            outcome = await self._outcome(candidates[path], choices, path in named, path in picked)
            if isinstance(outcome, str):
                left[path] = outcome
            elif outcome.after != outcome.before:
                free[path] = outcome
        self.uncovered |= left
        # An undo removes nothing that its operation did not write, even to make way.
        free = {path: change for path, change in free.items() if path in offered or not change.before}
        self._complete(self._with_groups(chosen), free)

    def _with_groups(self, paths: set[bytes]) -> set[bytes]:
        return paths.union(*(group.paths for group in self.hazards.groups if group.paths & paths))

    def _why_group_stays(
        self, group: Group, choices: Choices, named: set[bytes], picked: set[bytes]
    ) -> str | None:
        """A group is judged as if it were one file, which cannot be merged."""
        in_use = {self.in_use.get(path) for path in group.paths}
        if reason := incomplete(group, self.comparison, self.uncovered):
            return reason
        if "in-use" in in_use:
            return "in-use"
        telling = [path for path in group.paths if not path.endswith(SHARED_MEMORY)] or group.paths
        by = summarise(step for path in telling for step in self.histories[path])
        differences = [self.hazards.candidates[path] for path in group.paths]
        files = [each for each in differences if each.before and not is_folder(each.before)]
        is_ignored = bool(files) and all(plan.is_ignored_change(self.comparison, each) for each in files)
        if is_ignored and by not in ("agent", "mixed") and group.paths.isdisjoint(picked):
            return plan.IGNORED
        if choices.keep_others and by != "agent":
            return "conflict" if by == "mixed" else "kept"
        return plan.BEING_WRITTEN if plan.BEING_WRITTEN in in_use and group.paths.isdisjoint(named) else None

    def _rows_of(self, group: Group, reason: str) -> plan.Reasons:
        """A database's folder stands for its files, unless they are there to be ticked."""
        rows = {change.path for change in plan.listed(self.hazards.candidates[path] for path in group.paths)}
        if reason not in plan.PICKABLE:
            rows = (rows - at_or_below(group.folders, rows).keys()) | group.folders
            rows |= {main_file(path) for path in rows & group.files}
        return dict.fromkeys(rows, reason)

    async def _outcome(
        self, difference: Difference, choices: Choices, is_named: bool, is_picked: bool
    ) -> Difference | str:
        """What becomes of a path that stands alone, or why it stays."""
        path, after = difference.path, difference.after
        by = summarise(self.histories[path])
        if (
            not is_picked
            and by not in ("agent", "mixed")
            and plan.is_ignored_change(self.comparison, difference)
        ):
            return plan.IGNORED
        if choices.keep_others and by != "agent":
            try:
                after = await self.texts.without_agent(self.histories[path])
            except Conflict:
                return "conflict"
            if after == difference.before:
                return "kept"
        if path in self.in_use and not is_named:
            return plan.BEING_WRITTEN
        if choices.hunks and shown(path) in choices.hunks:
            after = await self.texts.with_hunks(
                Difference(path, difference.before, after), choices.hunks[shown(path)]
            )
        if after != difference.after:
            self.merged.add(path)
        return Difference(path, difference.before, after)

    def _complete(self, chosen: set[bytes], free: plan.Differences) -> None:
        while True:
            self.changes, blocked = plan.complete(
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
            if self.uncovered.get(folder) in ("kept", "not-recorded"):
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
