"""Takes snapshots of one workspace against its stat cache."""

import os
import sys
import time
from collections import ChainMap, deque
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import asynccontextmanager, suppress
from itertools import chain
from typing import Any

import anyio
import anyio.to_thread
import msgspec

from dsh_takeback.adapters.durable import write_durably
from dsh_takeback.handlers.core.errors import NotFound
from dsh_takeback.handlers.core.events import Publish, Reporter
from dsh_takeback.handlers.core.state import FORMAT
from dsh_takeback.handlers.scan.capture import SETTLING_NS, capture, is_torn
from dsh_takeback.handlers.scan.files import identify
from dsh_takeback.handlers.scan.git_recorder import GitRecorder, Recordings
from dsh_takeback.handlers.scan.mounts import is_local
from dsh_takeback.handlers.scan.policy import Policy
from dsh_takeback.handlers.scan.projects import TrackedFiles
from dsh_takeback.handlers.scan.stat_scan import Scan, SecondCore, unsettled_files
from dsh_takeback.handlers.scan.tree import Suspects, Tree, note_folder
from dsh_takeback.handlers.scan.walk import Walk
from dsh_takeback.handlers.scan.watch import Watcher
from dsh_takeback.handlers.store.manifest import NOTED_BY_FOLDER, Manifest, Snapshot
from dsh_takeback.handlers.store.paths import ROOT, at_or_below, folders_of, parent, shown
from dsh_takeback.handlers.store.repository import Store

_FILE = "stat-cache"
_WORTH_A_SECOND_CORE = 3000


