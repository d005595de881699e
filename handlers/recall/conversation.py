"""The part of an operation that happens in DSH: showing the other session, the draft, and whom to tell."""

from collections.abc import Sequence
from contextlib import suppress

import anyio.to_thread

from dsh_takeback.adapters import notes
from dsh_takeback.adapters.host import Fork, Host
from dsh_takeback.adapters.messages import Message
from dsh_takeback.adapters.notice import HostError, Notice
from dsh_takeback.handlers.core.catalog import Catalog
from dsh_takeback.handlers.core.catalog.records import Operation
from dsh_takeback.handlers.core.errors import TakebackError, explain
from dsh_takeback.handlers.core.ids import now
from dsh_takeback.handlers.core.settings import Settings
from dsh_takeback.handlers.core.state import StateFolder
from dsh_takeback.handlers.recall.wire import Draft
from dsh_takeback.handlers.recall.writing.journal import Journal
from dsh_takeback.handlers.store.compare import listed
from dsh_takeback.handlers.store.entries import Difference
from dsh_takeback.handlers.store.paths import some_of

_STILL_RUNNING = "{label!r} still runs in the background, and your job tools cannot reach it from here."


async def show_fork(
    host: Host, settings: Settings, operation: Operation, fork: Fork, *, archive: bool
) -> list[Notice]:
    operation.result_session_id = fork.session_id
    archive = archive and settings.archive_original
    try:
        return [*fork.warnings, *await show_result(host, operation, archive=archive)]
    except HostError as failure:
        return [*fork.warnings, failure.notice]


async def show_result(host: Host, operation: Operation, *, archive: bool) -> list[Notice]:
    assert operation.session_id and operation.result_session_id
    return list(await host.hand_over(operation.session_id, operation.result_session_id, archive=archive))


async def draft_or_resend(
    host: Host,
    settings: Settings,
    operation: Operation,
    fork: Fork,
    message: Message | None,
    edit: str | None,
) -> tuple[Draft | None, list[Notice]]:
    """An edit that is not sent, and prompts that were waiting, come back whatever `refillDraft` says."""
    assert operation.session_id
    warnings = []
    if operation.position == 0:
        with suppress(HostError):
            await host.keep_in_view(fork.session_id)
    returning = [message] if message and settings.refill_draft else []
    if message and edit is not None:
        returning = [Message(message.id, edit, message.time, message.attachments)]
        if settings.edit_submits_immediately:
            try:
                await host.prompt(fork.session_id, edit, attachments_of=(operation.session_id, message.id))
                returning = []
            except HostError as failure:
                warnings.append(failure.notice)
    if not (returning := returning + list(fork.waiting)):
        return None, warnings
    text = "\n\n".join(each.text for each in returning if each.text)
    return Draft(
        operation.session_id, text, [file for each in returning for file in each.attachments]
    ), warnings


async def tell_model(
    state: StateFolder, catalog: Catalog, operation: Operation, warnings: Sequence[Notice]
) -> list[Notice]:
    """What its conversation does not show: the net change to files, and what could not go back."""
    lasting = [
        _STILL_RUNNING.format_map(each.values) if each.code == "work-continues" else each.message
        for each in warnings
        if each.code in ("lost", "dependencies", "repository-stays", "work-continues")
    ]
    session_id, is_unaware = (
        operation.shown_session_id,
        operation.scope == "files" and not Journal.of(operation).is_empty,
    )
    if not (session_id and (is_unaware or lasting)):
        return []
    try:
        unread = notes.unread(state.root, session_id)
        operations = [*catalog.operations.all(id=unread.operation_ids), operation]
        unseen = [each for each in operations if each.scope == "files"]
        parts = [unread.carried, _of_files_put_back(unseen)]
        if any(
            Journal.of(each).repositories and not (each.undone or each.undoes in unread.operation_ids)
            for each in unseen
        ):
            parts.append(
                "The user has put git back too. Check git status and git log before you rely on them."
            )
        if lasting:
            parts += ["The user has taken back changes. Not everything could be put back:", *lasting]
        if text := "\n".join(filter(None, parts)):
            ids = [each.id for each in operations]
            await anyio.to_thread.run_sync(notes.leave, state.root, session_id, text, ids, unread.carried)
        else:
            await anyio.to_thread.run_sync(notes.discard, state.root, session_id)
    except OSError as failure:
        return [explain(failure).notice]
    return []


def _of_files_put_back(operations: Sequence[Operation]) -> str:
    net: dict[bytes, Difference] = {}
    for change in (change for each in operations for change in Journal.of(each).written):
        net[change.path] = Difference(change.path, net.get(change.path, change).before, change.after)
    if not (paths := [change.path for change in listed(net.values())]):
        return ""
    return (
        f"The user has put files in the workspace back to another state ({len(paths)} in all: "
        f"{some_of(paths)!r}). Edits made earlier in this conversation may be gone. "
        "Read a file again before you rely on it."
    )


def _common(workspace: str, operation: Operation) -> dict[str, object]:
    return {
        "version": 1,
        "sessionId": operation.session_id,
        "messageId": operation.message_id,
        "scope": "session-only" if operation.scope == "conversation" else "both",
        "root": workspace,
        "time": now(),
    }


async def announce_recall(
    host: Host, settings: Settings, workspace: str, operation: Operation, fork: Fork | None
) -> None:
    if operation.message_id and not operation.step_id:
        outcome = {
            "childSessionId": fork and fork.session_id,
            "cutSeq": fork and fork.cut_seq,
            "count": operation.changed,
            "chatReverted": fork is not None,
            "archiveRequested": fork is not None and settings.archive_original,
        }
        await host.announce("dsh-recall/complete", _common(workspace, operation) | outcome)


async def announce_failure(host: Host, workspace: str, operation: Operation, failure: TakebackError) -> None:
    if operation.message_id and not operation.step_id:
        outcome = {
            "stage": "fork" if operation.state == "switching" else "execute",
            "cutSeq": None,
            "code": failure.code,
            "error": str(failure),
        }
        await host.announce("dsh-recall/failed", _common(workspace, operation) | outcome)
