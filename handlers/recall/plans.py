"""Plans that a person is reading. They live in this process, for a limited time."""

import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

import anyio

from dsh_takeback.adapters.notice import Notice, notice
from dsh_takeback.handlers.core.context import Context, let_answer_leave
from dsh_takeback.handlers.core.errors import BadRequest, NotFound, TakebackError
from dsh_takeback.handlers.core.ids import new_id, now
from dsh_takeback.handlers.core.records import Pin
from dsh_takeback.handlers.recall.activity import blockers_of, busy
from dsh_takeback.handlers.recall.intent import Intent
from dsh_takeback.handlers.recall.plan import PICKABLE, listed
from dsh_takeback.handlers.recall.planner import FilePlan, Planner
from dsh_takeback.handlers.recall.wire import Blocker, Diff, PlannedChange, Preview, Uncovered
from dsh_takeback.handlers.scan.databases import main_file
from dsh_takeback.handlers.store.paths import shown, some_of
from dsh_takeback.handlers.workspaces.registry import Workspaces
from dsh_takeback.handlers.workspaces.workspace import Workspace

LIFETIME_MS = 30 * 60 * 1000
_MOST_OPEN = 32


@dataclass
class Plan:
    intent: Intent
    files: FilePlan | None
    """As it was shown."""
    stored: FilePlan | None = None
    """The same, made of stored snapshots."""
    id: str = field(default_factory=new_id)
    until: int = field(default_factory=lambda: now() + LIFETIME_MS)


@dataclass
class _Scan:
    scope: anyio.CancelScope = field(default_factory=anyio.CancelScope)
    ended: anyio.Event = field(default_factory=anyio.Event)
    whole: bool = False


class Plans:
    def __init__(self, context: Context, workspaces: Workspaces, planner: Planner) -> None:
        self._context = context
        self._leases = workspaces.leases
        self._planner = planner
        self._open: dict[str, Plan] = {}
        self._scans: dict[str, _Scan] = {}

    async def make(self, intent: Intent, *, to_show: bool = False) -> Plan:
        if intent.scope == "conversation":
            return self._keep(Plan(intent, None))
        workspace = intent.workspace
        # This plan needs a scan of its own, and the earlier one would only slow it down.
        if scan := self._scans.pop(workspace.id, None):
            scan.scope.cancel()
        async with workspace.locked():
            files = await self._planner.plan_files(intent, to_show=to_show)
            plan = self._keep(Plan(intent, files))
            if files.present.unstored is None:
                self._hold(plan, files)
        return plan

    async def _stored(self, plan: Plan) -> FilePlan:
        if plan.stored:
            return plan.stored
        async with plan.intent.workspace.locked():
            return plan.stored or self._hold(plan, await self._planner.plan_files(plan.intent))

    def _hold(self, plan: Plan, files: FilePlan) -> FilePlan:
        """Keep what the plan uses from the limits and from clean-up."""
        with self._context.catalog.transaction(durable=False):
            for snapshot_id in {files.safety.id, files.checkpoint.snapshot_id or files.safety.id}:
                self._pin(Pin(snapshot_id, plan.intent.workspace.id, plan.intent.session_id, plan.until))
        plan.stored = files
        return files

    def _pin(self, pin: Pin) -> None:
        # A command removes its pins when it ends, so it must not take over one of a running DSH.
        pins = self._context.catalog.pins
        if self._context.resident or not pins.first("snapshot_id = ? AND until > ?", pin.snapshot_id, now()):
            pins.put(pin)

    @asynccontextmanager
    async def previewing(self, intent: Intent) -> AsyncIterator[tuple[Preview, FilePlan]]:
        """For a command: its plan ends with it, and then keeps nothing from the limits and clean-up."""
        preview = await self.preview(intent)
        plan = self.get(preview.plan_id)
        assert plan.files
        try:
            yield preview, plan.files
        finally:
            with suppress(sqlite3.Error), self._context.catalog.transaction(durable=False):
                self._context.catalog.pins.delete(
                    "workspace_id = ? AND until = ?", intent.workspace.id, plan.until
                )

    def _confirm_meanwhile(self, plan: Plan) -> None:
        """While the person reads, store what was only glanced at, and confirm what the hint said."""
        workspace = plan.intent.workspace
        scan = self._scans[workspace.id] = _Scan()

        async def run() -> None:
            try:
                with scan.scope:
                    await let_answer_leave()
                    # Apply meets the same failure, and has someone to tell.
                    with suppress(TakebackError, OSError):
                        await self._stored(plan)
                    await workspace.confirm()
                    scan.whole = True
            finally:
                scan.ended.set()

        self._context.in_background(run)

    async def confirmed(self, workspace: Workspace) -> None:
        """Returns once a scan that began after the latest plan has ended."""
        if scan := self._scans.get(workspace.id):
            await scan.ended.wait()
        if not (scan and scan.whole):
            await workspace.confirm()

    def get(self, plan_id: str) -> Plan:
        plan = self._open.get(plan_id)
        if plan is None or plan.until < now():
            raise NotFound("This plan has expired or was already applied. Preview again.")
        return plan

    def close(self, plan: Plan) -> None:
        self._open.pop(plan.id, None)

    def _keep(self, plan: Plan) -> Plan:
        live = [each for each in self._open.values() if each.until >= now()]
        self._open = {each.id: each for each in [*live, plan][-_MOST_OPEN:]}
        return plan

    async def preview(self, intent: Intent, follows: str | None = None) -> Preview:
        """`follows` is the plan that the person has been reading, and is now narrowing or changing."""
        if read := self._open.pop(follows or "", None):
            self._keep(read)
        plan = await self.make(intent, to_show=True)
        blockers = await blockers_of(intent.workspace.root, self._context.host, self._leases)
        if (files := plan.files) is None:
            going_on = [blocker for blocker in blockers if blocker.session_id == intent.session_id]
            return Preview(plan.id, intent.scope, [], [], work_continues(going_on), [])
        changes = [
            PlannedChange(
                shown(change.path),
                "delete" if not change.after else "modify" if change.before else "restore",
                files.by[change.path],
                entry.kind,
                change.path in files.merged,
            )
            for change in listed(files.changes.values())
            if (entry := change.after or change.before)
        ]
        uncovered = [
            Uncovered(shown(path), why, why in PICKABLE) for path, why in sorted(files.uncovered.items())
        ]
        warnings = _warnings(intent.workspace, files) + [busy(blocker).notice for blocker in blockers[:1]]
        self._confirm_meanwhile(plan)
        outdates = follows is not None and (read is None or _has_changed_since(read, files))
        return Preview(plan.id, intent.scope, changes, uncovered, warnings, blockers, outdates)

    async def diff(self, plan_id: str, name: str) -> Diff:
        """Of a planned change, or else of one that could be chosen."""
        if (plan := self.get(plan_id)).files:
            files = await self._stored(plan)
            for differences in (files.changes, files.candidates):
                difference = differences.get(name.encode()) or next(
                    (each for path, each in differences.items() if shown(path) == name), None
                )
                if difference:
                    return await files.texts.diff(difference)
        raise BadRequest("{path} is not in the plan.", path=name)