class StatCache:
    def __init__(self, root: bytes, store: Store, publish: Publish, *, use_hint: bool, stays: bool) -> None:
        """Only a process that `stays` gains from `use_hint`: watches, and a second process to scan."""
        self.recorder = GitRecorder(root, store, may_put_off=stays)
        self._root = root
        self.store = store
        self._publish = publish
        self._umask = store.info().umask
        self._tracked = TrackedFiles(store.git)
        self._may_scan_beside = use_hint and sys.platform != "win32"
        self._second_core: SecondCore | None = None
        self._watching = use_hint and is_local(root)
        self._watcher: Watcher | None = None
        self._suspects = Suspects()
        """Found, and not stored yet."""
        self._distrusted: set[bytes] = set()
        """Folders that a scan is sure to report, and that are better listed beside it than after it."""
        self._scanned = False
        """A scan has ended since the watches were set."""
        self.unmarked: dict[bytes, int] | None = {}
        """The times of the files stored since the timeline's last mark. None while nothing has been."""
        self.unsaved_reads = 0
        self.tree = Tree()
        with suppress(OSError, msgspec.DecodeError, UnicodeError):
            version, tree = msgspec.msgpack.decode((store.path / _FILE).read_bytes(), type=tuple[int, Tree])
            self.tree = tree if version == FORMAT else self.tree

    def save(self) -> None:
        if self.unsaved_reads:
            with suppress(OSError):
                write_durably(
                    self.store.path / _FILE, msgspec.msgpack.encode((FORMAT, self.tree)), sync=False
                )
            self.unsaved_reads = 0

    def release(self) -> None:
        self.rest()
        self._may_scan_beside = False

    def rest(self) -> None:
        """Give back the watches and the second process, until the next snapshot."""
        self._stop_watching()
        if self._second_core:
            self._second_core.close()
        self._second_core = None

    def _stop_watching(self) -> None:
        if self._watcher:
            self._watcher.close()
        self._watcher, self._scanned = None, False

    async def check_store(self) -> bool:
        """Whether the store is sound, as far as is cheap to tell. Forgets ids that clean-up removed."""
        generation, packs = self.store.generation(), self.store.pack_sizes()
        if generation != self.tree.generation:
            if self.tree.snapshot and not await self.store.is_whole(self.tree.snapshot):
                self.tree = Tree()
            self.unsaved_reads += 1
        elif not self.tree.packs.items() <= packs.items():
            if not await self.store.is_sound():
                return False
            self.tree = Tree()
        self.tree.generation, self.tree.packs = generation, packs
        return True

    async def snapshot(self, policy: Policy, description: bytes, *, confirm: bool) -> Snapshot:
        """Without `confirm` the hint is believed, where there is one."""
        if (identity := identify(self._root)) is None:
            raise NotFound("The folder {workspace} does not exist.", workspace=os.fsdecode(self._root))
        if self.tree.snapshot and self.tree.snapshot.manifest.identity != identity:
            self._stop_watching()
            self._suspects.subtrees.add(ROOT)
        if not await self._take_hint():
            await self.confirm()
            self._scanned, confirm = True, False
        if not confirm:
            return await self._store(policy, identity, description)
        self._suspects.folders |= self._distrusted
        async with self._scanning(self._suspects.folders):
            snapshot = await self._store(policy, identity, description)
        return (
            await self._store(policy, identity, description, snapshot) if self._suspects.folders else snapshot
        )

    async def amend(self, policy: Policy, suspects: Suspects) -> Snapshot:
        """The latest snapshot with only these changes: for those that we made ourselves."""
        self._suspects.absorb(suspects)
        return await self._store(policy, identify(self._root), b"")

    @property
    def hinted(self) -> bool:
        return self._watcher is not None

    def is_quiet(self) -> bool:
        """Whether the hint shows that nothing has changed since the timeline's last mark."""
        if not (self._watcher and self._scanned) or self._watcher.exhausted:
            return False
        if (reported := self._watcher.drain()) is None:
            self._stop_watching()
            return False
        self._suspects.absorb(reported)
        return self.unmarked is None and not self._suspects.folders and self._is_git_current()

    def _is_git_current(self) -> bool:
        return self.recorder.is_current(self.tree.repositories)

    async def confirm(self) -> None:
        """Scan for what the hint missed, which the next snapshot then stores. Needs no lock."""
        async with self._scanning(()):
            pass

    @asynccontextmanager
    async def _scanning(self, skipping: Iterable[bytes]) -> AsyncIterator[None]:
        """The scan begins beside the block, and this process joins in once the block has ended."""
        folders = self.tree.folders.copy()
        for path in skipping:
            folders.pop(path, None)
        scan = Scan(self._root, folders, self.tree.snapshot.manifest.databases if self.tree.snapshot else ())
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(scan.work, self._second_core)
            yield
            if self._second_core:
                await scan.work()
        self._suspects.absorb(scan.found)
        if self._second_core and self._second_core.has_failed:
            self._second_core.close()
            self._second_core = None

    async def glance(self, policy: Policy) -> Snapshot | None:
        """The present as the hint has it, hashed but not stored. None where a snapshot is as quick.

        Without it, a preview takes four times as long.
        """
        base = self.tree.snapshot
        if not (base and self.store.has(base.id) and identify(self._root) == base.manifest.identity):
            return None
        if not (policy.digest == self.tree.policy and self.tree.roots == set(policy.roots)):
            return None
        if not (await self._take_hint() and self._suspects.folders and self._is_git_current()):
            return None
        walk = Walk(self._root, self.tree, policy, self._tracked, self._watch)
        suspects = Suspects()
        suspects.absorb(self._suspects)

        def look() -> Snapshot | None:
            walk.run(suspects, glancing=True)
            if walk.has_other_projects():
                return None
            deque(
                capture(
                    walk, lambda _: b"", Reporter(self._publish, "snapshot").from_thread(shown(self._root))
                ),
                maxlen=0,
            )
            return Snapshot(
                base.id,
                "",
                self._manifest(walk, base.manifest.identity, self.tree.repositories),
                walk.differences(),
            )

        return await anyio.to_thread.run_sync(look)

    async def suspect_unsettled(self) -> bool:
        due = time.time_ns() - SETTLING_NS
        folders = [item for item in self.tree.folders.items() if 0 < item[1].unsettled < due]
        if folders:
            found = await anyio.to_thread.run_sync(unsettled_files, self._root, folders)
            self._suspects.absorb(found)
        return bool(folders)

    async def _take_hint(self) -> bool:
        if self._watcher and self._watcher.exhausted:
            self._watching = False
            self._stop_watching()
        if self._watcher:
            if (reported := self._watcher.drain()) is not None:
                self._suspects.absorb(reported)
                return self._scanned
            self._stop_watching()
        if self._watching:
            with suppress(OSError):
                self._watcher = Watcher(self._root)
                await anyio.to_thread.run_sync(self._watch_all)
        return False

    def _watch_all(self) -> None:
        for path in self.tree.folders:
            self._watch(path)

    def _watch(self, path: bytes) -> None:
        if self._watcher:
            self._watcher.watch(path)

    async def _store(
        self, policy: Policy, identity: str | None, description: bytes, described: Snapshot | None = None
    ) -> Snapshot:
        """`described` is a snapshot that already has the description, and serves if nothing else changed."""
        if not _can_follow(self.tree, policy):
            self.tree = Tree(generation=self.tree.generation, mounts=self.tree.mounts)
        suspects, self._suspects = self._suspects, Suspects()
        walk = Walk(self._root, self.tree, policy, self._tracked, self._watch)
        base = self.tree.snapshot
        reusable = described or (base if base and not description and self.store.has(base.id) else None)

        repositories: Recordings = {}

        def changes() -> Iterator[bytes] | None:
            walk.run(suspects)
            commands = capture(
                walk, self.store.scaffold, Reporter(self._publish, "snapshot").from_thread(shown(self._root))
            )
            known, limit = self.tree.repositories, policy.max_repository_bytes
            commands = chain(commands, self.recorder.record(walk.projects(), known, limit, repositories))
            if not reusable:
                return commands
            if first := next(commands, None):
                return chain([first], commands)
            return None if self._manifest(walk, identity, repositories) is reusable.manifest else iter(())

        try:
            commands = await anyio.to_thread.run_sync(changes)
            if commands is not None or not base:
                base = await self.store.write(
                    base, commands or (), lambda: self._manifest(walk, identity, repositories), description
                )
                self.tree.packs = self.store.pack_sizes()
        except BaseException:
            self._suspects.absorb(suspects)
            raise
        walk.commit()
        self.unsaved_reads += any(
            each is not self.tree.repositories.get(key) for key, each in repositories.items()
        )
        self.tree.repositories = repositories
        self._distrusted -= suspects.folders
        self._distrusted.update(path for path, each in walk.listed.items() if each.is_distrusted)
        if not self.tree.snapshot or self.tree.snapshot.tree != base.tree:
            self.unmarked = (self.unmarked or {}) | walk.change_times
        self._suspects.absorb(
            Suspects(set(map(parent, base.manifest.deferred)), files=base.manifest.deferred)
        )
        self.tree.snapshot = base
        if (
            self._may_scan_beside
            and not self._second_core
            and self.tree.count > _WORTH_A_SECOND_CORE
            and (os.cpu_count() or 1) > 1
        ):
            with suppress(OSError):
                self._second_core = SecondCore()
        self.unsaved_reads += sum(map(len, walk.unread.values())) + len(walk.listed)
        return base

    def _manifest(self, walk: Walk, identity: str | None, repositories: Recordings) -> Manifest:
        """The very object of the previous snapshot if it would say the same, which saves writing it."""
        folders = self.tree.folders
        old, new = (Manifest(identity=identity, umask=self._umask) for _ in range(2))
        for path in walk.removed | walk.listed.keys():
            if path in folders:
                note_folder(old, path, folders[path])
        for path, folder in walk.listed.items():
            note_folder(new, path, folder)
        previous = self.tree.snapshot.manifest if self.tree.snapshot else None
        is_same = old == new
        new.roots, new.repositories = walk.roots, {key: each.oid for key, each in repositories.items()}
        if previous and not is_same:
            for field in NOTED_BY_FOLDER:
                setattr(new, field, _replacing(*(getattr(each, field) for each in (previous, old, new))))
        if databases := (previous if previous and is_same else new).databases:
            new.torn = self._torn(walk, databases, previous.torn if previous else set())
        if not (previous and is_same):
            return new
        own = {name: getattr(new, name) for name in ("identity", "torn", "roots", "repositories")}
        is_same = all(getattr(previous, name) == value for name, value in own.items())
        return previous if is_same else msgspec.structs.replace(previous, **own)

    def _torn(self, walk: Walk, databases: set[bytes], torn_before: set[bytes]) -> set[bytes]:
        touched = folders_of(walk.listed).union(walk.listed, torn_before)
        folders = ChainMap(walk.listed, self.tree.folders)
        suspect = (each for each in databases if each in touched or parent(each) in walk.listed)
        return {each for each in suspect if is_torn(self._root, folders, each)}


def _can_follow(tree: Tree, policy: Policy) -> bool:
    """All is judged anew once the budget has been lowered below what is stored, or two roots are nested."""
    is_too_much = tree.room != policy.room and not all(
        load.fits(policy.room[pool]) for pool, load in tree.spent.items()
    )
    old, new = tree.roots.difference(policy.roots), set(policy.roots) - tree.roots
    return not (is_too_much or at_or_below(new, old) or at_or_below(old, new))


def _replacing(whole: Any, old: Any, new: Any) -> Any:
    """A set or map of a manifest, with the part `old` replaced."""
    if isinstance(whole, set):
        return (whole - old) | new
    return {path: value for path, value in whole.items() if path not in old} | new
