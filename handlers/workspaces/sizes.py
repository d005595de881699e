"""A running count of each store's size, so that no message has to walk the stores to check the limit."""

import os
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache

from dsh_takeback.handlers.core.catalog import Catalog
from dsh_takeback.handlers.workspaces.compaction import store_sizes

CROWDED = 1.1
"""Of `maxStoreBytes`. Up to here, making room can wait for a quiet moment."""
_SIZES = "store-sizes"
_STEP_BYTES = 1 << 20


def is_crowded(catalog: Catalog, limit: int) -> bool:
    """It errs towards yes: sizes are rounded up, and one that has shrunk may not have been noted yet."""
    noted = catalog.fact(_SIZES) or {}
    known = [each.id for each in catalog.workspaces.all()]
    sizes = [noted[each] for each in known if each in noted]
    total = sum(sizes if len(sizes) == len(known) else measure_sizes(catalog).values())
    return 0 < limit * CROWDED < total


def measure_sizes(catalog: Catalog) -> dict[str, int]:
    """The exact sizes, by workspace."""
    _save(catalog, sizes := store_sizes(catalog))
    return sizes


def note_size(catalog: Catalog, workspace_id: str) -> None:
    """After a snapshot."""
    if record := catalog.workspaces.get(workspace_id):
        folder = os.path.join(record.store, b"objects", b"pack")
        # The next snapshot tells of a store that has gone.
        with suppress(OSError):
            names = (name for name in os.listdir(folder) if name.startswith(b"pack-"))
            _save(catalog, {workspace_id: sum(_size_of(folder, name) for name in names)})


@lru_cache(maxsize=1024)
def _size_of(folder: bytes, name: bytes) -> int:
    """A pack is named by its content, so only a new one has to be looked at."""
    return os.stat(os.path.join(folder, name)).st_size


def _save(catalog: Catalog, sizes: Mapping[str, int]) -> None:
    """Rounded up, so that most snapshots have nothing to write."""
    rounded = {each: size + -size % _STEP_BYTES for each, size in sizes.items()}
    if not rounded.items() <= (catalog.fact(_SIZES) or {}).items():
        with catalog.transaction(durable=False):
            catalog.set_fact(_SIZES, (catalog.fact(_SIZES) or {}) | rounded)
