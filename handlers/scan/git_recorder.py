"""Records the git repositories of a workspace with each snapshot. It never writes to one."""

import os
import re
import stat
from collections.abc import Generator, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import anyio.from_thread
import anyio.to_thread
import msgspec

from dsh_takeback.adapters.system.changes import remove_tree
from dsh_takeback.adapters.system.statuses import lstat, stat_through_links
from dsh_takeback.handlers.scan.capture import Captured, capture_file, delete_command, put_command
from dsh_takeback.handlers.scan.files import DISTRUSTED, identify, is_plain_folder, trusted_stamp
from dsh_takeback.handlers.scan.git_reading import interpret
from dsh_takeback.handlers.scan.projects import Project, read_small, source_stamp
from dsh_takeback.handlers.scan.tree import Recorded
from dsh_takeback.handlers.store.entries import object_id
from dsh_takeback.handlers.store.git import GitFailed
from dsh_takeback.handlers.store.git_state import Checkout, GitState, place_in_tree
from dsh_takeback.handlers.store.kept_objects import (
    KeptObjects,
    bytes_in,
    origin_of,
    origins_in,
    prune,
)
from dsh_takeback.handlers.store.paths import absolute, child, path_of, relative
from dsh_takeback.handlers.store.project_git import ProjectGit
from dsh_takeback.handlers.store.repository import Store

MOST_REPOSITORIES = 64
_LARGEST_FILE_BYTES = 256 << 20
_RECORDED = (
    b"refs", b"logs", b"reftable", b"hooks", b"info", b"worktrees", b"branches", b"remotes", b"rr-cache",
    b"rebase-merge", b"rebase-apply", b"sequencer",
)  # fmt: skip
_REFUSED_BY_GIT = (b".git", b".gitmodules")
"""As names in a snapshot. The folder of hooks may be a checkout itself."""
_ALTERNATES = b"objects/info/alternates"
_REPLACED_WHOLE = re.compile(
    rb"(worktrees/[^/]+/)?(refs/.*|logs/(?!refs/stash$).*|rr-cache/.*)|.*\.sample", re.DOTALL
)
"""Git renames a ref into place, which dates its folder anew, and a log changes only with its ref."""

Recordings = dict[bytes, Recorded]


