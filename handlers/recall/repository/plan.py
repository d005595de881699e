"""Decides what a recall does to the git repositories of a workspace. It writes to none."""

import os
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass

from dsh_takeback.adapters.notice import Notice, notice
from dsh_takeback.handlers.core.ids import now
from dsh_takeback.handlers.recall.repository import words
from dsh_takeback.handlers.recall.repository.coherence import make_coherent
from dsh_takeback.handlers.recall.repository.examining import Examiner
from dsh_takeback.handlers.recall.repository.moves import Move, Part, Whole
from dsh_takeback.handlers.recall.repository.parts import move_of
from dsh_takeback.handlers.recall.repository.result import RepositoryPlan, branch_warnings, sharing_warning
from dsh_takeback.handlers.recall.repository.rows import WHOLE, Row, Source, Timeline
from dsh_takeback.handlers.recall.repository.shelves import Shelves
from dsh_takeback.handlers.recall.wire import Choices
from dsh_takeback.handlers.store.compare import Comparison
from dsh_takeback.handlers.store.git import GitFailed
from dsh_takeback.handlers.store.git_state import BRANCHES, GitState
from dsh_takeback.handlers.store.kept_objects import KeptObjects
from dsh_takeback.handlers.store.paths import absolute, at_or_below, child, is_outside, parent


