"""What takes the room in a store: how much of each pack is in use, and which snapshots use it."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import anyio.to_thread

from dsh_takeback.handlers.core.ids import SnapshotId
from dsh_takeback.handlers.store.reading import ref
from dsh_takeback.handlers.store.repository import Store

COMPRESSED = "compressed"
"""A file that names the packs that clean-up wrote. Snapshots write theirs uncompressed."""
_CHECKSUM_BYTES = 20
_LIST_OBJECTS = ("rev-list", "--objects", "--no-object-names", "--stdin")


class Pack(NamedTuple):
    name: str
    size: int
    unused: int = 0

    @property
    def used(self) -> int:
        return self.size - self.unused


class Span(NamedTuple):
    """Content that leaves the store only if the snapshots from `first` to `last` all go, by position."""

    first: int
    last: int
    size: int


def pack_names(store: Store) -> set[str]:
    return {path.stem for path in store.packs.glob("pack-*.pack")}


def raw_packs(store: Store) -> set[str]:
    """One for each snapshot since the last clean-up."""
    try:
        return pack_names(store) - set((store.path / COMPRESSED).read_text("ascii").split())
    except FileNotFoundError:
        return pack_names(store)


def packs_in(store: Store) -> list[Pack]:
    """As if all of each were in use."""
    sizes = store.pack_sizes().items()
    return [Pack(name.removesuffix(".pack"), size) for name, (size, _) in sizes if name.endswith(".pack")]


def refs(snapshot_ids: Iterable[SnapshotId]) -> bytes:
    return "".join(f"{ref(each)}\n" for each in snapshot_ids).encode()


async def bytes_needed(store: Store, snapshot_ids: Collection[SnapshotId], *, long: bool) -> int:
    """What these snapshots take of the packs as they are."""
    return int(await store.run(*_LIST_OBJECTS, "--disk-usage", feed=refs(snapshot_ids), long=long))


async def weigh(store: Store, least: int, *, long: bool) -> list[Pack]:
    """All packs. Those of `least` bytes or more are looked into, which takes a process for each."""
    packs = packs_in(store)
    used = set((await store.run(*_LIST_OBJECTS, feed=refs(store.snapshot_ids()), long=long)).split())

    def unused_in(index: bytes, size: int) -> int:
        rows = sorted((int(offset), oid) for offset, oid, _ in map(bytes.split, index.splitlines()))
        extents = pairwise([*rows, (size - _CHECKSUM_BYTES, b"")])
        return sum(end - start for (start, oid), (end, _) in extents if oid not in used)

    async def weighed(pack: Pack) -> Pack:
        index = await store.run("show-index", feed=(store.packs / f"{pack.name}.idx").read_bytes())
        return pack._replace(unused=await anyio.to_thread.run_sync(unused_in, index, pack.size))

    # A writer that was killed may have left a pack with no index.
    return [
        await weighed(pack) if pack.size >= least and (store.packs / f"{pack.name}.idx").exists() else pack
        for pack in packs
    ]


async def spans_of(
    store: Store, oldest_first: Sequence[SnapshotId], staying: Collection[SnapshotId], *, long: bool
) -> list[Span]:
    """The content of the snapshots `oldest_first` that none of those `staying` uses."""
    commits = await store.run("cat-file", "--batch-check=%(objectname)", feed=refs(oldest_first), long=long)
    positions = {commit: position for position, commit in enumerate(commits.split())}

    async def first_users(order: Sequence[SnapshotId]) -> dict[bytes, int]:
        # Git lists each object once, after the first of the commits that uses it.
        feed = refs([*staying, *order])
        listing = await store.run(
            *_LIST_OBJECTS, "--in-commit-order", "--no-walk=unsorted", feed=feed, long=long
        )
        users, position = {}, None
        for oid in listing.split():
            if (position := positions.get(oid, position)) is not None:
                users[oid] = position
        return users

    first, last = await first_users(oldest_first), await first_users(oldest_first[::-1])
    asked = b"".join(oid + b"\n" for oid in first)
    sizes = await store.run("cat-file", "--buffer", "--batch-check=%(objectsize:disk)", feed=asked, long=long)
    totals: Counter[tuple[int, int]] = Counter()
    for oid, size in zip(first, sizes.splitlines(), strict=True):
        totals[first[oid], last[oid]] += int(size)
    return [Span(*ends, size) for ends, size in totals.items()]
