"""The only code that writes to a repository of the person's. Refs go through git, with reflog entries."""

import os
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress

import anyio.to_thread

from dsh_takeback.adapters.durable import sync_file, sync_folder
from dsh_takeback.adapters.system.changes import remove, remove_folder, replace
from dsh_takeback.handlers.core.errors import Refused, Stale
from dsh_takeback.handlers.recall.repository import locks
from dsh_takeback.handlers.recall.repository.folders import (
    WholeFolder,
    make_way,
    temporary_beside,
    write_entry,
)
from dsh_takeback.handlers.recall.repository.moves import Index, Move, Part, Settings
from dsh_takeback.handlers.recall.repository.objects import bring_back
from dsh_takeback.handlers.recall.repository.upstreams import in_section, settings_in
from dsh_takeback.handlers.scan.files import look
from dsh_takeback.handlers.scan.git_reading import head_of, index_of, resolve, stash_of
from dsh_takeback.handlers.scan.projects import read_small
from dsh_takeback.handlers.store.entries import Entry
from dsh_takeback.handlers.store.git import GitFailed
from dsh_takeback.handlers.store.git_state import BRANCHES, STASH, SYMBOLIC, Stash
from dsh_takeback.handlers.store.paths import absolute, ancestors, child, shown
from dsh_takeback.handlers.store.project_git import ProjectGit
from dsh_takeback.handlers.store.repository import Store


