"""The settings and the exclude list, as the page reads and changes them."""

import tempfile
from collections.abc import Mapping

from dsh_takeback.handlers.core.context import Core, Endpoint, Request
from dsh_takeback.handlers.core.errors import BadRequest, Refused, Stale, TakebackError, explain
from dsh_takeback.handlers.core.settings import FIELDS, Settings, check_setting
from dsh_takeback.handlers.housekeeping import wire
from dsh_takeback.handlers.housekeeping.exclusions import Exclusions
from dsh_takeback.handlers.housekeeping.imports import exclude_list
from dsh_takeback.handlers.housekeeping.losses import losses_by
from dsh_takeback.handlers.scan.ignore import exact_pattern
from dsh_takeback.handlers.store.locations import stores_in
from dsh_takeback.handlers.workspaces.registry import Recover, Workspaces


class Preferences:
    def __init__(self, core: Core, workspaces: Workspaces, recover: Recover) -> None:
        self._workspaces = workspaces
        self._settings = core.settings
        self._publish = core.publish
        self._core = core
        self.exclusions = Exclusions(core, workspaces, recover)

    def endpoints(self) -> Mapping[str, Endpoint]:
        return {
            "settings/get": self.get,
            "settings/preview": self.preview,
            "settings/update": self.update,
            "excludes/write": self.write_excludes,
            "excludes/add": self.exclude_file,
            "import/excludes": self.answer_offer,
            **self.exclusions.endpoints(),
        }

    async def get(self, request: Request) -> wire.SettingsAnswer:
        settings, excludes, excludes_broken = self._settings, "", None
        try:
            excludes = settings.exclude_list()
        except (TakebackError, OSError) as failure:
            excludes_broken = explain(failure).notice
        broken = settings.broken.notice if settings.broken else None
        return wire.SettingsAnswer(
            settings.read(),
            Settings(),
            sorted(settings.overrides.keys() & FIELDS),
            broken,
            excludes,
            excludes_broken,
        )

    async def preview(self, request: wire.UpdateRequest) -> wire.Losses:
        self._check(request.changes)
        return await losses_by(request.changes, self._core, self._workspaces)

    async def update(self, request: wire.UpdateRequest) -> wire.SettingsAnswer:
        """All of the changes, or none."""
        self._check(request.changes)
        if root := request.changes.get("storeRoot"):
            _require_writable(root)
        self._settings.update(request.changes)
        return await self._changed(patterns="baseExcludes" in request.changes)

    def _check(self, changes: Mapping[str, object]) -> None:
        for field, value in changes.items():
            check_setting(field, value)
            if field in self._settings.overrides:
                raise Refused(
                    "{field} is set in the plugin's row in cordis.patch.yml. Change it there.", field=field
                )
        if broken := self._settings.broken:
            raise broken.with_traceback(None)

    async def write_excludes(self, request: wire.ExcludesRequest) -> wire.SettingsAnswer:
        if request.previous not in (None, self._settings.exclude_list()):
            raise Stale("The exclude list was changed elsewhere since you began. Nothing was saved.")
        self._settings.write_excludes(request.text)
        return await self._changed()

    async def exclude_file(self, request: wire.FileRequest) -> dict[str, str]:
        try:
            path = bytes.fromhex(request.file_id)
        except ValueError:
            path = b""
        if not path:
            raise BadRequest("{id} is not the id of a file.", id=request.file_id[:200])
        return await self.exclude(path)

    async def exclude(self, path: bytes) -> dict[str, str]:
        pattern, lines = (
            exact_pattern(path.removeprefix(b"/")),
            self._settings.exclude_list().rstrip("\n").split("\n"),
        )
        # Last, so that no earlier `!` line takes it back.
        kept = [line for line in lines if line != pattern] if any(lines) else []
        self._settings.write_excludes("\n".join([*kept, pattern, ""]))
        await self._changed()
        return {"pattern": pattern}

    async def answer_offer(self, request: wire.OfferAnswer) -> wire.SettingsAnswer:
        exclude_list.answer(self._core, accept=request.accept)
        return await self._changed()

    async def _changed(self, *, patterns: bool = True) -> wire.SettingsAnswer:
        self._publish(wire.SettingsChanged())
        if patterns:
            await self.exclusions.sweep()
        return await self.get(Request())


def _require_writable(root: str) -> None:
    try:
        folder = stores_in(root)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except (OSError, RuntimeError) as failure:
        cause = failure.strerror if isinstance(failure, OSError) else failure
        raise BadRequest("storeRoot: {path} cannot be written to: {cause}", path=root, cause=cause) from None
