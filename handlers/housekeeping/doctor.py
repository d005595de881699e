"""The doctor's report. It only reads, and needs neither git nor a usable store to say what is wrong.

It is meant for bug reports, so it holds no message text, title or session id, and `~` stands for the home.
"""

import os
import platform
import re
import shutil
import sqlite3
from collections import Counter
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime

import msgspec

from dsh_takeback.adapters.notice import HostError, Notice, notice
from dsh_takeback.adapters.profile import package_version, profiles_in
from dsh_takeback.handlers.core.catalog.inspection import Inspection
from dsh_takeback.handlers.core.context import Context
from dsh_takeback.handlers.core.errors import TakebackError, explain
from dsh_takeback.handlers.core.ids import DAY_MS, now
from dsh_takeback.handlers.core.problems import Problems
from dsh_takeback.handlers.core.settings import GIB, MIB, SettingsFile
from dsh_takeback.handlers.core.state import StateFolder
from dsh_takeback.handlers.housekeeping import advice
from dsh_takeback.handlers.housekeeping.damaged import damaged_files
from dsh_takeback.handlers.housekeeping.limits import DROPPED
from dsh_takeback.handlers.housekeeping.wire import LAST_HOST, Check, Report, State
from dsh_takeback.handlers.store.git import Git
from dsh_takeback.handlers.store.locations import StoreRoots
from dsh_takeback.handlers.store.paths import shown
from dsh_takeback.handlers.store.repository import Store
from dsh_takeback.handlers.workspaces.compaction import disk_usage

_GIT_PATIENCE_SECONDS = 10
_RECENT_MS = 7 * DAY_MS
_MOST_FAILURES = 5
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_FAILURES = (TakebackError, HostError, OSError, sqlite3.Error, ValueError)

Finding = tuple[State, Notice, Notice | None]
"""How it stands, what was found, and what to do."""


class _Logged(msgspec.Struct):
    event: str
    template: str
    timestamp: datetime