class RepositoryWriter:
    def __init__(self, store: Store, root: bytes, move: Move, operation_id: str) -> None:
        self._store = store
        self._root = root
        self._move = move
        self._operation_id = operation_id
        self._location = absolute(root, move.key)
        self._whole = move.whole and WholeFolder(store, self._location, move.whole, operation_id)
        self._locks = [absolute(self._location, child(own, b"index.lock")) for own in move.locks]
        self._git = ProjectGit(store.git, self._location)
        self._is_reverting = False
        self._left: list[bytes] = []

    def require_unlocked(self) -> None:
        for lock in filter(os.path.lexists, self._locks):
            raise locks.held(lock)

    async def apply(self) -> None:
        """If it raises, `revert` takes back what it has done."""
        try:
            if self._whole:
                await self._whole.prepare()
                self.require_unlocked()
                self._whole.swap()
            elif self._move.origins:
                await self._bring_objects()
            await self._write_all()
        except GitFailed as failure:
            raise Refused(
                "git refused to change {path}: {cause}", path=shown(self._move.key), cause=failure
            ) from None

    async def revert(self) -> list[bytes]:
        """Gives what it left, because that has changed since."""
        self._is_reverting = True
        if self._whole and not await self._whole.revert():
            return [self._move.key]
        if self._whole or os.path.isdir(self._location):
            try:
                await self._write_all()
            except (GitFailed, Refused):
                # To try again at every lock would stop all checkpoints.
                self._left.append(self._move.key)
        return self._left

    async def clear_up(self) -> None:
        if self._whole:
            await anyio.to_thread.run_sync(self._whole.clear_up, self._root)

    async def _bring_objects(self) -> None:
        move, objects = self._move, os.path.join(self._location, b"objects")
        needs = [(b"", move.tips, None)] * bool(move.tips)
        for own, tips, index in (*needs, *((each.own, [], each.after.file) for each in move.indexes)):
            if not await bring_back(self._git_of(own), self._store, move.origins, tips, index, objects):
                raise Stale("{path} has changed since the plan was made.", path=shown(move.key))

    async def _write_all(self) -> None:
        move, held = self._move, [] if self._whole else self._locks
        try:
            self._remove_leftovers()
            for lock in held:
                locks.take(lock, self._operation_id)
            if move.refs or move.stash:
                self._git = await self._git.for_writing()
            await self._write_refs()
            await self._write_each([move.stash] if move.stash else [], self._read_stash, self._write_stash)
            await self._write_each(move.settings, self._read_settings, self._write_settings)
            await self._write_each(move.indexes, self._read_index, self._write_index)
            await self._write_each(move.files, self._read_file, self._write_file)
            await self._write_each(move.pointers, self._read_pointer, self._write_pointer)
        finally:
            self._remove_leftovers()
            for lock in held:
                locks.release(lock, self._operation_id)

    async def _write_each[T](
        self,
        parts: Iterable[Part[T]],
        read: Callable[[Part[T]], Awaitable[T]],
        write: Callable[[Part[T]], Awaitable[None]],
    ) -> None:
        for part in self._directed(parts):
            if self._is_due(part, await read(part)):
                await write(part)

    def _directed[T](self, parts: Iterable[Part[T]]) -> list[Part[T]]:
        return [part.reversed() if self._is_reverting else part for part in parts]

    def _is_due[T](self, part: Part[T], found: T) -> bool:
        """What is neither as before nor as wanted has been changed by somebody else."""
        if found not in (part.before, part.after):
            path = child(self._move.key, child(part.own, part.name)).rstrip(b"/")
            if not self._is_reverting:
                raise Stale("{path} has changed since the plan was made.", path=shown(path))
            self._left.append(path)
        return found == part.before != part.after

    def _git_of(self, own: bytes) -> ProjectGit:
        return self._git.at(absolute(self._location, own))

    @property
    def _message(self) -> str:
        return (
            "dsh-takeback: an unfinished recall taken back" if self._is_reverting else "dsh-takeback: recall"
        )

    async def _write_refs(self) -> None:
        """Deletions come first, since `a` and `a/b` cannot both exist."""
        parts = self._directed(self._move.refs)
        for own in sorted({part.own for part in parts}):
            git, refs = (
                self._git_of(own),
                [part for part in parts if part.own == own and part.name != b"HEAD"],
            )
            found = await resolve(git, *(part.name for part in refs)) if refs else {}
            due = [part for part in refs if self._is_due(part, found.get(part.name))]
            for group in {
                (bool(part.after), part.name.startswith(BRANCHES)): None
                for part in sorted(due, key=lambda part: bool(part.after))
            }:
                await self._update(
                    git,
                    [part for part in due if (bool(part.after), part.name.startswith(BRANCHES)) == group],
                    is_logged=group[1],
                )
        for part in (part for part in parts if part.name == b"HEAD" and part.after):
            git, after = self._git_of(part.own), part.after or b""
            if self._is_due(part, await head_of(git)):
                command = ("symbolic-ref",) if after.startswith(SYMBOLIC) else ("update-ref", "--no-deref")
                await git.run(*command, "-m", self._message, "HEAD", after.removeprefix(SYMBOLIC))

    async def _update(self, git: ProjectGit, parts: list[Part[bytes | None]], *, is_logged: bool) -> None:
        """All or none, each only if it is still as before. Input that is cut short commits nothing."""
        lines = [
            b"update %s\0%s\0%s\0" % (part.name, part.after, part.before)
            if part.before and part.after
            else b"%s %s\0%s\0"
            % (b"create" if part.after else b"delete", part.name, part.after or part.before or b"")
            for part in parts
        ]
        options = ("--no-deref", *["--create-reflog"] * is_logged, "-m", self._message)
        await git.run(
            "update-ref", *options, "-z", "--stdin", feed=b"".join([b"start\0", *lines, b"commit\0"])
        )

    async def _read_stash(self, part: Part[list[Stash]]) -> list[Stash]:
        """It is built up entry by entry, so the lower part of either list is one that was cut short."""
        found = await stash_of(self._git) if await resolve(self._git, STASH) else []
        is_half_built = self._is_reverting and any(
            found == each[len(each) - len(found) :] for each in (part.before, part.after)
        )
        return part.before if is_half_built and found != part.after else found

    async def _write_stash(self, part: Part[list[Stash]]) -> None:
        await self._git.run("update-ref", "-d", STASH)
        for entry in reversed(part.after):
            git = self._git.with_variables(GIT_COMMITTER_DATE="@" + entry.date.decode())
            await git.run(
                "update-ref",
                "--create-reflog",
                *(("-m", entry.subject) if entry.subject else ()),
                STASH,
                entry.commit,
            )

    async def _read_settings(self, part: Part[Settings]) -> Settings:
        output = await self._git.run("config", "--local", "-z", "--get-regexp", r"^branch\.", succeeds=(0, 1))
        found = in_section(settings_in(output), part.name)
        is_half_built = self._is_reverting and any(
            found == each[: len(found)] for each in (part.before, part.after)
        )
        return part.before if is_half_built and found != part.after else found

    async def _write_settings(self, part: Part[Settings]) -> None:
        await self._git.run("config", "--local", "--remove-section", part.name, succeeds=(0, 128))
        for name, value in part.after:
            await self._git.run("config", "--local", "--add", name, value)

    async def _read_index(self, part: Part[Index]) -> Index:
        found = await index_of(self._git_of(part.own))
        return next(
            (each for each in (part.after, part.before) if each.digest == found), Index(found, None, 0)
        )

    async def _write_index(self, part: Part[Index]) -> None:
        await self._replace(child(part.own, b"index"), part.after.file, part.after.time)

    async def _read_file(self, part: Part[Entry | None]) -> Entry | None:
        return look(absolute(self._location, part.name))

    async def _write_file(self, part: Part[Entry | None]) -> None:
        await self._replace(part.name, part.after)

    async def _replace(self, name: bytes, entry: Entry | None, time: int = 0) -> None:
        location = absolute(self._location, name)
        # Not beside the file: a folder `rebase-merge` that is left over would be a rebase under way.
        temporary = temporary_beside(os.path.join(self._location, b"index"), self._operation_id, b"file")
        if entry:
            await self._store.read(lambda objects: write_entry(objects, entry, temporary, time))
            make_way(location)
            replace(temporary, location)
        else:
            remove(location)
        sync_folder(os.path.dirname(location))

    async def _read_pointer(self, part: Part[bytes]) -> bytes:
        location = absolute(self._root, part.name)
        return read_small(location) or b"?" * os.path.lexists(location)

    async def _write_pointer(self, part: Part[bytes]) -> None:
        make_way(location := absolute(self._root, part.name))
        if part.after:
            with open(temporary := temporary_beside(location, self._operation_id, b"file"), "wb") as file:
                file.write(part.after)
                file.flush()
                sync_file(file.fileno())
            replace(temporary, location)
        else:
            remove(location)
        sync_folder(os.path.dirname(location))

    def _remove_leftovers(self) -> None:
        """Also the folders that have lost their last file."""
        places = [
            os.path.join(self._location, b"index"),
            *(absolute(self._root, each.name) for each in self._move.pointers),
        ]
        for place in places:
            with suppress(FileNotFoundError, NotADirectoryError):
                remove(temporary_beside(place, self._operation_id, b"file"))
        for folder in sorted(
            {folder for part in self._move.files for folder in ancestors(part.name)}, reverse=True
        ):
            with suppress(OSError):
                remove_folder(absolute(self._location, folder))
