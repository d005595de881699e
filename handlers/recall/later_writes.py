"""Paths that a checkpoint left out, and a later one stored because a tool was about to write them."""

import msgspec

from dsh_takeback.handlers.core.catalog import Catalog
from dsh_takeback.handlers.core.catalog.records import Checkpoint
from dsh_takeback.handlers.core.ids import SnapshotId
from dsh_takeback.handlers.store.compare import Comparison, compare
from dsh_takeback.handlers.store.manifest import STORED_ON_DEMAND, LeftOut, Manifest, name_hash
from dsh_takeback.handlers.store.paths import at_or_below, child, is_outside, way_to
from dsh_takeback.handlers.store.reading import Objects
from dsh_takeback.handlers.store.repository import Store


class LaterWrites:
    def __init__(self) -> None:
        self.sources: dict[bytes, SnapshotId] = {}
        """For each that had not changed since the checkpoint, a snapshot that holds it."""
        self.folders: dict[bytes, SnapshotId] = {}
        """For each that a session has moved to since, the first snapshot that holds it."""
        self.absent: set[bytes] = set()
        """Those that their folder lacked at the checkpoint."""
        self.unknown: dict[bytes, LeftOut] = {}
        self.named: set[bytes] = set()
        """All that the tools named, also where the checkpoint knows that there was nothing."""

    @property
    def known(self) -> set[bytes]:
        return self.absent.union(self.sources)

    @classmethod
    async def since(
        cls, catalog: Catalog, store: Store, checkpoint: Checkpoint, target: Manifest
    ) -> "LaterWrites":
        found = cls()
        later = catalog.checkpoints.supplemented_after(checkpoint)

        listings = {folder: set(hashes) for folder, (_, hashes) in target.listings.items()}

        def was_absent(path: bytes) -> bool:
            steps = (step.rpartition(b"/") for step in way_to(path))
            return any(
                folder in listings and name_hash(name) not in listings[folder] for folder, _, name in steps
            )

        def read(objects: Objects) -> None:
            for snapshot_id in (each.snapshot_id for each in later if each.snapshot_id):
                note(snapshot_id, objects.manifest(snapshot_id))

        def note(snapshot_id: SnapshotId, manifest: Manifest) -> None:
            found.named |= manifest.seen
            for top in manifest.roots:
                if target.hides(child(top, b".")) in STORED_ON_DEMAND:
                    found.folders.setdefault(top, snapshot_id)
            for folder, (since, hashes) in manifest.listings.items():
                if since < checkpoint.time:
                    listings.setdefault(folder, set(hashes))
            for path, reason in manifest.left_out.items():
                if (
                    is_outside(path)
                    and target.hides(path) == "outside"
                    and not at_or_below(manifest.roots, [path])
                ):
                    found.unknown.setdefault(path, reason)
            too_late = [path for path, reason in manifest.left_out.items() if reason == "changed-early"]
            for path in (*manifest.unchanged_since, *too_late):
                is_new = path not in found.sources and path not in found.unknown
                if is_new and target.hides(path) in STORED_ON_DEMAND:
                    if was_absent(path):
                        found.absent.add(path)
                    elif manifest.unchanged_since.get(path, checkpoint.time) < checkpoint.time:
                        found.sources[path] = snapshot_id
                    else:
                        found.unknown[path] = "changed-early"

        if later:
            await store.read(read)
        return found

    async def added_to(self, comparison: Comparison, store: Store, present_id: SnapshotId) -> Comparison:
        """As if the checkpoint itself had stored them."""
        if not (self.known or self.unknown or self.folders):
            return comparison
        differences, target = dict(comparison.differences), comparison.after
        # Where two are nested, the one that was stored first counts.
        for top, snapshot_id in reversed(self.folders.items()):
            later = await compare(store, present_id, snapshot_id)
            for path in at_or_below([top], differences).keys() - target.seen:
                del differences[path]
            for path in at_or_below([top], later.differences).keys() - target.seen:
                differences[path] = later.differences[path]
            target = target.with_folder(top, later.after)
        for path in self.sources:
            differences.pop(path, None)
        for snapshot_id in set(self.sources.values()):
            for path, difference in (await compare(store, present_id, snapshot_id)).differences.items():
                if self.sources.get(path) == snapshot_id:
                    differences[path] = difference
        target = msgspec.structs.replace(
            target, seen=target.seen | self.known, left_out=target.left_out | self.unknown
        )
        return Comparison(differences, comparison.before, target)