class GitRecorder:
    def __init__(self, root: bytes, store: Store, *, may_put_off: bool) -> None:
        """With `may_put_off`, the caller has `catch_up` keep the objects of large repositories."""
        self._root = root
        self._store = store
        self._may_put_off = may_put_off
        self._kept: dict[bytes, KeptObjects] = {}
        self._packs_seen: dict[bytes, int] = {}
        self._limit: int | None = None

    def is_current(self, records: Recordings) -> bool:
        return all(map(_is_current, records.values()))

    def record(
        self, projects: Mapping[bytes, Project], known: Recordings, limit: int, into: Recordings
    ) -> Iterator[bytes]:
        """In a worker thread. Yields the commands for what has changed since `known`."""
        found = self._find(projects)
        pending, has_changed = sorted(found, key=len, reverse=True), self._limit != limit
        while pending and len(into) < MOST_REPOSITORIES:
            key = path_of(self._root, location := pending.pop())
            old, checkouts = known.get(key), found.get(location, {})
            if old and _is_current(old) and _places(old.state.checkouts) == _places(checkouts):
                into[key] = old
            elif new := (yield from self._record_one(key, location, checkouts, old)):
                into[key], has_changed = new, True
            else:
                continue
            pending += [each for each in into[key].modules if each not in found]
        for key in known.keys() - into.keys():
            has_changed = True
            yield delete_command(place_in_tree(key, b"").removesuffix(b"/"))
        if has_changed:
            self._keep_objects(into, known if self._limit == limit else {}, limit)

    def _find(self, projects: Mapping[bytes, Project]) -> dict[bytes, dict[bytes, Checkout]]:
        """By the location of each repository."""
        found: dict[bytes, dict[bytes, Checkout]] = {}
        for folder, project in sorted(projects.items()):
            own = os.path.realpath(project.git_dir)
            common = os.path.realpath(os.path.join(own, read_small(os.path.join(own, b"commondir")).strip()))
            pointer = b"" if project.lead else read_small(absolute(self._root, child(folder, b".git")))
            if os.path.isdir(own) and (own == common or relative(common, own)):
                checkout = Checkout(folder, pointer, bool(project.lead))
                found.setdefault(common, {}).setdefault(relative(common, own) or b"", checkout)
        return found

    def _record_one(
        self, key: bytes, location: bytes, checkouts: dict[bytes, Checkout], old: Recorded | None
    ) -> Generator[bytes, None, Recorded | None]:
        try:
            if not (identity := identify(location)):
                return None
        except OSError:
            return None
        state = GitState(origin_of(self._store.path, identity), checkouts=checkouts)
        new = Recorded(state)
        stored = old.state.files if old else {}
        statuses = dict(sorted(_files_in(location, new)))
        for name in stored.keys() - statuses.keys():
            yield delete_command(place_in_tree(key, b"files/" + name))
        for name, status in statuses.items():
            stamp = new.stamps[name] = trusted_stamp(status)
            if old and stamp != DISTRUSTED and old.stamps.get(name) == stamp and name in stored:
                state.files[name] = stored[name]
                continue
            outcome = yield from capture_file(
                absolute(location, name),
                place_in_tree(key, b"files/" + name),
                stat.S_IFMT(status.st_mode),
                stored.get(name),
                _LARGEST_FILE_BYTES,
            )
            if isinstance(outcome, Captured):
                state.files[name] = outcome.entry
            state.has_more |= isinstance(outcome, str)
        for own, checkout in checkouts.items():
            if index := statuses.get(child(own, b"index")):
                checkout.index_time = index.st_mtime_ns
        objects = (absolute(location, name) for name in (b"objects", b"objects/pack"))
        is_doubtful = bool(
            old and (old.state.failure or any(old.probes.get(each) != new.probes[each] for each in objects))
        )
        anyio.from_thread.run(
            interpret, self._store.git, location, state, old.state if old else None, is_doubtful
        )
        content = msgspec.msgpack.encode(state)
        new.oid = object_id(content)
        self._store.remember_git_state(new.oid, state)
        if not old or old.oid != new.oid:
            yield put_command(place_in_tree(key, b"state"), stat.S_IFREG, len(content)) + content
        return new

    def _keep_objects(self, records: Recordings, known: Recordings, limit: int) -> None:
        """A failure costs only the way back from a loss of objects, which a plan then says."""
        origins = {each.state.origin for each in records.values()}
        self._limit = limit
        with suppress(OSError):
            for origin in set(origins_in(self._store.path)) - origins:
                KeptObjects(self._store.path, origin).retire()
            self._kept = {
                key: kept
                if (kept := self._kept.get(key)) and kept.path.name == each.state.origin
                else KeptObjects(self._store.path, each.state.origin)
                for key, each in records.items()
            }
            for key in (key for key, each in records.items() if known.get(key) is not each):
                self._follow(key, quickly=self._may_put_off)
            if not self._may_put_off:
                self._catch_up()

    def _follow(self, key: bytes, *, quickly: bool) -> None:
        objects = Path(os.fsdecode(absolute(self._root, child(key, b"objects"))))
        self._kept[key].follow(objects, self._limit or 0, quickly=quickly)

    async def catch_up(self) -> None:
        """Needs no lock."""
        if self._limit is not None:
            with suppress(OSError):
                await anyio.to_thread.run_sync(self._catch_up)

    def _catch_up(self) -> None:
        for key, kept in self._kept.items():
            if kept.is_behind:
                self._follow(key, quickly=False)
            if kept.is_over_limit and self._limit:
                self._keep_unpushed(key, kept, self._limit)
        prune(self._store.path, self._limit or 0)

    def _keep_unpushed(self, key: bytes, kept: KeptObjects, limit: int) -> None:
        """Git has perhaps packed it with all the rest. Until it next packs, new objects are loose."""
        location = absolute(self._root, key)
        if self._packs_seen.get(key) == (
            packs := stat_through_links(absolute(location, b"objects/pack")).st_ctime_ns
        ):
            return
        git = ProjectGit(self._store.git, location)

        async def pack() -> None:
            if await git.run("for-each-ref", "--count=1", "refs/remotes/"):
                wanted = ("--all", "--reflog", "--indexed-objects", "--not", "--remotes")
                objects = await git.run("rev-list", "--objects", "--missing=allow-any", *wanted, long=True)
                folder = kept.new_folder_for_unpushed()
                # Not within the repository, where git would make its temporary file.
                borrowing = git.also_reading([Path(os.fsdecode(location), "objects")])
                writing = borrowing.with_variables(GIT_OBJECT_DIRECTORY=str(folder.parent))
                await writing.run("pack-objects", "--quiet", folder / "pack", feed=objects, long=True)
                if bytes_in(folder) > limit:
                    remove_tree(folder.parent)

        with suppress(GitFailed):
            anyio.from_thread.run(pack)
        self._packs_seen[key] = packs


def _places(checkouts: Mapping[bytes, Checkout]) -> dict[bytes, tuple[bytes, bytes]]:
    return {own: (each.folder, each.pointer) for own, each in checkouts.items()}


def _is_current(record: Recorded) -> bool:
    return all(source_stamp(location) == stamp != DISTRUSTED for location, stamp in record.probes.items())


def _files_in(location: bytes, record: Recorded) -> Iterator[tuple[bytes, os.stat_result]]:
    """Notes the probes too, each before what it stands for is read."""
    pending = [b""]
    for name in (b"objects", b"objects/pack", _ALTERNATES):
        record.probes[absolute(location, name)] = source_stamp(absolute(location, name))
    with suppress(OSError):
        yield _ALTERNATES, lstat(absolute(location, _ALTERNATES))
    while pending:
        place = absolute(location, folder := pending.pop())
        if not folder.startswith((b"logs/", b"rr-cache/")):
            record.probes[place] = source_stamp(place)
        try:
            names = os.listdir(place)
        except OSError:
            record.state.has_more = True
            continue
        for name in (child(folder, each) for each in names if not each.endswith(b".lock")):
            with suppress(OSError):
                if name.rpartition(b"/")[2].lower() in _REFUSED_BY_GIT:
                    record.state.has_more = True
                elif is_plain_folder(status := lstat(absolute(location, name))):
                    if name.rpartition(b"/")[2] == b"modules" and not name.startswith((b"refs/", b"logs/")):
                        _note_modules(absolute(location, name), record)
                    elif folder or name in _RECORDED:
                        pending.append(name)
                    elif name != b"objects":
                        record.state.has_more |= any(
                            files for _, _, files in os.walk(absolute(location, name))
                        )
                elif stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode):
                    if not _REPLACED_WHOLE.fullmatch(name):
                        record.probes[absolute(location, name)] = source_stamp(absolute(location, name))
                    yield name, status


def _note_modules(location: bytes, record: Recorded) -> None:
    """The repositories of submodules are recorded by themselves, whether they are checked out or not."""
    for place, folders, files in os.walk(location):
        if b"HEAD" in files:
            record.modules.append(place)
            folders.clear()
        else:
            record.probes[place] = source_stamp(place)
