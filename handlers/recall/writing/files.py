"""The file side of an operation: store the present, check the store, journal, write, or put back."""

import os
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress

import anyio.from_thread
import anyio.to_thread
import msgspec

from dsh_takeback.adapters.notice import Notice, notice
from dsh_takeback.handlers.core.catalog.records import Operation
from dsh_takeback.handlers.core.context import Core
from dsh_takeback.handlers.core.errors import Unavailable
from dsh_takeback.handlers.core.events import Reporter
from dsh_takeback.handlers.recall.attribution import catch_up
from dsh_takeback.handlers.recall.checkpoints import Checkpoints
from dsh_takeback.handlers.recall.plan import Plan
from dsh_takeback.handlers.recall.repository.moves import Move
from dsh_takeback.handlers.recall.repository.writer import RepositoryWriter
from dsh_takeback.handlers.recall.versions import version_after
from dsh_takeback.handlers.recall.writing.journal import Journal, JournalCopies
from dsh_takeback.handlers.recall.writing.places import Attributes, attributes_of
from dsh_takeback.handlers.recall.writing.writer import Writer, locked_folders
from dsh_takeback.handlers.scan.files import identify
from dsh_takeback.handlers.store.descriptions import describe_later
from dsh_takeback.handlers.store.entries import Difference, ObjectId
from dsh_takeback.handlers.store.paths import absolute, parent, some_of
from dsh_takeback.handlers.store.reading import Objects
from dsh_takeback.handlers.workspaces.locked import Locked


class FileChanges:
    def __init__(self, core: Core, checkpoints: Checkpoints) -> None:
        self._core = core
        self._checkpoints = checkpoints
        self.copies = JournalCopies(core.state)

    async def write(self, locked: Locked, operation: Operation, plan: Plan, owner: str | None) -> None:
        """Leaves `operation` in the catalog once a file may have changed, also if it then raises.

        The present is kept as a safety checkpoint, which goes when the session `owner` is purged.
        """
        store, changes, made = await locked.open_store(), list(plan.changes.values()), plan.texts.made
        repositories = await _repository_writers(locked, operation, plan.repository.moves)
        for each in repositories:
            each.require_unlocked()
        safety = self._checkpoints.new(locked.id, "safety", owner)

        undone = self._core.catalog.operations.get(operation.undoes)
        removed_before = Journal.of(undone).removed if undone else {}

        def journal() -> None:
            with self._core.catalog.transaction():
                mark = self._checkpoints.mark(locked, plan.present, [], [operation.id])
                self._checkpoints.record(locked, [safety], mark, plan.safety)
                operation.safety_id = safety.id
                self._core.catalog.operations.put(operation)
            self.copies.save(operation)

        def check_and_write(objects: Objects) -> None:
            _require_room(locked.root, changes, _verify(objects, changes, made))
            os.makedirs(locked.root, exist_ok=True)
            steps = _journal_of(locked.root, plan)
            operation.journal = msgspec.msgpack.encode(steps)
            describe_later(store, plan.safety.id, safety)
            anyio.from_thread.run_sync(journal)
            self._writer(locked, operation, steps, objects, made).apply(removed_before)

        await store.read(check_and_write)
        for each in repositories:
            await each.apply()

    async def wind_up(self, locked: Locked, operation: Operation) -> None:
        """So that the timeline tells this operation's writing from what comes after it."""
        written = {change.path for change in Journal.of(operation).changes}
        also = (path for move in Journal.of(operation).repositories for path in move.paths)
        mark = self._checkpoints.mark(
            locked, await locked.amended({*written, *also}), [operation.id], [], written
        )
        mark.version = version_after(self._core.catalog, operation)
        self._checkpoints.record(locked, [], mark)
        await catch_up(self._core.catalog, await locked.open_store(), locked.id)

    async def clear_up(self, locked: Locked, operation: Operation) -> None:
        """Once the files are to stay as they were written."""
        journal = Journal.of(operation)
        if journal.changes and identify(locked.root) == journal.identity:
            await anyio.to_thread.run_sync(self._writer(locked, operation, journal, None, {}).clear_up)
        for each in await _repository_writers(locked, operation, journal.repositories):
            await each.clear_up()
        self.copies.remove(operation.id)

    async def put_back(self, locked: Locked, operation: Operation, *, after_crash: bool) -> Notice | None:
        """Ends an unfinished operation, and tells of paths that it left. If it raises, the journal stays."""
        journal, catalog = Journal.of(operation), self._core.catalog

        def revert(objects: Objects | None) -> list[bytes]:
            return self._writer(locked, operation, journal, objects, {}).revert(after_crash=after_crash)

        left: list[bytes] = []
        for each in reversed(await _repository_writers(locked, operation, journal.repositories)):
            left += await each.revert()
        is_stored = (safety := catalog.checkpoints.get(operation.safety_id)) and safety.state == "ready"
        if journal.changes:
            store = await locked.open_store()
            left += await (store.read(revert) if is_stored else anyio.to_thread.run_sync(revert, None))
        self.copies.remove(operation.id)
        catalog.operations.delete(id=operation.id)
        if left and not is_stored:
            return notice(
                "recall-interrupted",
                "A recall in {workspace} did not finish, and its store is gone. Check these paths: {paths}",
                workspace=locked.name,
                paths=some_of(left),
            )
        if not left:
            return None
        return notice(
            "recall-interrupted",
            "A recall in {workspace} did not finish and was taken back, except for paths that have "
            "changed since: {paths}. The checkpoint {id} holds the files as they were before it.",
            workspace=locked.name,
            paths=some_of(left),
            id=operation.safety_id,
        )

    def _writer(
        self,
        locked: Locked,
        operation: Operation,
        journal: Journal,
        objects: Objects | None,
        made: dict[ObjectId, bytes],
    ) -> Writer:
        def content(oid: ObjectId) -> Iterable[bytes]:
            if objects is None:
                raise FileNotFoundError
            return [made[oid]] if oid in made else objects.chunks(oid)

        report = Reporter(self._core.publish, "recall").from_thread(locked.name)
        return Writer(locked.root, operation.id, journal, content, report)


