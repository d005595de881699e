"""A conversation's checkpoints, recalls and undos in order, with what each changed."""

from collections.abc import Iterable, Sequence

from dsh_takeback.adapters.host import Message
from dsh_takeback.handlers.core.records import Checkpoint, OperationRecord
from dsh_takeback.handlers.recall.journal import Journal
from dsh_takeback.handlers.recall.plan import listed
from dsh_takeback.handlers.recall.timeline import Interval
from dsh_takeback.handlers.recall.wire import HistoryItem, PathChange
from dsh_takeback.handlers.snapshots.entries import Difference
from dsh_takeback.handlers.snapshots.paths import shown

_TEXT_LENGTH = 200
_LISTED_CHANGES = 20


def history(
    messages: Sequence[Message],
    checkpoints: Sequence[Checkpoint],
    operations: Sequence[OperationRecord],
    intervals: Iterable[Interval],
) -> list[HistoryItem]:
    by_worker: dict[str, dict[bytes, Difference]] = {}
    for workers, changes in intervals:
        for worker in workers or ():
            net = by_worker.setdefault(worker, {})
            for change in changes:
                net[change.path] = Difference(change.path, net.get(change.path, change).before, change.after)
    by_message = {checkpoint.message_id: checkpoint for checkpoint in checkpoints}
    texts = {message.id: message.text[:_TEXT_LENGTH] for message in messages}
    items = []
    for message in messages:
        checkpoint = by_message.get(message.id)
        changes = listed(by_worker.get(message.id, {}).values())
        items.append(
            HistoryItem(
                id=message.id,
                kind="message",
                time=checkpoint.time if checkpoint else message.time,
                text=texts[message.id],
                message_id=message.id,
                checkpoint_id=checkpoint.id if checkpoint else None,
                state=checkpoint.state if checkpoint else "failed",
                changed=len(changes),
                changes=_first(changes),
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
            text=texts.get(operation.message_id or "", ""),
            message_id=operation.message_id,
            checkpoint_id=operation.safety_id,
            operation_id=operation.id,
            state="ready" if operation.safety_id else "failed",
            changed=operation.changed,
            changes=_first(listed(Journal.of(operation).written)),
        )
        for operation in operations
    ]
    return sorted(items, key=lambda item: item.time)


def _first(changes: Sequence[Difference]) -> list[PathChange]:
    return [
        PathChange(
            shown(change.path), "deleted" if not change.after else "modified" if change.before else "added"
        )
        for change in changes[:_LISTED_CHANGES]
    ]
