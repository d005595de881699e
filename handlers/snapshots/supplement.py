"""Adds to a snapshot single paths that the ignore rules hid from it."""

import copy
import os
import stat
from collections.abc import Collection, Iterator

from dsh_takeback.handlers.snapshots.capture import Captured, capture_file
from dsh_takeback.handlers.snapshots.entries import is_plain_folder
from dsh_takeback.handlers.snapshots.manifest import HIDDEN_BY_IGNORE_RULES, LeftOut, Manifest
from dsh_takeback.handlers.snapshots.paths import absolute, child, lineage, parent
from dsh_takeback.handlers.snapshots.policy import CACHE_MARKERS, Policy


class Supplement:
    def __init__(self, root: bytes, base: Manifest, policy: Policy) -> None:
        self._root = root
        self._policy = policy
        self.manifest = copy.deepcopy(base)
        self._folders: list[bytes] = []

    def commands(self, paths: Collection[bytes], *, same_moment: bool) -> Iterator[bytes]:
        """What the snapshot already knows stays as it is.

        `same_moment` says that nothing has run since the snapshot, so that a folder all of whose names
        have now been seen is known in full.
        """
        for path in paths:
            for step in lineage(path):
                reason = self.manifest.hides(step)
                if reason in HIDDEN_BY_IGNORE_RULES:
                    yield from self._look_at(step)
                if self.manifest.hides(step):
                    break
            else:
                self.manifest.seen.add(path)
        for folder in self._folders if same_moment else ():
            if all(child(folder, name) in self.manifest.seen for name in os.listdir(self._locate(folder))):
                del self.manifest.left_out[folder]

    def _locate(self, path: bytes) -> bytes:
        return absolute(self._root, path)

    def _look_at(self, path: bytes) -> Iterator[bytes]:
        manifest, location, name = self.manifest, self._locate(path), path.rpartition(b"/")[2]
        reason: LeftOut | None = None
        try:
            # Below a link there is nothing of the workspace's, wherever the link leads.
            if os.path.realpath(os.path.dirname(location)) != os.path.normpath(os.path.dirname(location)):
                raise NotADirectoryError
            status = os.lstat(location)
            reason = self._policy.forbids(path, name, is_plain_folder(status))
            if not reason and is_plain_folder(status):
                if set(CACHE_MARKERS).isdisjoint(os.listdir(location)):
                    self._open_folder(path, status.st_mode)
                    return
                reason = "excluded"
            if not (reason := reason or self._policy.cannot_store(name, status)):
                kind = stat.S_IFMT(status.st_mode)
                outcome = yield from capture_file(location, path, kind, None, self._policy.max_file_bytes)
                if isinstance(outcome, Captured):
                    manifest.set_mode(path, outcome.entry.mode)
                    manifest.bare.discard(parent(path))
                else:
                    reason = outcome
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError:
            reason = "unreadable"
        if reason:
            manifest.left_out[path] = reason
        else:
            manifest.left_out.pop(path, None)
            manifest.seen.add(path)

    def _open_folder(self, path: bytes, mode: int) -> None:
        """The folder itself is now known, and the names in it still are not."""
        self.manifest.seen.add(path)
        self.manifest.bare.add(path)
        self.manifest.set_mode(path, mode)
        self.manifest.left_out[path] = "ignored-folder"
        self._folders.append(path)
