"""One workspace: its lock, what can be asked without that, and what it does when it is left idle."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

import anyio

from dsh_takeback.handlers.core.context import Core, InBackground
from dsh_takeback.handlers.core.processes import file_lock
from dsh_takeback.handlers.scan.git_recorder import GitRecorder
from dsh_takeback.handlers.scan.tree import may_be_ignored
from dsh_takeback.handlers.store.manifest import Snapshot
from dsh_takeback.handlers.workspaces.locked import Locked

SETTLE_AFTER_SECONDS = 61
RELEASE_AFTER_SECONDS = 900
_QUIET_SECONDS = 1
_READS_WORTH_SAVING = 2000
_LISTING_PATIENCE_SECONDS = 2


class Workspace:
    def __init__(self, core: Core, locked: Locked, in_background: InBackground | None) -> None:
        self.root, self.name, self.id = locked.root, locked.name, locked.id
        self.policy, self.find_store = locked.policy, locked.find_store
        self._core = core
        self._locked = locked
        self._in_background = in_background
        self._turns = anyio.Lock(fast_acquire=True)
        self._idling = anyio.CancelScope()
        self._is_keeping = False

    @asynccontextmanager
    async def lock(self) -> AsyncIterator[Locked]:
        """First come, first served within this process. It changes nothing, and recovers nothing."""
        async with self._turns, file_lock(self._core.state.locks / f"{self.id}.lock"):
            self._core.catalog.follow_replacement()
            taken = self._locked.snapshots_taken
            try:
                yield self._locked
            finally:
                if self._in_background and self._locked.snapshots_taken != taken:
                    self._restart_idling(self._in_background)

    async def wait_for_marks(self) -> None:
        """Before the timeline is listed: a snapshot under way may hold the last step's changes."""
        with anyio.move_on_after(_LISTING_PATIENCE_SECONDS):
            async with self._turns:
                pass

    @property
    def has_cache(self) -> bool:
        return self._locked.cache is not None

    @property
    def is_warm(self) -> bool:
        return self.has_cache or self._turns.locked()

    @property
    def is_hinted(self) -> bool:
        return bool(self._locked.cache and self._locked.cache.hinted)

    def is_quiet(self) -> bool:
        """Whether it is known at no cost that nothing has changed since the timeline's last mark."""
        return bool(self._locked.cache and not self._turns.locked() and self._locked.cache.is_quiet())

    @property
    def next_base(self) -> Snapshot | None:
        """The snapshot on which the next one will be built. Without it, that one reads every file."""
        return cache.tree.snapshot if (cache := self._locked.cache) else None

    def may_be_ignored(self, path: bytes) -> bool:
        return (cache := self._locked.cache) is None or may_be_ignored(cache.tree, path)

    async def confirm(self) -> None:
        """Scan now, so that a later snapshot that believes the hint is right as of this moment."""
        if (cache := self._locked.cache) and cache.hinted:
            await cache.confirm()

    def rest(self) -> None:
        """Give back the watches and the second process, unless they are in use. The cache stays."""
        if self._locked.cache and not self._turns.locked():
            self._locked.cache.rest()

    async def close(self) -> None:
        async with self._turns:
            self._save_cache()
            self._locked.release()

    def _save_cache(self) -> None:
        if self._locked.cache:
            self._locked.cache.save()

    async def _keep_objects(self, recorder: GitRecorder) -> None:
        """The next snapshot does not interrupt it, or a large repository might never be kept."""
        self._is_keeping = True
        try:
            await recorder.catch_up()
        finally:
            self._is_keeping = False

    def _restart_idling(self, in_background: InBackground) -> None:
        self._idling.cancel()
        self._idling = scope = anyio.CancelScope()

        async def idle() -> None:
            with scope:
                await anyio.sleep(_QUIET_SECONDS)
                if (cache := self._locked.cache) and not self._is_keeping:
                    in_background(partial(self._keep_objects, cache.recorder))
                if cache and cache.unsaved_reads >= _READS_WORTH_SAVING:
                    async with self._turns:
                        self._save_cache()
                await anyio.sleep(SETTLE_AFTER_SECONDS)
                with anyio.CancelScope(shield=True):
                    async with self.lock() as locked:
                        await locked.settle()
                        self._save_cache()
                await anyio.sleep(RELEASE_AFTER_SECONDS)
                await self.close()

        in_background(idle)
