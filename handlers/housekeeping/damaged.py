"""The stores and catalogs that were set aside as damaged. They stay until the person deletes them."""

from pathlib import Path

from dsh_takeback.handlers.core.state import StateFolder
from dsh_takeback.handlers.store.locations import StoreRoots
from dsh_takeback.handlers.workspaces.compaction import disk_usage


def damaged_files(state: StateFolder, roots: StoreRoots) -> dict[Path, int]:
    """With their sizes."""
    found = sorted(path for folder in (state.root, *roots.all()) for path in folder.glob("*.damaged-*"))
    return {path: disk_usage(path) if path.is_dir() else path.lstat().st_size for path in found}