class Doctor:
    def __init__(self, state: StateFolder, row_settings: Callable[[], Mapping[str, object]]) -> None:
        self._state = state
        self._inspection = Inspection(state.catalog)
        self._problems = Problems(lambda event: None)
        try:
            overrides = row_settings()
        except TakebackError as failure:
            overrides = {}
            self._problems.report("row", failure.notice)
        self._settings = SettingsFile(state, self._problems, overrides, read_only=True)
        self._roots = StoreRoots(state, self._settings)
        self._git: Git | None = None

    async def report(self, running: Context | None = None, page_lacks: Sequence[str] = ()) -> Report:
        """`running` is the sidecar's context, which knows more than the disk does."""
        examinations = {
            "plugin": (self._plugin(), advice.REINSTALL),
            "git": (self._find_git(), advice.INSTALL_GIT),
            "host": (self._host(running, page_lacks), advice.REPORT_IT),
            "profile": (self._profiles(running), advice.MEND_FILE),
            "settings": (self._files(), advice.MEND_FILE),
            "catalog": (self._catalog(), advice.MEND_CATALOG),
            "stores": (self._stores(), advice.REPORT_IT),
            "space": (self._space(), advice.CONNECT_DISK),
            "failures": (self._failures(running), advice.REPORT_IT),
        }
        checks: list[Check] = []
        for name, (findings, remedy) in examinations.items():
            try:
                async for state, detail, cure in findings:
                    # What is wrong at present may have been found above.
                    if (detail := _private(detail)).message not in (each.detail.message for each in checks):
                        checks.append(Check(name, state, detail, cure and _private(cure)))
            except _FAILURES as failure:
                checks.append(Check(name, "problem", _private(explain(failure).notice), remedy))
        return Report(checks, "\n".join(map(_as_text, checks)))

    async def _plugin(self) -> AsyncIterator[Finding]:
        yield _ok(
            notice(
                "doctor",
                "dsh-takeback {version} on Python {python}, {system}",
                version=package_version(),
                python=platform.python_version(),
                system=f"{platform.system()} {platform.release()} {platform.machine()}",
            )
        )

    async def _find_git(self) -> AsyncIterator[Finding]:
        git = Git.find(lambda: _GIT_PATIENCE_SECONDS)
        found = await git.version()
        self._git = git
        yield _ok(notice("doctor", "{found} at {path}", found=found, path=git.program))

    async def _host(self, running: Context | None, page_lacks: Sequence[str]) -> AsyncIterator[Finding]:
        if running and (host := running.host).version:
            yield _ok(
                notice(
                    "doctor", "DSH {version}, adapter {adapter}", version=host.version, adapter=host.adapter
                )
            )
            for lack in host.problems:
                yield "warning", lack, advice.CHANGE_HOST if lack.code == "missing-call" else None
            for part in page_lacks:
                missing = notice(
                    "doctor", "DSH's page lacks what this needs, so it is not shown: {part}", part=part
                )
                yield "warning", missing, advice.CHANGE_HOST
            return
        last_host = None
        with suppress(*_FAILURES):
            last_host = self._inspection.fact(LAST_HOST)
        if last_host:
            last, adapter = last_host
            yield _ok(
                notice(
                    "doctor", "Last loaded by DSH {version}, adapter {adapter}", version=last, adapter=adapter
                )
            )
        else:
            yield "warning", notice("doctor", "No DSH is known to have loaded the plugin."), advice.START_HOST

    async def _profiles(self, running: Context | None) -> AsyncIterator[Finding]:
        mounted = [profile for profile in profiles_in(self._state.home) if profile.lists_plugin()]
        for profile in mounted:
            if profile.reaches_plugin():
                yield _ok(notice("doctor", "Mounted in the profile {name}", name=profile.name))
            else:
                gone = notice(
                    "doctor",
                    "The profile {name} lists the plugin, but its files are gone.",
                    name=profile.name,
                )
                yield "problem", gone, advice.REINSTALL
        if not mounted and running and running.host.version:
            yield _ok(notice("doctor", "Loaded by a row of DSH's configuration"))
        elif not mounted:
            nowhere = notice("doctor", "No profile in {path} has the plugin.", path=self._state.home)
            yield "warning", nowhere, advice.REINSTALL

    async def _files(self) -> AsyncIterator[Finding]:
        current = self._settings.read()
        for problem in self._problems.current():
            yield "problem", problem, advice.MEND_FILE
        self._settings.exclude_list()
        if not current.snapshot_enabled:
            yield "warning", notice("doctor", "Checkpoints are turned off."), advice.TURN_ON
        elif not self._problems.current():
            yield _ok(notice("doctor", "The settings and the exclude list are valid"))

    async def _catalog(self) -> AsyncIterator[Finding]:
        self._state.format()
        self._inspection.require_sound()
        if self._state.root.exists() and not os.access(self._state.root, os.W_OK):
            yield "problem", notice("doctor", "{path} is not writable.", path=self._state.root), advice.PERMIT
        count = self._inspection.ready_count()
        yield _ok(notice("doctor", "Checkpoints in the catalog: {count}", count=count))

    async def _stores(self) -> AsyncIterator[Finding]:
        stores = {path: path.stem for root in self._roots.all() for path in root.glob("*.git")}
        with suppress(*_FAILURES):
            stores |= {each.store_path: shown(each.root) for each in self._inspection.workspaces()}
        sound = 0
        for path, workspace in stores.items():
            if not path.exists():
                missing = notice(
                    "doctor",
                    "The store of {workspace} is missing from {path}.",
                    workspace=workspace,
                    path=path.parent,
                )
                yield "problem", missing, advice.CONNECT_DISK
            # Twice, since a clean-up may have removed a snapshot under the first reading.
            elif self._git and not (
                await self._is_sound(Store(self._git, path)) or await self._is_sound(Store(self._git, path))
            ):
                damaged = notice("doctor", "The store of {workspace} is damaged.", workspace=workspace)
                yield "problem", damaged, advice.GIVE_UP_STORE
            elif self._git:
                sound += 1
        size, limit = sum(map(disk_usage, stores)), self._settings.read().max_store_bytes
        if stores and not self._git:
            yield "warning", notice("doctor", "The stores cannot be checked without git."), advice.INSTALL_GIT
        elif sound or not stores:
            yield _ok(
                notice(
                    "doctor",
                    "Sound stores: {count}. All stores take {size} MiB",
                    count=sound,
                    size=_mib(size),
                )
            )
        if limit and size > limit:
            yield "warning", notice("doctor", "The stores are larger than maxStoreBytes."), advice.FREE_SPACE
        for path, size in damaged_files(self._state, self._roots).items():
            aside = notice(
                "doctor", "{path} was set aside as damaged, and takes {size} MiB.", path=path, size=_mib(size)
            )
            yield "warning", aside, advice.DELETE_DAMAGED

    async def _is_sound(self, store: Store) -> bool:
        needed = set()
        with suppress(*_FAILURES):
            needed = self._inspection.snapshots_of(store.path.stem)
        with suppress(*_FAILURES):
            return bool(store.info()) and needed <= store.snapshot_ids() and await store.is_sound()
        return False

    async def _space(self) -> AsyncIterator[Finding]:
        for folder in dict.fromkeys([self._state.root, self._roots.current().parent]):
            free = shutil.disk_usage(next(each for each in (folder, *folder.parents) if each.exists())).free
            found = notice("doctor", "{size} GiB free for {path}", size=f"{free / GIB:,.1f}", path=folder)
            if free >= GIB:
                yield _ok(found)
            else:
                yield "problem" if free < 100 * MIB else "warning", found, advice.FREE_SPACE

    async def _failures(self, running: Context | None) -> AsyncIterator[Finding]:
        current = running.problems.current() if running else []
        for problem in current:
            yield "warning", problem, advice.FOR_FAILURE.get(problem.code, advice.REPORT_IT)
        reasons: list[Notice] = []
        with suppress(*_FAILURES):
            reasons = self._inspection.failures_since(now() - _RECENT_MS)
        failed = Counter(
            (each.code, each.message) for each in reasons if each.code not in (DROPPED, "disabled")
        )
        for (code, cause), count in failed.most_common(_MOST_FAILURES):
            told = notice(
                "doctor", "Checkpoints that failed this week: {count}. {cause}", count=count, cause=cause
            )
            yield "warning", told, advice.FOR_FAILURE.get(code, advice.REPORT_IT)
        logged = Counter(
            (each.event, each.template)
            for each in self._log()
            if each.event != "snapshot.failed" or not failed
        )
        for (event, cause), count in logged.most_common(_MOST_FAILURES):
            told = notice(
                "doctor",
                "Logged this week: {event} ({count}): {cause}",
                count=count,
                event=event,
                cause=cause,
            )
            yield "warning", told, advice.REPORT_IT
        if not (current or failed or logged):
            yield _ok(notice("doctor", "No failure in the last week"))

    def _log(self) -> list[_Logged]:
        """The log has templates without their values."""
        entries = []
        for line in self._state.log.read_bytes().splitlines() if self._state.log.exists() else ():
            with suppress(ValueError):
                entries.append(msgspec.json.decode(line, type=_Logged))
        return [each for each in entries if each.timestamp.timestamp() * 1000 > now() - _RECENT_MS]


def _ok(detail: Notice) -> Finding:
    return "ok", detail, None


def _mib(size: int) -> str:
    return f"{size / MIB:,.1f}"


def _private(told: Notice) -> Notice:
    """A failure can name a log's path, which holds its session's id."""
    values = {name: _UUID.sub("<id>", value) for name, value in told.values.items()}
    if (home := os.path.join(os.path.expanduser("~"), "")) != os.path.abspath(os.sep):
        values = {name: value.replace(home, f"~{os.sep}") for name, value in values.items()}
    causes = {name: _private(cause) for name, cause in told.causes.items()}
    return notice(told.code, told.template, **(values | causes))


def _as_text(check: Check) -> str:
    line = f"{check.state:<8} {check.name:<9} {check.detail.message}"
    return f"{line}\n{'':<18} -> {check.advice.message}" if check.advice else line
