"""A conversation's checkpoints, recalls and undos in order, with what each changed."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress

from dsh_takeback.adapters.host import Host
from dsh_takeback.adapters.messages import Message
from dsh_takeback.adapters.notice import HostError
from dsh_takeback.handlers.core.catalog.records import Checkpoint, Operation
from dsh_takeback.handlers.recall.attribution import Interval, net_changes
from dsh_takeback.handlers.recall.wire import HistoryItem, PathChange
from dsh_takeback.handlers.recall.writing.journal import Journal
from dsh_takeback.handlers.store.compare import listed
from dsh_takeback.handlers.store.entries import Difference
from dsh_takeback.handlers.store.paths import shown

TEXT_LENGTH = 200
_LISTED_CHANGES = 20


class RecalledTexts:
    """A recalled message is only in its original. The catalog holds no text, so the host is asked, once."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._known: dict[str, str] = {}

    async def of(self, operations: Sequence[Operation], at_hand: Sequence[Message]) -> dict[str, str]:
        """By operation. An undo has the text of what it undid."""
        texts = {message.id: message.text[:TEXT_LENGTH] for message in at_hand}
        quoted: dict[str, str] = {}
        for operation in operations:
            message_id, original = operation.message_id or "", operation.session_id
            if operation.undoes:
                quoted[operation.id] = quoted.get(operation.undoes, "")
            elif message_id in texts or not (message_id and original):
                quoted[operation.id] = texts.get(message_id, "")
            else:
                quoted[operation.id] = await self._read(original, message_id)
        return quoted

    async def _read(self, session_id: str, message_id: str) -> str:
        if message_id not in self._known:
            # The original may be in the trash.
            with suppress(HostError):
                for message in await self._host.messages(session_id):
                    if message.id == message_id:
                        self._known[message_id] = message.text[:TEXT_LENGTH]
        return self._known.get(message_id, "")


def history(
    messages: Sequence[Message],
    checkpoints: Sequence[Checkpoint],
    operations: Sequence[Operation],
    quoted: Mapping[str, str],
    intervals: Iterable[Interval],
    step_counts: Mapping[str, int] = {},
    cut: Mapping[str, Collection[str]] = {},
) -> list[HistoryItem]:
    """`cut` has the steps that this version holds, for each message that a recall has cut short."""
    by_worker = net_changes(
        intervals,
        lambda author: author.worker if author.step_id in cut.get(author.worker, [author.step_id]) else "",
    )
    by_message = {checkpoint.message_id: checkpoint for checkpoint in checkpoints}
    items = []
    for message in messages:
        checkpoint = by_message.get(message.id)
        changes = by_worker.get(message.id, [])
        steps = step_counts.get(checkpoint.id, 0) if checkpoint else 0
        items.append(
            HistoryItem(
                id=message.id,
                kind="message",
                time=checkpoint.time if checkpoint else message.time,
                text=message.text[:TEXT_LENGTH],
                message_id=message.id,
                checkpoint_id=checkpoint.id if checkpoint else None,
                state=checkpoint.state if checkpoint else "failed",
                steps=len(cut[message.id]) if message.id in cut else steps,
                changed=len(changes),
                changes=first_changes(changes),
            )
        )
    items += [
        HistoryItem(
            id=named.id,
            kind="named",
            time=named.time,
            text=named.label or "",
            message_id=None,
            checkpoint_id=named.id,
            state=named.state,
            changed=0,
            changes=[],
        )
        for named in checkpoints
        if not named.message_id
    ]
    items += [
        HistoryItem(
            id=operation.id,
            kind=operation.kind,
            time=operation.time,
            text=quoted[operation.id],
            message_id=operation.message_id,
            checkpoint_id=operation.safety_id,
            operation_id=operation.id,
            step_id=operation.step_id,
            undoable=operation.can_be_undone,
            with_repository=bool(Journal.of(operation).repositories),
            state="ready" if operation.safety_id else "failed",
            changed=operation.changed,
            changes=first_changes(listed(Journal.of(operation).written)),
        )
        for operation in operations
    ]
    ranks = {each.id: each.rank for each in checkpoints} | {each.id: each.rank for each in operations}
    # Messages stay in the order of their conversation. One that has only a time moves no other.
    floor, ceiling = 0, math.inf
    for message in messages:
        checkpoint = by_message.get(message.id)
        floor = ranks[message.id] = checkpoint.rank if checkpoint else max(floor, message.time)
    for message in reversed(messages):
        ceiling = ranks[message.id] = int(min(ceiling, ranks[message.id]))
    return sorted(items, key=lambda item: ranks[item.id])


def first_changes(changes: Sequence[Difference]) -> list[PathChange]:
    return [
        PathChange(
            shown(change.path), "deleted" if not change.after else "modified" if change.before else "added"
        )
        for change in changes[:_LISTED_CHANGES]
    ]
