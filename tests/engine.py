"""The handlers on one folder with no DSH running, as the command line uses them."""

from contextlib import asynccontextmanager

import pytest

from dsh_takeback.adapters.events import (
    MessageSent,
    StepStarted,
    ToolAboutToRun,
    ToolEnded,
    WorkChanged,
    WorkEnded,
    WorkStarted,
)
from dsh_takeback.adapters.offline import OfflineHost
from dsh_takeback.handlers.core.ids import new_id, now
from dsh_takeback.handlers.recall.wire import Choices, StepItem
from dsh_takeback.handlers.workspaces.compaction import compact
from dsh_takeback.plugin.app import open_app

PAST_ONE_TICK = 0.03
"""Of the clock that dates files."""
without_budget = pytest.mark.settings(maxIgnoredFiles=0)
"""No ignored folder and no large ignored file is stored."""


class Engine:
    def __init__(self, app, folder, events):
        self.app, self.folder, self.events = app, folder, events
        self.context, self.recall = app.context, app.recall
        self.workspace = app.workspaces.at(str(folder))

    async def snapshot(self, label=None):
        return (await self.recall.take_named(self.workspace, label, None)).id

    async def preview(self, checkpoint_id=None, **choices):
        intent = self.recall.target(self.workspace, Choices(checkpoint_id=checkpoint_id, **choices), None)
        return await self.recall.previews.preview(intent)

    async def preview_step(self, step_id, fallback_id=None, **choices):
        """With no host to ask, the step is described here."""
        about = {"message_id": "m", "number": 1, "tools": (), "summary": "", "state": "ready", "reason": None}
        step = StepItem(id=step_id, fallback_id=fallback_id, **about)
        target = self.recall.target(
            self.workspace, Choices(step_id=step_id, scope="files", **choices), None, step
        )
        return await self.recall.previews.preview(target)

    async def apply(self, preview, **options):
        return await self.recall.applier.apply(preview.plan_id, **options)

    async def restore(self, checkpoint_id=None, **choices):
        return await self.apply(await self.preview(checkpoint_id, **choices))

    async def undo(self, applied):
        choices = Choices(operation_id=applied.operation_id)
        return await self.recall.applier.undo(self.recall.target(self.workspace, choices, None))

    async def drop(self, checkpoint_id):
        async with self.workspace.lock() as locked:
            locked.drop_checkpoints([checkpoint_id], None)

    async def compact(self):
        return await compact(self.context, self.workspace)

    async def tell(self, kind, *fields, session="one", **named):
        await self.recall.handle(kind(session, str(self.folder), *fields, **named))

    async def tool(self, session="one", writes=None, **fields):
        """One that runs until the turn ends. Without `writes` it is a shell."""
        fields = {"call_id": new_id(), "writes": writes and str(self.folder / writes)} | fields
        await self.tell(ToolAboutToRun, session=session, **fields)
        return fields

    @asynccontextmanager
    async def step(self, session="one", **fields):
        """The block is its tool, and the next step begins after it. Gives the step's id."""
        step_id = new_id()
        call = await self.tool(session, step_id=step_id, opens_step=True, **fields)
        yield step_id
        del call["opens_step"]
        await self.tell(ToolEnded, session=session, time=now(), **call)
        await self.tell(StepStarted, session=session)

    @asynccontextmanager
    async def turn(self, session="one", *, shell=True, job=False):
        """Tells the handlers what a host would around a turn. Gives the message's checkpoint.

        With `shell`, a command runs throughout the block. With `job`, one is left running in the background.
        """
        message_id = new_id()
        await self.tell(WorkStarted, session=session)
        await self.tell(WorkChanged, True, job, session=session)
        await self.tell(MessageSent, (message_id,), session=session)
        if shell:
            await self.tool(session)
        yield self.context.catalog.checkpoints.of_message(message_id)
        await (
            self.tell(WorkChanged, False, True, session=session)
            if job
            else self.tell(WorkEnded, session=session)
        )


@asynccontextmanager
async def open_engine(home, folder, *, hint=False, resident=False, **settings):
    """With `hint` it watches the folder as the sidecar does. Settings go by their public names."""
    events = []
    async with open_app(home, OfflineHost(home), events.append, resident=resident, overrides=settings) as app:
        app.workspaces.use_hint = hint or resident
        yield Engine(app, folder, events)


def actions(preview):
    return {change.path: change.action for change in preview.changes}


def reasons(preview):
    return {each.path: each.reason for each in preview.uncovered}


def told(answer):
    return [warning.message for warning in answer.warnings]
