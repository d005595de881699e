"""Adds to a snapshot single paths that it left out to save room."""

import copy
import os
import stat
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from dsh_takeback.adapters.system.locations import is_real
from dsh_takeback.adapters.system.statuses import lstat
from dsh_takeback.handlers.scan.capture import Captured, capture_file, delete_command
from dsh_takeback.handlers.scan.files import is_plain_folder
from dsh_takeback.handlers.scan.policy import Policy, is_bare_repository
from dsh_takeback.handlers.store.manifest import STORED_ON_DEMAND, LeftOut, Manifest, name_hash
from dsh_takeback.handlers.store.paths import absolute, child, parent, way_to

_MOST_LISTED = 10_000


@dataclass
class Moment:
    """The time of a snapshot since which tools have run. Only what is still as it was can be added."""

    ns: int
    listings: dict[bytes, tuple[set[bytes], int]] = field(default_factory=dict)
    """The names that a folder had then, and its time of change, noted before our first tool wrote in it."""


class Supplement:
    def __init__(self, root: bytes, base: Manifest, policy: Policy, moment: Moment | None) -> None:
        """Without a `moment`, nothing has run since the snapshot."""
        self._root = root
        self._policy = policy
        self._since = moment
        self._moment = moment
        self.manifest = copy.deepcopy(base)
        self._folders: list[bytes] = []

    def commands(self, paths: Collection[bytes]) -> Iterator[bytes]:
        """What the snapshot already knows stays as it is."""
        for path in paths:
            # Outside the workspace, what is there when a tool first names it stands for all earlier times.
            self._moment = None if self.manifest.hides(path) == "outside" else self._since
            for step in way_to(path):
                if (reason := self.manifest.hides(step)) and reason in STORED_ON_DEMAND:
                    yield from self._look_at(step, reason)
                if self.manifest.hides(step):
                    break
            else:
                self.manifest.seen.add(path)
        # A folder all of whose names have now been seen is known in full.
        for folder in () if self._since else reversed(self._folders):
            if all(child(folder, name) in self.manifest.seen for name in os.listdir(self._locate(folder))):
                del self.manifest.left_out[folder]

    def _locate(self, path: bytes) -> bytes:
        return absolute(self._root, path)

    def _look_at(self, path: bytes, hidden_as: LeftOut) -> Iterator[bytes]:
        manifest, location, name = self.manifest, self._locate(path), path.rpartition(b"/")[2]
        reason: LeftOut | None = None
        if hidden_as == "outside" and self._since:
            manifest.unchanged_since[path] = 1
        try:
            # Below a link there is nothing of the workspace's, wherever the link leads.
            if not is_real(os.path.dirname(location)):
                raise NotADirectoryError
            if self._was_absent(path):
                raise FileNotFoundError
            status = lstat(location)
            reason = "mounted" if path in self._policy.mounts and hidden_as != "outside" else None
            reason = reason or self._policy.forbids(path, name, is_plain_folder(status))
            if not reason and is_plain_folder(status):
                # Outside, a folder such as /home may be open to pass through and not to list.
                names = [] if hidden_as == "outside" else os.listdir(location)
                if not is_bare_repository(names):
                    self._open_folder(path, set(names), hidden_as)
                    return
                reason = "repository"
            if not (reason := reason or self._policy.cannot_store(path, status)):
                kind = stat.S_IFMT(status.st_mode)
                outcome = yield from capture_file(location, path, kind, None, self._policy.max_bytes_at(path))
                if not isinstance(outcome, Captured):
                    reason = outcome
                elif self._is_as_it_was(path, outcome.status):
                    manifest.set_mode(path, outcome.entry.mode)
                    manifest.bare.discard(parent(path))
                else:
                    yield delete_command(path)
                    reason = "changed-early"
        except (FileNotFoundError, NotADirectoryError):
            reason = "changed-early" if self._moment and not self._was_absent(path) else None
        except OSError:
            reason = "unreadable"
        if reason:
            manifest.left_out[path] = reason
        else:
            manifest.left_out.pop(path, None)
            manifest.seen.add(path)

    def _was_absent(self, path: bytes) -> bool:
        """Whether it is known to have been absent at the moment. A shell may have removed it since."""
        if not self._moment:
            return False
        folder, _, name = path.rpartition(b"/")
        manifest = self.manifest
        if listing := self._moment.listings.get(folder):
            if name in listing[0]:
                return False
            manifest.unchanged_since[path] = listing[1]
        elif folder in manifest.unchanged_since and folder not in manifest.left_out:
            # The folder itself was absent, or was a file.
            manifest.unchanged_since[path] = manifest.unchanged_since[folder]
        else:
            return False
        return True

    def _is_as_it_was(self, path: bytes, status: os.stat_result) -> bool:
        if self._moment:
            if status.st_ctime_ns >= self._moment.ns:
                return False
            self.manifest.unchanged_since[path] = status.st_ctime_ns // 1_000_000
        return True

    def _open_folder(self, path: bytes, names: set[bytes], hidden_as: LeftOut) -> None:
        """The folder itself is now known, and the names in it still are not."""
        status = lstat(self._locate(path))
        if self._moment and status.st_ctime_ns < self._moment.ns:
            self._moment.listings[path] = names, status.st_ctime_ns // 1_000_000
            if len(names) <= _MOST_LISTED:
                self.manifest.listings[path] = status.st_ctime_ns // 1_000_000, sorted(map(name_hash, names))
        self.manifest.seen.add(path)
        self.manifest.bare.add(path)
        self.manifest.set_mode(path, status.st_mode)
        if hidden_as != "outside":
            self.manifest.left_out[path] = hidden_as
            self._folders.append(path)
