"""Decides which ignored data is stored: what is new competes for the room that is left, the smallest first.

What is in stays in, and a folder that is out is not weighed again for a while, so neither flips.
"""

import os
from collections.abc import Mapping

from dsh_takeback.handlers.core.ids import now
from dsh_takeback.handlers.scan.files import inode_of, is_plain_folder
from dsh_takeback.handlers.scan.ignore import Layer, is_ignored
from dsh_takeback.handlers.scan.policy import Load, Policy, Pool
from dsh_takeback.handlers.scan.projects import read_small
from dsh_takeback.handlers.scan.tree import Refusal, Tree, prefix_length
from dsh_takeback.handlers.scan.weighing import Found, share_of, weigh
from dsh_takeback.handlers.store.entries import Inode
from dsh_takeback.handlers.store.paths import absolute, child

_MOST_GROWTH = 1.25
"""Of the room. Files that are stored may grow up to here before one of them is left out."""
_RETRY_MS: dict[Pool, int] = {"data": 600_000, "covered": 86_400_000}


class Budget:
    """For one walk."""

    def __init__(self, root: bytes, tree: Tree, policy: Policy) -> None:
        self._root = root
        self._policy = policy
        self.spent: dict[Pool, Load] = {pool: tree.spent.get(pool, Load()) for pool in policy.room}
        self.refused = dict(tree.refused) if tree.policy == policy.digest else {}
        self._waiting: dict[bytes, tuple[Pool, os.stat_result]] = {}
        self._decided: dict[bytes, bool] = {}

    def spend(self, loads: Mapping[Pool, Load], times: int = 1) -> None:
        for pool, load in loads.items():
            self.spent[pool] = self.spent[pool].plus(load, times)

    def lets_grow(self, pool: Pool, size: int) -> bool:
        return self.spent[pool].size + size <= self._policy.room[pool].size * _MOST_GROWTH

    def admits(self, path: bytes, pool: Pool, status: os.stat_result, *, at_once: bool = False) -> bool:
        """Of what is not stored yet. Unless it is decided `at_once`, it waits for `decide`."""
        if path not in self._decided and not self._stays_out(path, pool, status):
            if at_once:
                self._decide({path: (pool, status)})
            else:
                self._waiting[path] = pool, status
        return self._decided.get(path, False)

    def decide(self) -> list[bytes]:
        """Gives those of the waiting that are admitted."""
        waiting, self._waiting = self._waiting, {}
        self._decide(waiting)
        return [path for path in waiting if self._decided[path]]

    def _stays_out(self, path: bytes, pool: Pool, status: os.stat_result) -> bool:
        refusal = self.refused.get(path)
        if (
            refusal
            and refusal.changed_ns != status.st_ctime_ns
            and refusal.inode != self._inode(path, status)
        ):
            del self.refused[path]
            return False
        return refusal is not None and (
            refusal.changed_ns == status.st_ctime_ns or 0 <= now() - refusal.time < _RETRY_MS[pool]
        )

    def _inode(self, path: bytes, status: os.stat_result) -> Inode:
        return inode_of(absolute(self._root, path), status)

    def _decide(self, asking: Mapping[bytes, tuple[Pool, os.stat_result]]) -> None:
        limits = self._policy.room
        rooms = {pool: limits[pool].plus(spent, -1) for pool, spent in self.spent.items()}
        loads = {path: self._weigh(path, status, rooms[pool]) for path, (pool, status) in asking.items()}
        for path in sorted(asking, key=lambda path: (share_of(loads[path], limits[asking[path][0]]), path)):
            (pool, status), load = asking[path], loads[path]
            # One that was out comes in only with room to spare.
            self._decided[path] = load.plus(load, path in self.refused).fits(rooms[pool])
            if self._decided[path]:
                rooms[pool] = rooms[pool].plus(load, -1)
                self.refused.pop(path, None)
            elif is_plain_folder(status):
                self.refused[path] = Refusal(self._inode(path, status), status.st_ctime_ns, now())

    def _weigh(self, path: bytes, status: os.stat_result, room: Load) -> Load:
        if not is_plain_folder(status):
            return Load(1, status.st_size)
        # What a folder outside the workspace ignores is weighed by itself, as data.
        rules = (
            read_small(absolute(self._root, child(path, b".gitignore")))
            if path in self._policy.roots
            else b""
        )
        layers = (Layer(rules, prefix_length(path)),) if rules else ()

        def skips(found: Found) -> bool:
            name = found.path.rpartition(b"/")[2]
            is_built = found.is_folder and name in self._policy.build_folders
            return is_built or is_ignored(layers, found.path, name, found.is_folder)

        return weigh(self._root, self._policy, Found(path, True, 0), room, skips)