def _has_changed_since(read: Plan, files: FilePlan) -> bool:
    """Whether `files` would overwrite anything that the plan `read` did not know."""
    if read.files is None:
        return False
    known = read.files.candidates
    return any(
        path not in known or known[path].before != change.before for path, change in files.changes.items()
    )


def work_continues(going_on: list[Blocker]) -> list[Notice]:
    return [
        notice(
            "work-continues",
            "{label} goes on running. Its result will go to the original conversation, "
            "which stays in the list.",
            label=blocker.label,
        )
        for blocker in going_on[:1]
    ]


def _warnings(workspace: Workspace, files: FilePlan) -> list[Notice]:
    found = []
    if files.present.manifest.identity is None:
        found.append(
            notice(
                "workspace-replaced",
                "The folder {workspace} is gone. It may have been moved, or its disk unplugged. "
                "Going on makes it anew.",
                workspace=workspace.name,
            )
        )
    elif files.replaced:
        found.append(
            notice(
                "workspace-replaced",
                "{workspace} is not the folder that the checkpoint was taken of: "
                "another has been put in its place.",
                workspace=workspace.name,
            )
        )
    if in_use := [path for path, reason in files.uncovered.items() if reason == "in-use"]:
        found.append(
            notice(
                "database-in-use",
                "A program has {paths} open, so its data does not go back. "
                "To take it back too, stop the program before you go on, and open this plan again.",
                paths=some_of(sorted({main_file(path) for path in in_use})),
            )
        )
    if carried := files.hazards.carried_along:
        found.append(
            notice(
                "moved",
                "{old} was never stored and is now at {new}, where it stays. Move it back yourself.",
                old=some_of(sorted(carried)),
                new=some_of([carried[old] for old in sorted(carried)]),
            )
        )
    if overwritten := sorted(files.changes.keys() & files.hazards.moved_over):
        found.append(
            notice(
                "moved",
                "{paths} seems to have been moved here from a place that is not stored. "
                "Going on replaces it, and only an undo brings it back.",
                paths=some_of(overwritten),
            )
        )
    if files.checkpoint.concurrent:
        found.append(
            notice(
                "concurrent",
                "Other work was running in this folder when the checkpoint was taken, "
                "and may be half done in it.",
            )
        )
    return found
