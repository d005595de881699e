"""Shows a plan with its warnings, and keeps it in this process while the person reads it."""

import dataclasses
import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

import anyio
import msgspec

from dsh_takeback.adapters.host import Host
from dsh_takeback.adapters.notice import Notice, notice
from dsh_takeback.handlers.core.catalog import Catalog
from dsh_takeback.handlers.core.catalog.records import Pin
from dsh_takeback.handlers.core.context import InBackground, let_answer_leave
from dsh_takeback.handlers.core.errors import BadRequest, NoCheckpoint, NotFound, Stale, TakebackError
from dsh_takeback.handlers.core.ids import new_id, now
from dsh_takeback.handlers.core.processes import Leases
from dsh_takeback.handlers.recall.blockers import blockers_of, busy, folders_at_stake, work_continues
from dsh_takeback.handlers.recall.dependencies import dependency_warnings
from dsh_takeback.handlers.recall.losses import Fate, Fates, warnings_of_losses
from dsh_takeback.handlers.recall.plan import Plan, make_plan
from dsh_takeback.handlers.recall.recovery import Recovery
from dsh_takeback.handlers.recall.screening import PICKABLE
from dsh_takeback.handlers.recall.target import Target
from dsh_takeback.handlers.recall.wire import Diff, PlannedChange, Preview, Uncovered
from dsh_takeback.handlers.scan.databases import main_file
from dsh_takeback.handlers.store.compare import listed
from dsh_takeback.handlers.store.paths import shown, some_of
from dsh_takeback.handlers.workspaces.workspace import Workspace

LIFETIME_MS = 30 * 60 * 1000
_MOST_OPEN = 32


@dataclass
class OpenPlan:
    target: Target
    files: Plan | None
    """As it was shown."""
    stored: Plan | None = None
    """The same, made of stored snapshots."""
    fates: dict[bytes, Fate] = field(default_factory=dict)
    lasting_warnings: list[Notice] = field(default_factory=list)
    """The warnings that still hold once it has been applied."""
    id: str = field(default_factory=new_id)
    until: int = field(default_factory=lambda: now() + LIFETIME_MS)


@dataclass
class _Scan:
    scope: anyio.CancelScope = field(default_factory=anyio.CancelScope)
    ended: anyio.Event = field(default_factory=anyio.Event)
    whole: bool = False


