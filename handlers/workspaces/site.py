"""Where a workspace is and where its store is, and what follows from that. Nothing here needs the lock."""

import hashlib
import os
from collections.abc import Awaitable, Callable
from pathlib import Path

from dsh_takeback.handlers.core.context import Context
from dsh_takeback.handlers.core.errors import Refused
from dsh_takeback.handlers.scan.mounts import mounts_in
from dsh_takeback.handlers.scan.policy import Policy, is_repository_name
from dsh_takeback.handlers.store.git import Git
from dsh_takeback.handlers.store.locations import StoreRoots
from dsh_takeback.handlers.store.paths import absolute, relative, shown
from dsh_takeback.handlers.store.repository import Store

_HOST_FOLDERS = ("sessions", "storages", "attachments")


def workspace_id(root: bytes) -> str:
    return hashlib.sha256(root).hexdigest()[:20]


class Site:
    def __init__(
        self, context: Context, root: bytes, roots: StoreRoots, git: Callable[[], Awaitable[Git]]
    ) -> None:
        self.root = root
        self.name = shown(root)
        self.id = workspace_id(root)
        self._context = context
        self._roots = roots
        self._git = git
        self._store: Store | None = None

    def policy(self) -> Policy:
        settings, state = self._context.settings.read(), self._context.state
        ours = [state.root, *self._roots.all(), *(state.home / name for name in _HOST_FOLDERS)]
        if self.root == bytes(state.home) or any(
            relative(bytes(path), self.root + b"/") is not None for path in ours
        ):
            raise Refused("{workspace} holds DSH's own data, so it gets no checkpoints.", workspace=self.name)
        in_repository = any(map(is_repository_name, self.root.split(os.sep.encode())))
        if in_repository and not os.path.lexists(absolute(self.root, b".git")):
            raise Refused(
                "{workspace} is a repository's own data, so it gets no checkpoints.", workspace=self.name
            )
        protected = {relative(self.root, bytes(path)) for path in [state.home, *ours]}
        excludes = "\n".join([*settings.base_excludes, self._context.settings.exclude_text()])
        return Policy(
            excludes.encode(),
            tuple(sorted(path for path in protected if path)),
            settings.max_file_bytes,
            settings.max_workspace_files,
            settings.max_workspace_bytes,
            mounts_in(self.root),
        )

    async def find_store(self) -> Store | None:
        """If the catalog knows of one. It is neither made nor checked."""
        record = self._context.catalog.workspaces.get(self.id)
        return await self._store_at(record.store_path) if record else None

    async def _store_at(self, path: Path) -> Store:
        if self._store is None or self._store.path != path:
            self._store = Store(await self._git(), path)
        return self._store
