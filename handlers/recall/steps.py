"""A message's steps: the host knows what they were, and the timeline where each began and what it changed."""

from collections.abc import Mapping, Sequence
from operator import attrgetter

import msgspec

from dsh_takeback.adapters.host import Host, Step
from dsh_takeback.adapters.notice import notice
from dsh_takeback.handlers.core.catalog import Catalog
from dsh_takeback.handlers.core.catalog.records import Checkpoint
from dsh_takeback.handlers.core.context import Endpoint
from dsh_takeback.handlers.core.errors import BadRequest, NoCheckpoint, NotFound
from dsh_takeback.handlers.recall.attribution import intervals_between, net_changes
from dsh_takeback.handlers.recall.diff import Texts
from dsh_takeback.handlers.recall.history import first_changes
from dsh_takeback.handlers.recall.wire import CallRequest, Diff, StepDiffRequest, StepItem, StepsRequest
from dsh_takeback.handlers.store.entries import Difference
from dsh_takeback.handlers.store.git import GitFailed
from dsh_takeback.handlers.store.paths import shown
from dsh_takeback.handlers.store.repository import Store
from dsh_takeback.handlers.workspaces.registry import Workspaces


class Steps:
    def __init__(self, catalog: Catalog, host: Host, workspaces: Workspaces) -> None:
        self._catalog = catalog
        self._host = host
        self._workspaces = workspaces

    def endpoints(self) -> Mapping[str, Endpoint]:
        return {"steps/list": self.of_message, "steps/find": self.of_call, "steps/diff": self.diff}

    async def of_message(self, request: StepsRequest) -> dict[str, list[StepItem]]:
        session_id, message_id = request.session_id, request.message_id
        conversation = await self._host.conversation(session_id)
        if message_id not in conversation.message_ids:
            raise NotFound("This session has no message {id}.", id=message_id)
        await self._workspaces.at(conversation.cwd).wait_for_marks()
        message = self._catalog.checkpoints.of_message(message_id)
        # It was sent before steps were recorded.
        if not message or (message.state == "ready" and not self._catalog.steps.counts([message.id])):
            return {"items": []}
        items = self._items(await self._host.steps(session_id, message_id))
        return {"items": await self._with_changes(message_id, items)}

    async def of_call(self, request: CallRequest) -> StepItem:
        step = await self.find(request.session_id, request.call_id)
        return (await self._with_changes(step.message_id, [step]))[0]

    async def find(self, session_id: str, wanted: str) -> StepItem:
        """By its id or that of one of its tool calls. Without its changes."""
        steps = await self._host.steps(session_id, wanted)
        for step, item in zip(steps, self._items(steps), strict=True):
            if wanted in (step.id, *step.call_ids):
                return item
        raise NotFound("This session has no step {id}.", id=wanted)

    async def diff(self, request: StepDiffRequest) -> Diff:
        step, name = await self.find(request.session_id, request.step_id), request.path
        store, changes = await self._changes(step.message_id)
        for change in changes.get(step.id, ()):
            if store and shown(change.path) == name:
                try:
                    return await Texts(store).diff(change)
                except GitFailed:
                    raise NoCheckpoint("What this step changed is no longer kept.") from None
        raise BadRequest("This step did not change {path}.", path=name)

    def _items(self, steps: Sequence[Step]) -> list[StepItem]:
        items, fallback_id = [], None
        for number, step in enumerate(steps, 1):
            checkpoint = checkpoint_of_step(self._catalog, step.id, step.message_id)
            if (
                step is steps[-1]
                and not self._catalog.steps.get(step.id)
                and self._is_at_work(step.message_id)
            ):
                checkpoint.state, checkpoint.reason = "pending", None
            items.append(
                StepItem(
                    id=step.id,
                    message_id=step.message_id,
                    number=number,
                    tools=step.tools,
                    summary=step.summary,
                    state=checkpoint.state,
                    reason=checkpoint.reason,
                    fallback_id=fallback_id,
                )
            )
            fallback_id = step.id if checkpoint.state == "ready" else fallback_id
        return items

    def _is_at_work(self, message_id: str) -> bool:
        return any(work.worker == message_id for work in self._workspaces.leases.mine)

    async def _with_changes(self, message_id: str, items: list[StepItem]) -> list[StepItem]:
        _, changes = await self._changes(message_id)
        owns = (changes.get(item.id, []) for item in items)
        return [
            msgspec.structs.replace(item, changed=len(own), changes=first_changes(own))
            for item, own in zip(items, owns, strict=True)
        ]

    async def _changes(self, message_id: str) -> tuple[Store | None, dict[str, list[Difference]]]:
        """By step."""
        message = self._catalog.checkpoints.of_message(message_id)
        marks = [
            each.mark for each in self._catalog.steps.all(checkpoint_id=message and message.id) if each.mark
        ]
        if not (message and marks and self._catalog.workspaces.get(message.workspace_id)):
            return None, {}
        store = await self._workspaces.by_id(message.workspace_id).find_store()
        assert store
        timeline = self._catalog.marks.since(message.workspace_id, min(marks))
        return store, net_changes(
            await intervals_between(self._catalog, store, timeline), attrgetter("step_id")
        )


def checkpoint_of_step(catalog: Catalog, step_id: str, message_id: str | None) -> Checkpoint:
    """Failed, with the reason, unless the timeline still has the files of just before it."""
    step, checkpoint = (
        catalog.steps.get(step_id),
        Checkpoint(id=step_id, workspace_id="", kind="step", time=0),
    )
    mark = catalog.marks.get(step.mark) if step else None
    if step and mark and mark.snapshot_id:
        checkpoint.workspace_id, checkpoint.time, checkpoint.rank = mark.workspace_id, step.time, step.rank
        checkpoint.state, checkpoint.snapshot_id, checkpoint.mark = "ready", mark.snapshot_id, mark.seq
        return checkpoint
    message = catalog.checkpoints.of_message(message_id)
    checkpoint.state, checkpoint.reason = (
        "failed",
        (step and step.reason) or (message and message.reason) or None,
    )
    if checkpoint.reason is None:
        checkpoint.reason = (
            notice("dropped", "It was dropped to make room, or deleted with a checkpoint.")
            if step
            else notice("not-recorded", "None was recorded.")
        )
    return checkpoint
