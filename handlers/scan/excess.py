"""What to leave out of a workspace that has grown past a limit, so that the rest can still be recalled."""

from typing import NamedTuple

from dsh_takeback.handlers.scan.policy import Load, Policy
from dsh_takeback.handlers.scan.weighing import share_of, storable_in, weigh
from dsh_takeback.handlers.store.manifest import Manifest
from dsh_takeback.handlers.store.paths import ROOT


class Known(NamedTuple):
    """What the checkpoint to go back to holds. None of this is ever left out."""

    manifest: Manifest
    files: set[bytes]
    folders: set[bytes]


def excess(root: bytes, policy: Policy, known: Known) -> list[bytes]:
    """Of the files and folders that the checkpoint lacks, those that do not fit. The smallest fit first."""
    room = limits = Load(policy.max_files, policy.max_bytes)
    new, left_out, pending = [], [], [ROOT]
    while pending:
        for found in storable_in(root, policy, pending.pop()):
            if found.path in (known.folders if found.is_folder else known.files):
                room = room.plus(Load(1, found.size), -1)
                pending += [found.path] * found.is_folder
            elif known.manifest.hides(found.path):
                left_out.append(found.path)  # The recall cannot change it anyway.
            else:
                new.append(found)
    weights = {each.path: weigh(root, policy, each, room) for each in new}
    for path in sorted(weights, key=lambda path: (share_of(weights[path], limits), path)):
        if weights[path].fits(room):
            room = room.plus(weights[path], -1)
        else:
            left_out.append(path)
    return left_out
