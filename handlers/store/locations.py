"""The folders that hold stores: the one that `storeRoot` names, and all that it named before."""

import os
import zlib
from contextlib import suppress
from pathlib import Path

import msgspec

from dsh_takeback.adapters.durable import write_durably
from dsh_takeback.handlers.core.errors import Unavailable
from dsh_takeback.handlers.core.settings import SettingsFile
from dsh_takeback.handlers.core.state import StateFolder

_OWNER = ".owner"


def stores_in(store_root: str) -> Path:
    return Path(store_root).expanduser().resolve() / "stores"


class StoreRoots:
    def __init__(self, state: StateFolder, settings: SettingsFile) -> None:
        self._settings = settings
        self._default = state.root / "stores"
        # Not in the catalog, since it is needed to rebuild that.
        self._record = state.root / "store-roots.json"

    def current(self) -> Path:
        chosen = self._settings.read().store_root
        if not chosen:
            return self._default
        # A second DSH home gets another folder, or each one's clean-up would remove the other's snapshots.
        folder = stores_in(chosen)
        with suppress(OSError):
            owner = Path(os.fsdecode((folder / _OWNER).read_bytes()))
            if owner != self._record.parent and owner.exists() and folder not in self._recorded():
                return folder.with_name(f"stores-{zlib.crc32(bytes(self._record)):08x}")
        return folder

    def all(self) -> list[Path]:
        return list(dict.fromkeys([self.current(), *self._recorded(), self._default]))

    def locate(self, workspace_id: str) -> Path:
        """Where the workspace's store is, or else where it is to be made."""
        candidates = [root / f"{workspace_id}.git" for root in self.all()]
        return next((path for path in candidates if path.exists()), None) or self.new_place(workspace_id)

    def new_place(self, workspace_id: str) -> Path:
        root, recorded = self.current(), self._recorded()
        if root != self._default and root not in recorded:
            root.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_durably(root / _OWNER, bytes(self._record.parent))
            write_durably(self._record, msgspec.json.encode([str(path) for path in [*recorded, root]]))
        # To make the folder anew where its disk belongs would make the stores on that disk seem removed.
        self.require_mounted(place := root / f"{workspace_id}.git")
        return place

    def require_mounted(self, store: Path) -> None:
        """A store on a disk that is unplugged is not lost."""
        if store.parent != self._default and not store.parent.exists():
            raise Unavailable("The store folder {path} is missing. Is its disk connected?", path=store.parent)

    def _recorded(self) -> list[Path]:
        with suppress(FileNotFoundError):
            return [Path(path) for path in msgspec.json.decode(self._record.read_bytes(), type=list[str])]
        return []
