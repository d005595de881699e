"""The settings and the exclude list: two files that people edit, and that apply at once."""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import msgspec

from dsh_takeback.adapters.durable import write_durably
from dsh_takeback.adapters.notice import notice
from dsh_takeback.handlers.core.errors import BadRequest, Refused, TakebackError, explain
from dsh_takeback.handlers.core.problems import Problems
from dsh_takeback.handlers.core.state import StateFolder

MIB = 1 << 20
GIB = 1 << 30
MAX_EDITED_FILE_BYTES = MIB

Positive = Annotated[int, msgspec.Meta(ge=1, le=1 << 53)]
Limit = Annotated[int, msgspec.Meta(ge=0, le=1 << 53)]
"""0 means none."""
Allowance = Limit
"""0 means that nothing is stored."""

_BUILD_FOLDERS = (
    "node_modules", "bower_components", "vendor", "Pods", "dist", "build", "_build", "target", "obj",
    ".next", ".nuxt", ".svelte-kit", ".output", "DerivedData",
)  # fmt: skip
CACHE_FOLDERS = (
    "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".tox", ".nox", ".cache", ".parcel-cache",
    ".turbo", ".vite", ".angular", ".gradle", ".dart_tool", ".pnpm-store", ".nyc_output", "coverage",
    "htmlcov",
)  # fmt: skip


class Settings(msgspec.Struct, frozen=True, rename="camel", forbid_unknown_fields=True):
    snapshot_enabled: bool = True
    max_file_bytes: Positive = 100 * MIB
    max_workspace_bytes: Positive = 4 * GIB
    max_workspace_files: Positive = 500_000
    max_ignored_bytes: Allowance = 512 * MIB
    max_ignored_files: Allowance = 20_000
    max_repository_bytes: Allowance = GIB
    rebuildable_folders: tuple[str, ...] = (*_BUILD_FOLDERS, *CACHE_FOLDERS)
    always_cover: tuple[str, ...] = ()
    """Absolute paths that are stored whatever their size and name."""
    base_excludes: tuple[str, ...] = ("node_modules/",)
    gate_timeout_ms: Annotated[int, msgspec.Meta(ge=1, le=3_600_000)] = 60_000
    store_root: str = ""
    """Empty for the state folder."""
    max_snapshots_per_workspace: Limit = 0
    retention_days: Limit = 0
    max_store_bytes: Limit = 10 * GIB
    trash_retention_days: Limit = 0
    gc_snaps: Limit = 50
    gc_hours: Limit = 24
    refill_draft: bool = True
    archive_original: bool = True
    edit_submits_immediately: bool = True


FIELDS = Settings.__struct_encode_fields__
LIMITS = ("retentionDays", "maxSnapshotsPerWorkspace", "maxStoreBytes", "trashRetentionDays")
"""The settings by which something is deleted."""
_SWITCHING_OFF = ("snapshotEnabled", "maxIgnoredBytes", "maxIgnoredFiles", "maxRepositoryBytes")
_KEEPING_OUT = (*_SWITCHING_OFF, "baseExcludes", "maxFileBytes", "storeRoot", "rebuildableFolders")
_WORD = re.compile(r'[^\s",:\[\]{}]+')
_HARMLESS_WORD = re.compile("|".join([r"-?[\d.]+", *set(FIELDS).difference(_SWITCHING_OFF)]))


def check_setting(field: str, value: object) -> None:
    if field not in FIELDS:
        raise BadRequest("{field} is not a setting.", field=field)
    try:
        settings = msgspec.convert({field: value}, Settings)
        msgspec.json.encode(settings)
    except (msgspec.ValidationError, UnicodeError):
        raise _refusal(field) from None
    paths = filter(None, [settings.store_root]) if field == "storeRoot" else settings.always_cover
    if any("\0" in path or not os.path.isabs(os.path.expanduser(path)) for path in paths):
        raise _refusal(field)
    if any(not name or "/" in name.rstrip("/") for name in settings.rebuildable_folders):
        raise _refusal(field)


def _refusal(field: str) -> BadRequest:
    from msgspec import inspect

    kinds = {each.encode_name: each.type for each in msgspec.structs.fields(Settings)}
    match inspect.type_info(kinds[field]):
        case inspect.IntType(ge=least, le=most):
            return BadRequest(
                "{field} must be a whole number from {least} to {most}.", field=field, least=least, most=most
            )
        case inspect.BoolType():
            return BadRequest("{field} must be true or false.", field=field)
        case inspect.StrType():
            return BadRequest("{field} must be an absolute path.", field=field)
    if field == "alwaysCover":
        return BadRequest("{field} must be a list of absolute paths.", field=field)
    if field == "rebuildableFolders":
        return BadRequest("{field} must be a list of folder names.", field=field)
    return BadRequest("{field} must be a list of patterns.", field=field)


