"""The differences between two snapshots, in time that follows their number and not the workspace's size."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from dsh_takeback.handlers.core.ids import SnapshotId
from dsh_takeback.handlers.store.entries import NO_OBJECT, Difference, Entry
from dsh_takeback.handlers.store.git_state import differences_of
from dsh_takeback.handlers.store.manifest import GIT_FOLDER, Manifest, Snapshot
from dsh_takeback.handlers.store.paths import is_outside, parent
from dsh_takeback.handlers.store.reading import InGit, changes_in, path_at, ref
from dsh_takeback.handlers.store.repository import Store

_NOTHING: InGit = (0, NO_OBJECT)


class Comparison(NamedTuple):
    """A side that `hides` a path has None for it, which then does not mean absent."""

    differences: dict[bytes, Difference]
    before: Manifest
    after: Manifest

    def known(self) -> Iterator[Difference]:
        hidden = self.before.hidden_among(self.differences) | self.after.hidden_among(self.differences)
        return (difference for path, difference in self.differences.items() if path not in hidden)


async def compare(store: Store, before_id: SnapshotId, after_id: SnapshotId) -> Comparison:
    if store.known_alike(before_id, after_id):
        return Comparison({}, await store.manifest(before_id), await store.manifest(after_id))
    # By their refs, so that a snapshot that clean-up may be removing is an error.
    output = await store.run(
        "diff-tree", "-r", "-t", "-z", "--no-renames", ref(before_id), ref(after_id), "--"
    )
    before, after = await store.manifest(before_id), await store.manifest(after_id)
    sides: dict[bytes, tuple[InGit, InGit]] = {}
    for _, name, old, new in changes_in(output):
        if path := path_at(name):
            # A file that became a folder comes as two lines.
            first_old, first_new = sides.get(path, (_NOTHING, _NOTHING))
            sides[path] = (old if old[0] else first_old, new if new[0] else first_new)
    if before is not after:
        noted = (before.bare ^ after.bare) | {path for path, _ in before.modes.items() ^ after.modes.items()}
        if alike := noted - sides.keys():
            stored = await store.listing(after_id, alike)
            sides |= {path: (stored.get(path, _NOTHING), stored.get(path, _NOTHING)) for path in alike}
    differences = {}
    for path, (old, new) in sides.items():
        difference = Difference(path, _entry(before, path, old), _entry(after, path, new))
        # Git's tree has the folders above what is stored from elsewhere, and neither snapshot knows them.
        is_on_the_way = is_outside(path) and before.hides(path) == after.hides(path) == "outside"
        if difference.before != difference.after and not is_on_the_way:
            differences[path] = difference
    return Comparison(differences, before, after)


async def compare_present(store: Store, present: Snapshot, after_id: SnapshotId) -> Comparison:
    """`present` may be a glance."""
    differences, _, after = await compare(store, present.id, after_id)
    for change in present.unstored or ():
        stored = differences.pop(change.path, None)
        if change.after != (wanted := stored.after if stored else change.before):
            differences[change.path] = Difference(change.path, change.after, wanted)
    return Comparison(differences, present.manifest, after)


def _entry(manifest: Manifest, path: bytes, stored: InGit) -> Entry | None:
    mode, oid = stored
    if mode == GIT_FOLDER or path in manifest.bare:
        return Entry(manifest.mode(path, GIT_FOLDER), NO_OBJECT)
    return Entry(manifest.mode(path, mode), oid) if mode else None


def listed(changes: Iterable[Difference]) -> list[Difference]:
    """Without the folders that come or go with a listed path."""
    ordered = sorted(changes, key=lambda change: change.path)
    holding = {parent(change.path) for change in ordered}
    return [
        change
        for change in ordered
        if change.before != change.after and (change.path not in holding or (change.before and change.after))
    ]


async def entries_in(
    store: Store, snapshot_id: SnapshotId, paths: Collection[bytes]
) -> dict[bytes, Entry | None]:
    manifest, stored = await store.manifest(snapshot_id), await store.listing(snapshot_id, paths)
    return {path: _entry(manifest, path, stored.get(path, _NOTHING)) for path in paths}


async def git_differences(store: Store, before: Manifest, after: Manifest) -> list[Difference]:
    if before.repositories is None or after.repositories is None:
        return []
    old, new = before.repositories, after.repositories
    return [
        difference
        for key in {key for key, _ in old.items() ^ new.items()}
        for difference in differences_of(
            key, await store.git_state(old.get(key)), await store.git_state(new.get(key))
        )
    ]
