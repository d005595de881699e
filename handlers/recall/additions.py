"""Adds to the checkpoints of a message and a step what they left out, and a tool is about to write.

That is a file which the tool names, or the folder that the agent has moved to.
"""

import os
from collections.abc import Awaitable, Callable

from dsh_takeback.adapters.notice import notice
from dsh_takeback.adapters.system.locations import real
from dsh_takeback.handlers.core.catalog import Catalog
from dsh_takeback.handlers.core.problems import Problems
from dsh_takeback.handlers.recall.checkpoints import Checkpoints
from dsh_takeback.handlers.recall.recovery import Recovery
from dsh_takeback.handlers.recall.work import Start, Turn, Work
from dsh_takeback.handlers.store.descriptions import describe
from dsh_takeback.handlers.store.manifest import OVER_BUDGET, STORED_ON_DEMAND, Manifest, Snapshot
from dsh_takeback.handlers.store.paths import child, is_outside, parent, path_of
from dsh_takeback.handlers.workspaces.locked import Locked
from dsh_takeback.handlers.workspaces.policies import note_visit, visited_folders


class Additions:
    def __init__(
        self, catalog: Catalog, problems: Problems, checkpoints: Checkpoints, recovery: Recovery
    ) -> None:
        self._catalog = catalog
        self._problems = problems
        self._checkpoints = checkpoints
        self._recovery = recovery

    async def store(self, path: bytes, work: Work, turn: Turn, start: Start) -> bool:
        """Whether the file had to be added."""

        def lacks(manifest: Manifest) -> bool:
            if reason := manifest.hides(path):
                return reason in STORED_ON_DEMAND
            return (
                path not in manifest.seen
                and work.workspace.may_be_ignored(path)
                and not manifest.is_ignored(parent(path))
            )

        async def add(locked: Locked, each: Start, base: Snapshot, description: bytes) -> Snapshot:
            snapshot = await locked.supplement(base, [path], description, each.moment)
            turn.named |= snapshot.manifest.seen | {path}
            return snapshot

        # A recall could not put its temporary file beside one in the file system's root.
        return bool(parent(path) or not is_outside(path)) and await self._add(work, turn, start, lacks, add)

    async def cover(self, folder: str, work: Work, turn: Turn, start: Start) -> bool:
        """Whether the folder had to be added."""
        path = note_folder_of(self._catalog, work, turn, folder, start.snapshot)
        if not path or path in turn.too_large:
            return False

        async def add(locked: Locked, _: Start, base: Snapshot, description: bytes) -> Snapshot:
            source = await self._checkpoints.automatic_snapshot(locked, confirm=False, churn=turn.churn)
            if not _lacks_folder(source.manifest, path):
                return await locked.with_folder(base, path, source, description)
            turn.too_large.add(path)
            if source.manifest.hides(path) in ("outside", *OVER_BUDGET):
                told = notice(
                    "not-covered",
                    "The agent has moved to {folder}, which is too large to be covered. Only files that its "
                    "write and edit tools name can go back there.",
                    folder=folder,
                )
                self._problems.report(f"folder:{locked.id}", told)
            return base

        return await self._add(work, turn, start, lambda manifest: _lacks_folder(manifest, path), add)

    async def _add(
        self,
        work: Work,
        turn: Turn,
        start: Start,
        lacks: Callable[[Manifest], bool],
        add: Callable[[Locked, Start, Snapshot, bytes], Awaitable[Snapshot]],
    ) -> bool:
        has_added = False
        for each in dict.fromkeys([turn.message or start, start]):
            if each.failure or not (each.snapshot and lacks(each.snapshot.manifest)):
                continue
            async with self._recovery.lock(work.workspace) as locked:
                # A limit or an exclusion may have taken its snapshot away.
                base, mark = each.snapshot, self._catalog.marks.get(each.mark)
                if lacks(base.manifest) and mark and mark.snapshot_id == base.id:
                    ready = [one for one in each.checkpoints if one.state == "ready"]
                    each.snapshot = await add(locked, each, base, describe(ready) if ready else b"")
                    self._catalog.checkpoints.supplement(ready, mark, each.snapshot.id, each.snapshot.tree)
                    has_added = True
        return has_added


def note_folder_of(
    catalog: Catalog, work: Work, turn: Turn, folder: str, latest: Snapshot | None
) -> bytes | None:
    """Gives the agent's folder if it is covered only for being that."""
    workspace = work.workspace
    path = path_of(workspace.root, real(os.fsencode(folder))) if folder else None
    if not path or path == b"/":
        return None
    is_left_out = latest is not None and latest.manifest.hides(path) in OVER_BUDGET
    needs_cover = is_outside(path) or is_left_out or path in visited_folders(catalog, workspace.id)
    if not needs_cover or workspace.policy().forbids_anywhere(path, is_folder=True):
        return None
    note_visit(catalog, workspace.id, path, turn.worker)
    return path


def _lacks_folder(manifest: Manifest, folder: bytes) -> bool:
    """It may know the folder itself, as lying on the way to a file that a tool named."""
    return manifest.hides(child(folder, b".")) is not None
