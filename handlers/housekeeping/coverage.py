"""What each workspace's checkpoints leave out, and the person's choice to cover it or never store it."""

import os
import sys
from collections.abc import Mapping
from functools import partial

import anyio.to_thread

from dsh_takeback.adapters.system.locations import plain
from dsh_takeback.handlers.core.context import Core, Endpoint
from dsh_takeback.handlers.core.errors import NotFound, Refused
from dsh_takeback.handlers.core.settings import CACHE_FOLDERS
from dsh_takeback.handlers.housekeeping import wire
from dsh_takeback.handlers.housekeeping.preferences import Preferences
from dsh_takeback.handlers.scan.files import is_plain_folder
from dsh_takeback.handlers.scan.policy import Load, Policy
from dsh_takeback.handlers.scan.weighing import Found, weigh
from dsh_takeback.handlers.store.manifest import OVER_BUDGET, REBUILDABLE, LeftOut
from dsh_takeback.handlers.store.paths import absolute, as_outside, is_outside, relative, shown
from dsh_takeback.handlers.workspaces.over_budget import withdraw_mention
from dsh_takeback.handlers.workspaces.registry import Workspaces
from dsh_takeback.handlers.workspaces.workspace import Workspace

_MOST_LISTED = 200
_MOST_COUNTED = 500_000
"""Files in one answer."""
_CAN_BE_COVERED = (*OVER_BUDGET, "build-output", "too-large")


class Coverage:
    def __init__(self, core: Core, workspaces: Workspaces, preferences: Preferences) -> None:
        self._core = core
        self._workspaces = workspaces
        self._preferences = preferences

    def endpoints(self) -> Mapping[str, Endpoint]:
        return {"coverage/list": self.of_workspace, "coverage/set": self.choose}

    async def of_workspace(self, request: wire.WorkspaceRequest) -> wire.CoverageList:
        workspace = self._workspaces.by_id(request.workspace_id)
        policy = workspace.policy()
        reasons: dict[bytes, LeftOut | None] = {**await self._left_out(workspace, policy)}
        reasons |= dict.fromkeys(self._covered(workspace))
        items = await anyio.to_thread.run_sync(_items, workspace.root, policy, reasons)
        items.sort(key=lambda item: (item.rebuildable, -item.bytes, item.path))
        withdraw_mention(self._core.problems)
        return wire.CoverageList(items[:_MOST_LISTED], len(items[_MOST_LISTED:]))

    async def choose(self, request: wire.CoverageChoice) -> dict[str, object]:
        workspace = self._workspaces.by_id(request.workspace_id)
        policy, covered = workspace.policy(), self._covered(workspace)
        left_out = await self._left_out(workspace, policy)
        path = next((each for each in (*left_out, *covered) if each.hex() == request.file_id), None)
        if path is None:
            raise NotFound("{id} is not the id of a file.", id=request.file_id[:200])
        location = absolute(workspace.root, path)
        wanted = [each for each in self._core.settings.read().always_cover if each != covered.get(path)]
        if request.treatment == "cover":
            await self._require_room(workspace, policy, path, left_out.get(path))
            wanted.append(os.fsdecode(plain(location)))
        if request.treatment == "cover" or path in covered:
            await self._preferences.update(wire.UpdateRequest({"alwaysCover": wanted}))
        if request.treatment == "never":
            await self._preferences.exclude(as_outside(location))
        return {}

    def _covered(self, workspace: Workspace) -> dict[bytes, str]:
        """Each with its entry in the settings."""
        places = {
            os.path.realpath(os.path.expanduser(each.encode())): each
            for each in self._core.settings.read().always_cover
        }
        return {path: each for place, each in places.items() if (path := relative(workspace.root, place))}

    async def _left_out(self, workspace: Workspace, policy: Policy) -> dict[bytes, LeftOut]:
        """As the latest snapshot found it, without what nobody would miss."""
        snapshot_id = base.id if (base := workspace.next_base) else None
        if not base and (mark := self._core.catalog.marks.last(workspace_id=workspace.id)):
            snapshot_id = mark.snapshot_id
        if not (snapshot_id and (store := await workspace.find_store())):
            return {}
        manifest = base.manifest if base else await store.manifest(snapshot_id)
        return {
            path: reason
            for path, reason in manifest.left_out.items()
            if reason not in ("repository", "special", "unstable")
            and path not in policy.protected
            and not is_outside(path)
            and not (reason in REBUILDABLE and os.fsdecode(path.rpartition(b"/")[2]) in CACHE_FOLDERS)
        }

    async def _require_room(
        self, workspace: Workspace, policy: Policy, path: bytes, reason: LeftOut | None
    ) -> None:
        if reason not in (None, *_CAN_BE_COVERED) or policy.forbids_anywhere(
            path, os.path.isdir(absolute(workspace.root, path))
        ):
            raise Refused("{path} cannot be covered.", path=shown(path))
        room = policy.room["covered"]
        room = Load(room.files, min(room.size, self._core.settings.read().max_store_bytes or room.size))
        load = Load()
        for each in {path, *self._covered(workspace)}:
            weight = await anyio.to_thread.run_sync(partial(_weight, workspace.root, policy, each, room, []))
            load = load.plus(weight or Load())
        if not load.fits(room):
            raise Refused(
                "{path} is too large to be covered. Raise maxWorkspaceBytes, maxWorkspaceFiles or "
                "maxStoreBytes first.",
                path=shown(path),
            )


def _items(root: bytes, policy: Policy, reasons: Mapping[bytes, LeftOut | None]) -> list[wire.CoverageItem]:
    items, left = [], _MOST_COUNTED
    for path, reason in sorted(reasons.items(), key=lambda item: (item[1] in REBUILDABLE, item[0])):
        is_folder = os.path.isdir(absolute(root, path))
        reason = "excluded" if policy.forbids_anywhere(path, is_folder) == "excluded" else reason
        folders: list[bytes] = []
        if load := _weight(root, policy, path, Load(left, sys.maxsize), folders):
            items.append(
                wire.CoverageItem(
                    id=path.hex(),
                    path=shown(path),
                    is_folder=is_folder,
                    reason=reason,
                    rebuildable=reason in REBUILDABLE,
                    coverable=reason in _CAN_BE_COVERED,
                    bytes=load.size,
                    files=load.files - is_folder - len(folders),
                    at_least=is_folder and load.files > left,
                )
            )
            left = max(left - load.files, 1)
    return items


def _weight(root: bytes, policy: Policy, path: bytes, room: Load, folders: list[bytes]) -> Load | None:
    """Of all that is there, stored or not, and None if it has gone. It notes the `folders` in it."""

    def noting(found: Found) -> bool:
        folders.extend([found.path] * found.is_folder)
        return False

    everything = Policy(b"", (), sys.maxsize, sys.maxsize, sys.maxsize, room=policy.room)
    try:
        status = os.lstat(absolute(root, path))
    except OSError:
        return None
    top = Found(path, is_folder := is_plain_folder(status), 0 if is_folder else status.st_size)
    return weigh(root, everything, top, room, noting, markers=False)
