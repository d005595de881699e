"""Moves stores to the present `storeRoot`. At every moment the catalog names a whole one."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import anyio.from_thread
import anyio.to_thread

from dsh_takeback.adapters.durable import sync_folder, write_durably
from dsh_takeback.adapters.system.changes import remove_tree, rename
from dsh_takeback.handlers.core.catalog import Catalog
from dsh_takeback.handlers.core.context import Core
from dsh_takeback.handlers.core.errors import Refused, Unavailable
from dsh_takeback.handlers.core.processes import file_lock
from dsh_takeback.handlers.store.entries import CHUNK_BYTES
from dsh_takeback.handlers.store.kept_objects import KEPT
from dsh_takeback.handlers.store.locations import StoreRoots
from dsh_takeback.handlers.store.repository import Store
from dsh_takeback.handlers.workspaces.compaction import clean_up_lock, discard, disk_usage
from dsh_takeback.handlers.workspaces.workspace import Workspace

_MOVING = "moving"
"""A file in both copies of a store. Of two that have it, the one that the catalog does not name can go."""
_STORE = "[0-9a-f]" * 20
"""A workspace's id. `storeRoot` may have had a folder `stores` of the person's own."""


async def relocate(core: Core, roots: StoreRoots, workspace: Workspace) -> None:
    """The bulk is copied without the workspace's lock. It may be cancelled or killed."""
    async with clean_up_lock(core.state, workspace.id):
        store = await workspace.find_store()
        if store is None or store.path.parent == roots.current():
            return
        roots.require_mounted(store.path)
        target = roots.new_place(workspace.id)
        target.parent.mkdir(mode=0o700, exist_ok=True)
        if target.exists():
            raise Refused("{path} exists already, so the store stays where it is.", path=target)
        staging = target.with_suffix(".moving")
        if disk_usage(store.path) - disk_usage(staging) > shutil.disk_usage(target.parent).free:
            raise Unavailable("{path} has too little free space for the store.", path=target.parent)
        write_durably(store.path / _MOVING, b"")
        # Without the lock, a writer's temporary file may go at any time.
        with suppress(FileNotFoundError):
            packs = staging / store.packs.relative_to(store.path)
            await anyio.to_thread.run_sync(_mirror, store.packs, packs)
            await anyio.to_thread.run_sync(_mirror, store.path / KEPT, staging / KEPT)
        async with workspace.lock():
            # An open plan reads from the old place.
            if core.catalog.pins.live(workspace_id=workspace.id):
                return
            await anyio.to_thread.run_sync(_mirror, store.path, staging)
            Store(store.git, staging).raise_generation()
            rename(staging, target)
            sync_folder(target.parent)
            core.catalog.workspaces.update({"id": workspace.id}, store=bytes(target))
            discard(store.path)
            (target / _MOVING).unlink()


async def sweep_roots(core: Core, roots: StoreRoots) -> int:
    """Remove what a killed move or removal has left. Gives the bytes freed."""
    freed = 0
    for root in roots.all():
        marked = [marker.parent for marker in root.glob(f"{_STORE}.git/{_MOVING}")]
        for path in [*root.glob(f"{_STORE}.new"), *root.glob(f"{_STORE}.moving"), *marked]:
            lock = core.state.locks / f"{path.stem}.lock"
            async with clean_up_lock(core.state, path.stem), file_lock(lock):
                if path.exists() and _is_left_over(core.catalog, roots, path):
                    freed += disk_usage(path)
                    (discard if path.suffix == ".git" else remove_tree)(path)
    return freed


def _is_left_over(catalog: Catalog, roots: StoreRoots, path: Path) -> bool:
    record = catalog.workspaces.get(path.stem)
    live = record.store_path if record else None
    if path.suffix == ".git":
        return live is not None and live.exists() and not live.samefile(path)
    # A move that is still wanted goes on from what it has copied.
    wanted = live is not None and path.parent == roots.current() != live.parent
    return path.suffix == ".new" or not wanted


def _mirror(source: Path, copy: Path) -> None:
    """Packs are named by their content, so one that is there in full is not copied again."""
    names = os.listdir(source)
    copy.mkdir(parents=True, exist_ok=True)
    for extra in set(os.listdir(copy)).difference(names):
        (remove_tree if (copy / extra).is_dir() else os.unlink)(copy / extra)
    for name in names:
        if (source / name).is_dir():
            _mirror(source / name, copy / name)
        elif not (name.startswith("pack-") and (copy / name).exists()):
            write_durably(copy / name, _chunks(source / name))
    sync_folder(copy)


def _chunks(source: Path) -> Iterator[bytes]:
    with open(source, "rb") as file:
        while chunk := file.read(CHUNK_BYTES):
            anyio.from_thread.check_cancelled()
            yield chunk