class SettingsFile:
    """Defaults, under `settings.json`, under the overrides of the plugin's row."""

    def __init__(
        self,
        state: StateFolder,
        problems: Problems,
        overrides: Mapping[str, object],
        *,
        read_only: bool = False,
    ) -> None:
        self._state = state
        self._problems = problems
        self._read_only = read_only
        self._last_good = state.root / "last-good-settings.json"
        self.overrides = dict(overrides)
        """As the row has them, good or bad."""
        self._broken: TakebackError | None = None
        self._last_good_will_do = False
        self._broken_row: TakebackError | None = None
        self._row: dict[str, object] = {}
        for field, value in overrides.items():
            self._take_from_row(field, value)
        self._content: bytes | None = None
        self._current = msgspec.convert(self._row, Settings)

    def read(self) -> Settings:
        """From the disk, each time. While the file is broken: the last good ones, or else the defaults."""
        self._refresh()
        return self._current

    @property
    def broken(self) -> TakebackError | None:
        """Nothing may be dropped by a limit while this is set: the person's real limits are unknown."""
        self._refresh()
        return self._broken or self._broken_row

    def update(self, changes: Mapping[str, object]) -> None:
        for field, value in changes.items():
            check_setting(field, value)
        stored = self._parse(_read(self._state.settings)) | dict(changes)
        _write(self._state.settings, msgspec.json.format(msgspec.json.encode(stored)) + b"\n")
        self._refresh()

    def exclude_text(self) -> str:
        """For snapshots and plans. Raises unless all is known that the person wants kept out of them."""
        if (broken := self.broken) and (self._broken_row or not self._last_good_will_do):
            raise broken.with_traceback(None)
        return self.exclude_list()

    def exclude_list(self) -> str:
        """Raises if `exclude.txt` is broken."""
        return _decode(self._state.excludes, _read(self._state.excludes))

    def exclude_stamp(self) -> int:
        """Differs once either file has been saved again."""
        stamp = 0
        for path in (self._state.excludes, self._state.settings):
            with suppress(OSError):
                stamp += path.stat().st_mtime_ns
        return stamp

    def write_excludes(self, text: str) -> None:
        self.exclude_list()
        _write(self._state.excludes, text.encode())

    def _take_from_row(self, field: str, value: object) -> None:
        try:
            check_setting(field, value)
            self._row[field] = value
        except BadRequest as failure:
            error = Refused("The plugin's row in cordis.patch.yml: {cause}", cause=failure)
            self._problems.report(f"override:{field}", error.notice)
            if field in LIMITS:
                # The value that it was meant to override may be tighter.
                self._row[field] = 0
            elif field in _KEEPING_OUT or field not in FIELDS:
                self._broken_row = error

    def _refresh(self) -> None:
        try:
            content = _read(self._state.settings)
            if content == self._content:
                return
            self._content = content
            self._current = msgspec.convert(self._parse(content) | self._row, Settings)
        except (TakebackError, OSError) as failure:
            self._broken = explain(failure)
            self._problems.report("settings", self._broken.notice)
            if isinstance(failure, OSError):
                self._content = None
            self._fall_back()
        else:
            self._broken = None
            self._problems.resolve("settings")
            self._remember(content)

    def _remember(self, content: bytes) -> None:
        """On a full disk there is then no copy, which is safer than an outdated one."""
        with suppress(OSError):
            if not self._read_only and not (self._last_good.exists() and _read(self._last_good) == content):
                self._last_good.unlink(missing_ok=True)
                write_durably(self._last_good, content)

    def _fall_back(self) -> None:
        """The edit that broke the file may also have added a pattern, which the last good settings lack."""
        self._last_good_will_do = False
        with suppress(TakebackError, OSError):
            good = self._last_good.read_bytes()
            self._current = msgspec.convert(self._parse(good) | self._row, Settings)
            before, after = (
                set(_WORD.findall(_decode(self._state.settings, content)))
                for content in (good, _read(self._state.settings))
            )
            self._last_good_will_do = all(_HARMLESS_WORD.fullmatch(word) for word in after - before)

    def _parse(self, content: bytes) -> dict[str, object]:
        path = self._state.settings
        text = _decode(path, content)
        try:
            stored = json.loads(text.rstrip() or "{}", object_pairs_hook=_as_fields)
        except json.JSONDecodeError as failure:
            raise _broken_at(path, failure.lineno, failure.msg) from None
        except KeyError as repeat:
            twice = BadRequest("{field} is set twice.", field=repeat.args[0])
            raise _broken_at(path, _line_of(repeat.args[0], text), twice) from None
        except (ValueError, RecursionError) as failure:
            raise _broken_at(path, 1, failure) from None
        if not isinstance(stored, dict):
            raise _broken_at(path, 1, notice("refused", "Expected an object"))
        for field, value in stored.items():
            try:
                check_setting(field, value)
            except BadRequest as failure:
                raise _broken_at(path, _line_of(field, text), failure) from None
        return stored


def _as_fields(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """Raises for one that is there twice. To JSON, 90.0 and 9e1 are 90."""
    found: dict[str, object] = {}
    for field, value in pairs:
        if field in found:
            raise KeyError(field)
        found[field] = int(value) if isinstance(value, float) and value.is_integer() else value
    return found


def _line_of(field: str, text: str) -> int:
    return text.rpartition(f'"{field}"')[0].count("\n") + 1


def _write(path: Path, content: bytes) -> None:
    """Never what could not be read back, and through a link, as into a folder of dotfiles."""
    _decode(path, content)
    write_durably(path.resolve(), content)


def _read(path: Path) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read(min(os.fstat(file.fileno()).st_size, MAX_EDITED_FILE_BYTES + 1))
    except FileNotFoundError:
        return b""


def _decode(path: Path, content: bytes) -> str:
    if len(content) > MAX_EDITED_FILE_BYTES:
        raise Refused("{path} is larger than 1 MiB.", path=path)
    return decode_text(path, content)


def decode_text(path: Path, content: bytes) -> str:
    """The content of a file that any editor, or PowerShell, may have saved."""
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as failure:
        raise _broken_at(
            path, failure.object.count(b"\n", 0, failure.start) + 1, notice("refused", "Not UTF-8")
        ) from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _broken_at(path: Path, line: int, cause: object) -> Refused:
    return Refused("{path}, line {line}: {cause}", path=path, line=line, cause=cause)