class Previews:
    def __init__(
        self, catalog: Catalog, host: Host, in_background: InBackground, leases: Leases, recovery: Recovery
    ) -> None:
        self._catalog = catalog
        self._host = host
        self._in_background = in_background
        self._leases = leases
        self._recovery = recovery
        self._open: dict[str, OpenPlan] = {}
        self._scans: dict[str, _Scan] = {}

    async def make(self, target: Target, *, to_show: bool = False) -> OpenPlan:
        if target.scope == "conversation":
            return self._keep(OpenPlan(target, None))
        workspace = target.workspace
        # This plan needs a scan of its own, and the earlier one would only slow it down.
        if scan := self._scans.pop(workspace.id, None):
            scan.scope.cancel()
        async with self._recovery.lock(workspace) as locked:
            files = await make_plan(self._catalog, self._leases, locked, target, to_show=to_show)
            plan = self._keep(
                OpenPlan(target, files, lasting_warnings=dependency_warnings(workspace.root, files))
            )
            if files.present.unstored is None:
                self._hold(plan, files)
        return plan

    async def _stored(self, plan: OpenPlan) -> Plan:
        if plan.stored:
            return plan.stored
        async with self._recovery.lock(plan.target.workspace) as locked:
            return plan.stored or self._hold(
                plan, await make_plan(self._catalog, self._leases, locked, plan.target)
            )

    def _hold(self, plan: OpenPlan, files: Plan) -> Plan:
        """Keep what the plan uses from the limits and from clean-up."""
        with self._catalog.transaction(durable=False):
            for snapshot_id in {files.safety.id, files.checkpoint.snapshot_id or files.safety.id}:
                pin = Pin(snapshot_id, plan.target.workspace.id, plan.target.session_id, plan.until)
                # A command removes its pins when it ends, so it must not take over one of a page.
                if plan.target.conversation or not self._catalog.pins.live(snapshot_id=snapshot_id):
                    self._catalog.pins.put(pin)
        plan.stored = files
        return files

    @asynccontextmanager
    async def previewing(self, target: Target) -> AsyncIterator[tuple[Preview, Plan]]:
        """For a command: its plan ends with it, and then keeps nothing from the limits and clean-up."""
        preview = await self.preview(target)
        plan = self.get(preview.plan_id)
        assert plan.files
        try:
            yield preview, plan.files
        finally:
            with suppress(sqlite3.Error), self._catalog.transaction(durable=False):
                self._catalog.pins.delete(workspace_id=target.workspace.id, until=plan.until)

    def _confirm_meanwhile(self, plan: OpenPlan) -> None:
        """While the person reads, store what was only glanced at, and confirm what the hint said."""
        workspace = plan.target.workspace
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

        self._in_background(run)

    async def confirmed(self, workspace: Workspace) -> None:
        """Returns once a scan that began after the latest plan has ended."""
        if scan := self._scans.get(workspace.id):
            await scan.ended.wait()
        if not (scan and scan.whole):
            await workspace.confirm()

    def get(self, plan_id: str) -> OpenPlan:
        plan = self._open.get(plan_id)
        if plan is None or plan.until < now():
            raise NotFound("This plan has expired or was already applied. Preview again.")
        return plan

    def close(self, plan: OpenPlan) -> None:
        self._open.pop(plan.id, None)

    def _keep(self, plan: OpenPlan) -> OpenPlan:
        live = [each for each in self._open.values() if each.until >= now()]
        self._open = {each.id: each for each in [*live, plan][-_MOST_OPEN:]}
        return plan

    async def preview_or_conversation(self, target: Target, follows: str | None) -> Preview:
        """A message whose files cannot go back can still be recalled from the conversation."""
        try:
            return await self.preview(target, follows)
        except NoCheckpoint as failure:
            if not target.message_id or target.choices.only:
                raise
            preview = await self.preview(dataclasses.replace(target, scope="conversation"))
            return msgspec.structs.replace(preview, no_checkpoint=failure.notice)

    async def preview(self, target: Target, follows: str | None = None) -> Preview:
        """`follows` is the plan that the person has been reading, and is now narrowing or changing."""
        if read := self._open.pop(follows or "", None):
            self._keep(read)
        try:
            plan = await self.make(target, to_show=True)
        except BadRequest:
            if follows is None:
                raise
            raise Stale("The chosen files have changed since the plan was made.") from None
        blockers, left = await blockers_of(
            folders_at_stake(target.workspace.root, plan.files), self._host, self._leases, target.leaves_jobs
        )
        if (files := plan.files) is None:
            return Preview(
                plan.id,
                target.scope,
                [],
                [],
                work_continues(target.session_id, target.scope, blockers + left),
                [],
            )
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
        plan.fates = await _fates(target, files, read)
        plan.lasting_warnings[:0] = warnings_of_losses(plan.fates)
        uncovered = [
            Uncovered(
                shown(path),
                why,
                why in PICKABLE or (why == "moved" and path in files.hazards.moved_in),
                files.by.get(path),
                *plan.fates[path][:3],
            )
            for path, why in sorted(files.uncovered.items())
        ]
        warnings = plan.lasting_warnings + warnings_of(target.workspace, files) + files.repository.warnings
        warnings += [busy(blocker).notice for blocker in blockers[:1]]
        warnings += work_continues(target.session_id, target.scope, left)
        self._confirm_meanwhile(plan)
        outdates = follows is not None and (read is None or _has_changed_since(read, files))
        return Preview(
            plan.id,
            target.scope,
            changes,
            uncovered,
            warnings,
            blockers,
            left,
            files.keeps_others,
            files.others,
            outdates,
            repository=files.repository.on_the_wire(),
            with_repository=files.repository.is_chosen,
        )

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


async def _fates(target: Target, files: Plan, read: OpenPlan | None) -> dict[bytes, Fate]:
    """A plan that narrows the one being read does not look through the folders that are left out again."""
    known = read.fates if read and read.files and read.files.checkpoint == files.checkpoint else {}
    known = {path: fate for path, fate in known.items() if path in files.comparison.before.left_out}
    if not files.uncovered.keys() - known.keys():
        return known
    fates = Fates(target.workspace.root, files, target.workspace.policy().protected)
    return known | await anyio.to_thread.run_sync(fates.besides, known)


def _has_changed_since(read: OpenPlan, files: Plan) -> bool:
    """Whether `files` would overwrite anything that the plan `read` did not know."""
    if read.files is None:
        return False
    known, rows = read.files.candidates, {(row.path, row.before) for row in read.files.repository.rows}
    if files.repository.moves and any(
        (row.path, row.before) not in rows for row in files.repository.rows if row.can_go and row.is_listed
    ):
        return True
    return any(
        path not in known or known[path].before != change.before for path, change in files.changes.items()
    )


def warnings_of(workspace: Workspace, files: Plan) -> list[Notice]:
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