@dataclass(frozen=True)
class RepositoryPlanner:
    root: bytes
    comparison: Comparison
    timeline: Timeline
    since: int
    """The checkpoint's time."""
    will_be_folder: Callable[[bytes], bool]
    spared: Collection[bytes]
    """Folders that the recall leaves as they are."""
    shelves: Shelves
    undone: Sequence[Move] | None
    """For an undo, what its recall did."""
    undoes_work: bool
    """That undo takes back what the agent did in the fork too."""

    async def plan(self, choices: Choices) -> RepositoryPlan:
        present_oids, then = self.comparison.before.repositories, self.comparison.after.repositories
        plan, moves = RepositoryPlan(), []
        if present_oids is None or then is None:
            return plan
        wholes: list[bytes] = []
        for key in sorted(present_oids.keys() | then.keys()):
            is_touched = present_oids.get(key) != then.get(key) or (
                self.timeline.keeps_others and self.timeline.touches(key)
            )
            if is_touched and not at_or_below(wholes, [key]):
                present, target = [
                    await self.timeline.store.git_state(each.get(key)) for each in (present_oids, then)
                ]
                rows, move = await self._of_one(key, present, Source(then, target))
                plan.rows += rows
                moves += [move] if move else []
                wholes += [key for row in rows if row.item == WHOLE]
                if rows and present and any(each.is_shared for each in present.checkouts.values()):
                    plan.warnings.append(sharing_warning())
        plan.is_chosen = self._is_chosen(choices, plan.listed)
        plan.pointers = [each.name for move in moves for each in move.pointers]
        plan.moves = moves if plan.is_chosen else []
        plan.warnings += branch_warnings(plan)
        return plan

    def _is_chosen(self, choices: Choices, rows: Sequence[Row]) -> bool:
        if isinstance(choices.repository, bool):
            return choices.repository
        is_all_the_agents = bool(rows) and all(row.by == "agent" and row.can_go for row in rows)
        is_needed = self.timeline.keeps_others and any(row.is_needed and row.can_go for row in rows)
        return bool(self.undone) or (choices.repository == "auto" and (is_all_the_agents or is_needed))

    def _is_offered(self, row: Row) -> bool:
        """An undo leaves alone what is not its business."""
        if self.undone is None or any(row.path in move.written for move in self.undone):
            return True
        return self.undoes_work and row.by in ("agent", "mixed")

    async def _of_one(
        self, key: bytes, present: GitState | None, target: Source
    ) -> tuple[list[Row], Move | None]:
        location, then, rows = absolute(self.root, key), target.state, []
        if not present and os.path.lexists(location):
            return await self._of_unreached(key, target)
        is_known = (
            then or at_or_below(target.oids, [key]) or any(move.key == key for move in self.undone or ())
        )
        if not is_known and self.comparison.after.hides(key):
            return [], None
        if present and then and present.failure and then.failure:
            return await self._of_unreadable(key, present, target), None
        if not (present and then) or present.items()[WHOLE] != then.items()[WHOLE]:
            whole = await self.timeline.whole(key, present, target)
            if not self._is_offered(whole):
                return [], None
            move = await self._of_whole(whole, present)
            if not (whole.obstacle and present and then) or present.failure or then.failure:
                return [whole], move
            # As after a new clone: its unpushed work can still come back.
            rows = [whole]
        assert present and then
        parts = [
            row for row in await self.timeline.rows(key, present, target) if self._is_known(row, present)
        ]
        for row in parts if rows else ():
            row.by, row.is_kept = rows[0].by, rows[0].is_kept
        offered = [row for row in parts if self._is_offered(row)]
        examiner = Examiner(
            self.timeline.store, location, present, [then.origin], is_undo=self.undone is not None
        )
        for row in parts:
            row.is_kept |= row not in offered
            self._place(row, present)
        await examiner.examine(offered)
        await self.shelves.guard([row for row in offered if not self._was_ours(row)], present, examiner)
        _let_clean_indexes_follow(offered)
        make_coherent(parts, present)
        offered.sort(key=lambda row: (_ORDER.index(row.item.what), row.item.name))
        going = [row for row in offered if row.can_go]
        return rows + offered, await move_of(self.timeline.store, examiner, present, going) if going else None

    def _is_known(self, row: Row, present: GitState) -> bool:
        """A checkout that has come or gone is one row."""
        (what, own), source = row.item, row.source.state
        if what in ("head", "index", "operation"):
            return bool(source and own in source.checkouts and own in present.checkouts)
        if what != "worktree" or self._was_ours(row):
            return True
        if row.before:
            # One that the session has only moved to was there before.
            return bool(own and source and child(own, b"HEAD") not in source.files)
        return not os.path.lexists(absolute(self.root, child(row.after or b"", b".git")))

    def _was_ours(self, row: Row) -> bool:
        return any(row.path in move.written for move in self.undone or ())

    def _place(self, row: Row, present: GitState) -> None:
        (what, own), source = row.item, row.source.state or present
        checkouts = source.checkouts | present.checkouts
        checkout = checkouts.get(own) if what in ("head", "index", "operation", "worktree") else None
        row.folder = (
            checkout.folder
            if checkout
            else min((each.folder for each in checkouts.values()), default=row.key)
        )
        if what == "worktree" and row.before and not self._was_ours(row):
            row.obstacle = notice(
                "worktree", "It stays, with its files. To remove it, use git worktree remove."
            )
        elif what == "worktree" and row.after is not None and not self._has_room_for_git(row.folder):
            row.obstacle = _no_folder()

    def _has_room_for_git(self, folder: bytes) -> bool:
        return self.will_be_folder(folder) and not os.path.lexists(
            absolute(self.root, child(folder, b".git"))
        )

    async def _of_unreached(self, key: bytes, target: Source) -> tuple[list[Row], Move | None]:
        """The repository is still there, but the `.git` file that led to it is not."""
        assert target.state
        lost = [
            each
            for each in target.state.checkouts.items()
            if each[1].pointer and self._has_room_for_git(each[1].folder)
        ]
        if not lost:
            return [], None
        row = await self.timeline.whole(key, None, target)
        row.folder, row.summary = lost[0][1].folder, notice("git", "its link to the repository deleted")
        if not all(os.path.isdir(absolute(self.root, child(key, own).rstrip(b"/"))) for own, _ in lost):
            row.obstacle = notice("unregistered", "Its repository no longer knows it. Use git worktree add.")
        pointers = [Part(child(each.folder, b".git"), b"", each.pointer) for _, each in lost]
        move = Move(key, {row.path: row.after}, pointers=pointers)
        return ([row], move if row.can_go else None) if self._is_offered(row) else ([], None)

    async def _of_unreadable(self, key: bytes, present: GitState, target: Source) -> list[Row]:
        """As a newer git's repository is to an older git."""
        assert target.state
        if {name for name, _ in present.files.items() ^ target.state.files.items()} <= {b"FETCH_HEAD"}:
            return []
        row = Row(key, WHOLE, b"", b"", target, "unknown", folder=_folder_of(present, key))
        row.obstacle = notice("unreadable", "git cannot read it: {cause}", cause=present.failure)
        return [row] if self.undone is None else []

    async def _of_whole(self, row: Row, present: GitState | None) -> Move | None:
        key, store, source = row.key, self.timeline.store, row.source
        shown_state = source.state or present
        assert shown_state
        row.folder, row.summary = _folder_of(shown_state, key), words.of_others(row, present)
        coming, going = [
            {each: state for each in at_or_below([key], oids) if (state := await store.git_state(oids[each]))}
            for oids in (source.oids, self.comparison.before.repositories or {})
        ]
        pointers = _pointers(going, coming, self._has_room_for_git)
        if (
            is_outside(key)
            and present
            and self._was_ours(row)
            and not source.state
            and not self._made_whole(key)
        ):
            return Move(key, {row.path: None}, pointers=pointers) if row.can_go else None
        row.obstacle = await self._against_whole(row, present, coming, going)
        folder = parent(key)
        is_emptied = (
            not coming
            and folder in self.comparison.differences
            and not self.comparison.differences[folder].after
        )
        present_oids = self.comparison.before.repositories or {}
        whole = Whole(
            {each[len(key) + 1 :]: source.oids[each] for each in coming},
            {each[len(key) + 1 :]: present_oids[each] for each in going},
            self.since,
            folder if is_emptied else None,
        )
        locks = list(present.checkouts) if present else []
        return Move(key, {row.path: row.after}, whole, pointers=pointers, locks=locks) if row.can_go else None

    def _made_whole(self, key: bytes) -> bool:
        return any(move.key == key and move.whole for move in self.undone or ())

    async def _against_whole(
        self, row: Row, present: GitState | None, coming: dict[bytes, GitState], going: dict[bytes, GitState]
    ) -> Notice | None:
        store, key, source = self.timeline.store, row.key, row.source.state
        if not all(KeptObjects(store.path, each.origin).is_whole(self.since) for each in coming.values()):
            return notice(
                "not-kept",
                "Not all of its objects were kept: it is larger than maxRepositoryBytes, or keeping "
                "them had not finished.",
            )
        if any(
            each.has_more or not KeptObjects(store.path, each.origin).is_whole(now())
            for each in going.values()
        ):
            return notice(
                "not-stored", "The one that is there now is not stored in full, so it is not removed."
            )
        if at_or_below(self.spared, [row.folder]) or (
            present and is_outside(key) and not (source or self._was_ours(row))
        ):
            return notice("spared", "Its folder is left as it is.")
        is_module = at_or_below(self.comparison.before.repositories or {}, [parent(key)])
        if not (present or is_module or self._was_ours(row) or self.will_be_folder(parent(key))):
            return _no_folder()
        if present and not (present.failure or self._was_ours(row)):
            with suppress(GitFailed):
                return words.pushed() if await self._has_pushed(key, present, source) else None
        return None

    async def _has_pushed(self, key: bytes, present: GitState, source: GitState | None) -> bool:
        """A clone is new too, but has only fetched."""
        origins = [source.origin] if source else []
        examiner = Examiner(self.timeline.store, absolute(self.root, key), present, origins, is_undo=False)
        if not source:
            return await examiner.has_ever_pushed()
        for name in present.refs.keys() & source.refs.keys():
            if name.startswith(BRANCHES) and await examiner.has_pushed(
                present.refs[name], [source.refs[name]]
            ):
                return True
        return False


_ORDER = ("repository", "worktree", "operation", "head", "branch", "index", "stash", "tag")


def _let_clean_indexes_follow(rows: Sequence[Row]) -> None:
    """Nothing is staged in one that is not listed, so it is nobody's work."""
    for row in rows:
        row.is_kept &= row.is_listed


def _pointers(
    going: dict[bytes, GitState], coming: dict[bytes, GitState], has_room: Callable[[bytes], bool]
) -> list[Part[bytes]]:
    old, new = (
        {
            each.folder: each.pointer
            for state in states.values()
            for each in state.checkouts.values()
            if each.pointer
        }
        for states in (going, coming)
    )
    return [
        *(Part(child(folder, b".git"), old[folder], b"") for folder in old.keys() - new.keys()),
        *(Part(child(folder, b".git"), b"", new[folder]) for folder in new if has_room(folder)),
    ]


def _folder_of(state: GitState, key: bytes) -> bytes:
    return min((each.folder for each in state.checkouts.values()), default=key)


def _no_folder() -> Notice:
    return notice("no-folder", "Its folder does not come back, or something else has taken its place.")
