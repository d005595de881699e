"""Lays out, removes or replaces a repository's whole folder, by renames that can be taken back."""

import os
from contextlib import suppress
from pathlib import Path

import anyio.to_thread
import msgspec

from dsh_takeback.adapters.durable import sync_folder
from dsh_takeback.adapters.system.changes import remove_folder, remove_tree, rename
from dsh_takeback.adapters.system.locations import is_real, plain
from dsh_takeback.handlers.core.errors import Stale
from dsh_takeback.handlers.recall.repository.moves import Whole
from dsh_takeback.handlers.scan.files import identify
from dsh_takeback.handlers.scan.git_reading import interpret
from dsh_takeback.handlers.scan.policy import TEMPORARY_PREFIX
from dsh_takeback.handlers.store.entries import Entry, ObjectId
from dsh_takeback.handlers.store.git_state import Checkout, GitState, digest
from dsh_takeback.handlers.store.kept_objects import KeptObjects, origin_of
from dsh_takeback.handlers.store.paths import absolute, child, shown
from dsh_takeback.handlers.store.reading import Objects
from dsh_takeback.handlers.store.repository import Store


def temporary_beside(location: bytes, operation_id: str, purpose: bytes) -> bytes:
    """The scan passes over such a name, and the writer of files does not take it for one of its own."""
    token = digest(operation_id.encode() + os.path.basename(location))[:16]
    return os.path.join(os.path.dirname(location), b"%s%s-%s-0" % (TEMPORARY_PREFIX, token, purpose))


def make_way(location: bytes) -> None:
    """Makes its folder, which must not be reached through a link."""
    if not is_real(folder := os.path.dirname(location)):
        raise Stale("{path} has changed since the plan was made.", path=shown(plain(folder)))
    os.makedirs(folder, exist_ok=True)


def write_entry(objects: Objects, entry: Entry, location: bytes, time: int = 0) -> None:
    """Where there is nothing yet."""
    if entry.kind == "link":
        os.symlink(objects.read(entry.oid), location)
        return
    with open(location, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        file.writelines(objects.chunks(entry.oid))
        file.flush()
        os.fsync(file.fileno())  # The sync of its folder empties the drive's cache.
    os.chmod(location, entry.mode & 0o777)
    if time:
        # By an index's own time, git tells which files may have changed while it was written.
        os.utime(location, ns=(time, time))


class WholeFolder:
    def __init__(self, store: Store, location: bytes, whole: Whole, operation_id: str) -> None:
        self._store = store
        self._location = location
        self._whole = whole
        self._new = temporary_beside(location, operation_id, b"newgit")
        self._old = temporary_beside(location, operation_id, b"oldgit")
        self._junk = temporary_beside(location, operation_id, b"junk")

    async def prepare(self) -> None:
        make_way(self._location)
        if self._whole.states:
            await self._build(self._whole.states, self._new)
        for oid in self._whole.earlier.values():
            if state := await self._store.git_state(oid):
                await anyio.to_thread.run_sync(KeptObjects(self._store.path, state.origin).sync)

    async def _build(self, oids: dict[bytes, ObjectId], place: bytes) -> None:
        """Nothing is ever at `place` in part."""
        states = {name: await self._store.git_state(oid) for name, oid in oids.items()}

        def lay_out(objects: Objects) -> None:
            for name, state in sorted(states.items()):
                assert state
                self._lay_out(objects, state, name)
            for folder, _, _ in os.walk(self._junk):
                sync_folder(folder)
            rename(self._junk, place)

        await self._store.read(lay_out)

    def _discard(self, place: bytes) -> None:
        remove_tree(self._junk)
        with suppress(FileNotFoundError):
            rename(place, self._junk)
        remove_tree(self._junk)

    def _lay_out(self, objects: Objects, state: GitState, inner: bytes) -> None:
        place = absolute(self._junk, inner)
        times = {child(own, b"index"): each.index_time for own, each in state.checkouts.items()}
        for name, entry in state.files.items():
            make_way(absolute(place, name))
            write_entry(objects, entry, absolute(place, name), times.get(name, 0))
        for folder in (b"objects/info", b"objects/pack", b"refs"):
            os.makedirs(absolute(place, folder), exist_ok=True)
        kept = KeptObjects(self._store.path, state.origin)
        kept.lay_into(Path(os.fsdecode(place), "objects"), self._whole.since)
        kept.answer_to(identify(place, absolute(self._location, inner)) or "")

    def swap(self) -> None:
        if os.path.lexists(self._location) != bool(self._whole.earlier):
            raise Stale("{path} has changed since the plan was made.", path=shown(plain(self._location)))
        if self._whole.earlier:
            rename(self._location, self._old)
        if self._whole.states:
            rename(self._new, self._location)
        sync_folder(os.path.dirname(self._location))

    async def revert(self) -> bool:
        """False if the one that is there has been worked in since, and so stays."""
        await anyio.to_thread.run_sync(self._discard, self._new)
        has_old = os.path.lexists(self._old)
        if os.path.lexists(self._location):
            if not await self._is_as_laid_out():
                return bool(self._whole.earlier) and not has_old
            await anyio.to_thread.run_sync(self._discard, self._location)
        if self._whole.earlier:
            if not has_old:  # It had been cleared up already.
                await self._build(self._whole.earlier, self._old)
            rename(self._old, self._location)
        return True

    async def _is_as_laid_out(self) -> bool:
        state = await self._store.git_state(self._whole.states.get(b""))
        if not state or origin_of(self._store.path, identify(self._location) or "") != state.origin:
            return False
        checkouts = {own: Checkout(each.folder, each.pointer) for own, each in state.checkouts.items()}
        found = msgspec.structs.replace(state, checkouts=checkouts, failure="")
        await interpret(self._store.git, self._location, found, None)
        return found.items() == state.items()

    def clear_up(self, root: bytes) -> None:
        self._discard(self._old)
        if self._whole.empties:
            with suppress(OSError):
                remove_folder(absolute(root, self._whole.empties))