async def _repository_writers(
    locked: Locked, operation: Operation, moves: Sequence[Move]
) -> list[RepositoryWriter]:
    return [RepositoryWriter(await locked.open_store(), locked.root, move, operation.id) for move in moves]


def _journal_of(root: bytes, plan: Plan) -> Journal:
    changes = list(plan.changes.values())
    removed: dict[bytes, Attributes] = {}
    owners: dict[bytes, tuple[int, int]] = {}
    for change in changes:
        if change.before and (not change.after or change.after.kind != change.before.kind):
            # The writer reports a path that has gone.
            with suppress(OSError):
                found = attributes_of(absolute(root, change.path))
                if (folder := parent(change.path)) not in owners:
                    owners[folder] = attributes_of(absolute(root, folder)).owner
                if found.extended or found.owner != owners[folder]:
                    removed[change.path] = found
    return Journal(
        changes + locked_folders(root, changes),
        identify(root),
        {old: new for old, new in plan.hazards.respelled.items() if old in plan.changes},
        [group for group in plan.hazards.groups if not group.paths.isdisjoint(plan.changes)],
        removed,
        plan.repository.moves,
    )


def _verify(objects: Objects, changes: list[Difference], made: dict[ObjectId, bytes]) -> dict[ObjectId, int]:
    """Read all that the recall and its undo need: that an object exists does not show that it is intact."""
    wanted = {change.after.oid for change in changes if change.after} - made.keys()
    wanted |= {change.before.oid for change in changes if change.before}
    sizes = {oid: len(content) for oid, content in made.items()}
    return sizes | {oid: sum(map(len, objects.chunks(oid))) for oid in wanted if oid}


def _require_room(root: bytes, changes: list[Difference], sizes: dict[ObjectId, int]) -> None:
    if os.path.isdir(root):
        # What is replaced keeps its room until all is written.
        needed = sum(sizes.get(change.after.oid, 0) for change in changes if change.after)
        free = shutil.disk_usage(os.fsdecode(root)).free
        if needed > free:
            raise Unavailable(
                "The disk is too full: the recall needs {needed} MB of space and there are {free} MB. "
                "Nothing was changed.",
                needed=needed // 1_000_000 + 1,
                free=free // 1_000_000,
            )
