"""Ghosts: leftovers that nobody can use. They are found on disk, since they may break the host's list."""

from typing import Literal

from dsh_takeback.adapters.logs.reader import Summary
from dsh_takeback.adapters.notice import HostError, Notice, notice
from dsh_takeback.adapters.sessions.protocol import Records, SessionFolder, Sessions, Survey
from dsh_takeback.handlers.core.catalog import Catalog
from dsh_takeback.handlers.core.context import Answer
from dsh_takeback.handlers.core.ids import now

NEW_FOR_MS = 3_600_000

Kind = Literal["blank", "orphan", "stale-record", "unreadable"]


class Ghost(Answer, frozen=True):
    id: str
    kind: Kind
    reason: Notice
    bytes: int
    title: str = ""
    cwd: str = ""
    cleanable: bool = True
    """False for a link or a copy of another session, which the person must move away by hand."""


class Ghosts(Answer, frozen=True):
    items: list[Ghost]
    warnings: list[Notice]


async def scan(catalog: Catalog, sessions: Sessions, hidden: set[str]) -> Ghosts:
    warnings = []
    # In this order, a session that is created meanwhile is never taken for a record without a log.
    try:
        mentioned = await sessions.mentioned()
        survey, records = await sessions.survey(), await sessions.records()
    except HostError as failure:
        warnings.append(failure.notice)
        mentioned, survey, records = {}, await sessions.survey(), Records()
    if survey.read_only:
        return Ghosts([], [survey.read_only])
    candidates = [each for each in survey.sessions.values() if not (each.id in hidden or each.is_newer)]
    summaries = await sessions.summaries(candidates)
    in_use = catalog.operations.result_sessions() | catalog.checkpoints.sessions_with_any()
    ghosts = []
    for session in candidates:
        summary = summaries[session.id]
        found = _judge(session, summary, survey, records, in_use)
        if found and (session.foreign or not (session.id in records.loaded or sessions.has_writer(session))):
            size = sum(member.bytes for member in survey.tree(session.id))
            title = summary.title if isinstance(summary, Summary) else ""
            ghosts.append(Ghost(session.id, *found, size, title, session.cwd, cleanable=not session.foreign))
    if survey.gap is None:
        stale = notice("stale-record", "DSH has a record of this session, but its log is gone.")
        gone = mentioned.keys() - survey.sessions.keys() - records.loaded - hidden
        ghosts += [Ghost(session_id, "stale-record", stale, mentioned[session_id]) for session_id in gone]
    elif mentioned or survey.sessions:
        warnings.append(survey.gap)
    return Ghosts(sorted(ghosts, key=lambda ghost: (ghost.kind, ghost.id)), warnings)


def _judge(
    session: SessionFolder, summary: Summary | Notice, survey: Survey, records: Records, in_use: set[str]
) -> tuple[Kind, Notice] | None:
    created = session.header.created_at if session.header else session.modified_ns // 1_000_000
    is_new = now() - created < NEW_FOR_MS
    if session.fault:
        being_created = is_new and session.log is None
        return None if being_created else ("unreadable", session.fault)
    if isinstance(summary, Notice):
        return "unreadable", summary
    if session.owner:
        if survey.gap or session.owner in survey.sessions or session.owner in records.loaded:
            return None
        return "orphan", notice("orphan", "A subagent whose parent session is gone.")
    if summary.blank and not is_new and session.id not in in_use:
        return "blank", notice("blank", "Nothing was ever said in this session.")
    return None
