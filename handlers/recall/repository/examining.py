"""Asks git about the rows of one repository: what they hold, and what stands in their way."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress

from dsh_takeback.adapters.notice import notice
from dsh_takeback.handlers.recall.repository import words
from dsh_takeback.handlers.recall.repository.objects import as_file, reachable, with_kept
from dsh_takeback.handlers.recall.repository.rows import Row, leaving
from dsh_takeback.handlers.recall.repository.upstreams import branch_settings, in_section, section_of
from dsh_takeback.handlers.store.entries import Entry
from dsh_takeback.handlers.store.git import GitFailed
from dsh_takeback.handlers.store.git_state import BRANCHES, SYMBOLIC, GitState
from dsh_takeback.handlers.store.paths import absolute, child
from dsh_takeback.handlers.store.project_git import ProjectGit
from dsh_takeback.handlers.store.repository import Store

_MOST_BRANCHES = 200
_MOST_SUBJECTS = 10
_NAMING_COMMITS = re.compile(rb"(.*/)?(orig-head|onto|amend|autostash|head|MERGE_HEAD|MERGE_AUTOSTASH)")
_COMMIT = re.compile(rb"^[0-9a-f]{40,64}$", re.MULTILINE)


class Examiner:
    def __init__(
        self, store: Store, location: bytes, present: GitState, origins: Iterable[str], *, is_undo: bool
    ) -> None:
        self._store = store
        self._location = location
        self._present = present
        self._origins = {present.origin, *origins}
        self._is_undo = is_undo
        self._git = self._git_of(b"")

    def _git_of(self, own: bytes) -> ProjectGit:
        return with_kept(
            ProjectGit(self._store.git, absolute(self._location, own)), self._store, self._origins
        )

    async def examine(self, rows: Sequence[Row]) -> None:
        branches = 0
        for row in rows:
            row.summary = words.of_others(row, self._present)
            try:
                if row.item.what == "branch":
                    await self._examine_branch(
                        row, is_one_too_many=(branches := branches + 1) > _MOST_BRANCHES
                    )
                elif row.item.what == "index":
                    await self._examine_index(row)
            except GitFailed as failure:
                row.obstacle = notice("unreadable", "git cannot read it: {cause}", cause=failure)
            if row.item.what == "stash":
                entries = (*self._present.stash, *(row.source.state.stash if row.source.state else ()))
                row.commits = [
                    each.subject.decode(errors="replace") for each in entries if each.commit == row.item.name
                ][:1]
        await self._find_those_in_use(rows)
        await self._find_those_lost([row for row in rows if row.can_go])

    async def _examine_branch(self, row: Row, *, is_one_too_many: bool) -> None:
        source = row.source.state
        assert source
        is_first = SYMBOLIC + row.item.name in (each.head for each in source.checkouts.values())
        row.summary = words.of_branch(row, 0, 0, is_first)
        if is_one_too_many:
            row.obstacle = notice("too-many", "Too many branches have changed.")
            return
        added = await self._count(row.before, self._beside(row, row.after, source))
        removed = await self._count(row.after, self._beside(row, row.before, self._present))
        row.summary = words.of_branch(row, added, removed, is_first)
        tip, base, state = (
            (row.before, row.after, source) if added else (row.after, row.before, self._present)
        )
        if tip and (added or removed):
            options = (
                f"--max-count={_MOST_SUBJECTS}",
                "--no-commit-header",
                "--encoding=UTF-8",
                "--format=%s",
            )
            subjects = await self._list(tip, self._beside(row, base, state), *options)
            row.commits = subjects.decode(errors="replace").split("\n")[:-1]
        # An undo may take off again what its recall put on, unless something has been pushed since.
        is_exempt = self._is_undo and source.remotes == self._present.remotes
        if not (row.before and added) or is_exempt:
            return
        if await self.has_pushed(row.before, self._beside(row, row.after, source)) or (
            await self._has_new_untracked_upstream(row.item.name, source)
        ):
            row.obstacle = words.pushed()

    async def _has_new_untracked_upstream(self, branch: bytes, source: GitState) -> bool:
        """All that `push -u` leaves where no ref tracks the branch, as in a clone of a single branch."""
        configs = [state.files.get(b"config") for state in (self._present, source)]
        if configs[0] == configs[1]:
            return False
        now, then = [
            in_section(await branch_settings(self._store, each), section_of(branch)) for each in configs
        ]
        is_new = any(name.endswith(b".merge") for name, _ in set(now) - set(then))
        return is_new and not (await self._git.run("for-each-ref", "--format=%(upstream)", branch)).strip()

    async def has_ever_pushed(self) -> bool:
        if not await self._git.run("for-each-ref", "--count=1", "refs/remotes/"):
            return False
        options = ("--walk-reflogs", "--remotes", "--grep-reflog=^update by push$", "--no-show-signature")
        return bool(await self._git.run("log", *options, "--max-count=1", "--format=%H"))

    async def files_of(self, row: Row) -> set[bytes]:
        """Those that a stash entry changes, or the commits of a new branch."""
        assert row.source.state
        if row.item.what == "stash":
            commits = await self._list(row.item.name, [row.item.name + b"^"])
        else:
            commits = await self._list(row.before or b"", self._beside(row, None, row.source.state))
        options = (
            "--stdin",
            "-r",
            "--diff-merges=first-parent",
            "--root",
            "--no-commit-id",
            "--name-only",
            "--no-renames",
            "-z",
        )
        return set((await self._git.run("diff-tree", *options, feed=commits)).split(b"\0")[:-1])

    def _beside(self, row: Row, other: bytes | None, state: GitState) -> set[bytes]:
        """What to count a branch's commits from: its other value, or else all other branches."""
        if other:
            return {other}
        return {
            commit
            for name, commit in state.refs.items()
            if name.startswith(BRANCHES) and name != row.item.name
        }

    async def has_pushed(self, tip: bytes, beside: Collection[bytes]) -> bool:
        return await self._count(tip, beside) != await self._count(tip, beside, "--not", "--remotes")

    async def _count(self, tip: bytes | None, beside: Collection[bytes], *more: str) -> int:
        return int(await self._list(tip, beside, "--count", *more)) if tip else 0

    async def _list(self, tip: bytes, beside: Collection[bytes], *options: str) -> bytes:
        feed = b"%s\n" % tip + b"".join(b"^%s\n" % each for each in beside)
        return await self._git.run(
            "rev-list", "--ignore-missing", "--missing=allow-any", "--stdin", *options, feed=feed
        )

    async def _examine_index(self, row: Row) -> None:
        own, source = row.item.name, row.source.state
        assert source
        staged, then = [await self._staged(state, own) for state in (self._present, source)]
        row.summary = words.of_index(staged, then)
        row.is_listed = bool(staged or then) or commit_of(self._present, own) == commit_of(source, own)

    async def _staged(self, state: GitState, own: bytes) -> int:
        commit = commit_of(state, own)
        command = (
            ("diff-index", "--cached", "--name-only", "--no-renames", "-z", commit, "--")
            if commit
            else ("ls-files", "-z")
        )
        async with as_file(self._store, index_in(state, own)) as path:
            return (await self._git_of(own).with_variables(GIT_INDEX_FILE=path).run(*command)).count(b"\0")

    async def _find_those_in_use(self, rows: Sequence[Row]) -> None:
        """To move a branch under another worktree would show there as changes that nobody made."""
        if not any(name.startswith(b"worktrees/") for name in self._present.files):
            return
        with suppress(GitFailed):
            fields = (await self._git.run("worktree", "list", "--porcelain", "-z")).split(b"\0")
            heads = Counter(
                SYMBOLIC + each[len(b"branch ") :] for each in fields if each.startswith(b"branch ")
            )
            for row in rows:
                known = {*(row.source.state.checkouts if row.source.state else ()), *leaving(rows)}
                elsewhere = heads - Counter(
                    each.head for own, each in self._present.checkouts.items() if own in known
                )
                head = {"branch": SYMBOLIC + row.item.name, "head": row.after}.get(row.item.what)
                if head in elsewhere and not row.obstacle:
                    row.obstacle = notice("checked-out", "Another worktree has that branch checked out.")

    async def _find_those_lost(self, rows: Sequence[Row]) -> None:
        tips = {row: await self.tips_of(row) for row in rows}
        all_tips = {tip for each in tips.values() for tip in each}
        are_tips_whole = not all_tips or await reachable(self._git, self._store, all_tips, None) is not None
        for row in rows:
            index = index_in(row.source.state, row.item.name) if row.item.what == "index" else None
            is_doubtful = index or (tips[row] and not are_tips_whole)
            git = self._git_of(row.item.name) if index else self._git
            if is_doubtful and await reachable(git, self._store, tips[row], index) is None:
                row.obstacle = notice(
                    "pruned", "git has removed objects that it needs, and they were not kept."
                )

    async def tips_of(self, row: Row) -> list[bytes]:
        """The commits and tags that it needs."""
        source, (what, name) = row.source.state, row.item
        if not (source and row.after) or what in ("index", "worktree") or row.after.startswith(SYMBOLIC):
            return []
        if what != "operation":
            return [row.after]
        files = [
            each for path, each in source.operation_files(name).items() if _NAMING_COMMITS.fullmatch(path)
        ]
        contents = await self._store.read(lambda objects: [objects.read(each.oid) for each in files])
        return [*source.checkouts[name].operation_refs.values(), *_COMMIT.findall(b"\n".join(contents))]


def commit_of(state: GitState, own: bytes) -> bytes | None:
    return state.commit_at(state.checkouts[own].head)


def index_in(state: GitState | None, own: bytes) -> Entry | None:
    return state.files.get(child(own, b"index")) if state else None
