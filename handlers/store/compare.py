"""The differences between two snapshots, in time that follows their number and not the workspace's size."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from dsh_takeback.handlers.core.ids import SnapshotId
from dsh_takeback.handlers.store.entries import NO_OBJECT, Difference, Entry, ObjectId
from dsh_takeback.handlers.store.manifest import GIT_FOLDER, Manifest, Snapshot
from dsh_takeback.handlers.store.repository import Store, ref

_PREFIX = b"files/"
_MOST_PATH_BYTES_AS_ARGUMENTS = 8000

_InGit = tuple[int, bytes]
"""Git's mode, 0 for nothing, and its object id in hexadecimal."""
_NOTHING: _InGit = (0, b"")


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
    fields = output.split(b"\0")
    sides: dict[bytes, tuple[_InGit, _InGit]] = {}
    for header, name in zip(fields[::2], fields[1::2], strict=False):
        if name.startswith(_PREFIX):
            old_mode, new_mode, old_oid, new_oid, _ = header[1:].split(b" ")
            old, new = (int(old_mode, 8), old_oid), (int(new_mode, 8), new_oid)
            # A file that became a folder comes as two lines.
            first_old, first_new = sides.get(path := name[len(_PREFIX) :], (_NOTHING, _NOTHING))
            sides[path] = (old if old[0] else first_old, new if new[0] else first_new)
    if before is not after:
        noted = (before.bare ^ after.bare) | {path for path, _ in before.modes.items() ^ after.modes.items()}
        alike = await _look_up(store, after_id, noted - sides.keys())
        sides |= {path: (stored, stored) for path, stored in alike.items()}
    differences = {}
    for path, (old, new) in sides.items():
        difference = Difference(path, _entry(before, path, old), _entry(after, path, new))
        if difference.before != difference.after:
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


def _entry(manifest: Manifest, path: bytes, stored: _InGit) -> Entry | None:
    mode, oid = stored
    if mode == GIT_FOLDER or path in manifest.bare:
        return Entry(manifest.mode(path, GIT_FOLDER), NO_OBJECT)
    return Entry(manifest.mode(path, mode), ObjectId(bytes.fromhex(oid.decode()))) if mode else None


async def _look_up(store: Store, snapshot_id: SnapshotId, paths: Collection[bytes]) -> dict[bytes, _InGit]:
    found = dict.fromkeys(paths, _NOTHING)
    if paths:
        names = [_PREFIX + path for path in paths]
        few = sum(map(len, names)) < _MOST_PATH_BYTES_AS_ARGUMENTS
        listing = await store.run(
            "ls-tree", "-r", "-t", "-z", ref(snapshot_id), "--", *(names if few else ())
        )
        for line in listing.split(b"\0")[:-1]:
            header, _, name = line.partition(b"\t")
            if name.startswith(_PREFIX) and (path := name[len(_PREFIX) :]) in found:
                mode, _, oid = header.split(b" ")
                found[path] = int(mode, 8), oid
    return found
