"""The `Host` of a running DSH: all that its versions have in common."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from functools import cached_property
from pathlib import Path
from types import NoneType
from typing import Any, ClassVar

from anyio import to_thread

from dsh_takeback.adapters import notes
from dsh_takeback.adapters.dsh.calls import HostCalls
from dsh_takeback.adapters.dsh.cuts import Cut, Landmark, cut_before
from dsh_takeback.adapters.dsh.host_message import HostMessage, HostStep
from dsh_takeback.adapters.dsh.inheritance import inherit
from dsh_takeback.adapters.dsh.lacks import Lack, problems_of
from dsh_takeback.adapters.dsh.tools import ASKING, exchange_of
from dsh_takeback.adapters.host import Activity, Conversation, Fork, Step
from dsh_takeback.adapters.messages import Message
from dsh_takeback.adapters.notice import HostError, Notice, notice
from dsh_takeback.adapters.sessions.protocol import Sessions


class LiveHost(ABC):
    name: ClassVar[str]

    def __init__(self, calls: HostCalls, version: str, home: Path) -> None:
        self._calls = calls
        self._home = home
        self._hold_ids = itertools.count()
        self.version = version
        self.adapter = self.name
        self.problems: Sequence[Notice] = ()

    @cached_property
    def sessions(self) -> Sessions:
        from dsh_takeback.adapters.sessions.live import LiveSessions

        return LiveSessions(self._calls, self._home)

    async def check_calls(self) -> None:
        """Bring `problems` up to date. The host's services come and go with its plugins."""
        self.problems = problems_of(await self._calls.call("host.lacks", list[Lack]))

    async def conversation(self, session_id: str) -> Conversation:
        return await self._calls.call("log.conversation", Conversation, sessionId=session_id)

    async def messages(self, session_id: str) -> Sequence[Message]:
        return await self._messages("log.messages", session_id)

    async def steps(self, session_id: str, around: str) -> Sequence[Step]:
        logged = await self._calls.call("log.steps", list[HostStep], sessionId=session_id, id=around)
        return [step.to_step() for step in logged]

    async def answers_in(self, session_id: str, step_id: str) -> str:
        logged = await self._calls.call("log.steps", list[HostStep], sessionId=session_id, id=step_id)
        exchanges = [
            exchange_of(
                *await self._calls.call("log.exchange", tuple[Any, str], sessionId=session_id, callId=call.id)
            )
            for step in logged
            for call in step.calls
            if step.id == step_id and call.name in ASKING
        ]
        return "\n\n".join(filter(None, exchanges))

    async def attachment_path(self, session_id: str, attachment_id: str) -> Path:
        path = await self._calls.call(
            "attachment.path", object, sessionId=session_id, attachmentId=attachment_id
        )
        if not isinstance(path, str):
            raise HostError("not-found", "The session has no attachment {id}.", id=attachment_id)
        return Path(path)

    async def activity(self) -> Sequence[Activity]:
        return await self._calls.call("work.list", list[Activity])

    async def stop(self, session_id: str, *, leave_jobs: bool = False) -> None:
        await self._calls.call("work.stop", NoneType, sessionId=session_id, leaveJobs=leave_jobs)

    @asynccontextmanager
    async def hold(self, folder: str) -> AsyncIterator[None]:
        hold_id = next(self._hold_ids)
        try:
            await self._calls.call("hold.take", NoneType, id=hold_id, folder=folder)
            yield
        finally:
            self._calls.notify("hold.release", id=hold_id)

    async def fork_before(self, session_id: str, point: str) -> Fork:
        cut = await self._cut(session_id, point)
        waiting = await self._messages("inbox.waiting", session_id)
        fork_id = await self._create_fork(session_id, cut)
        try:
            if (await self.conversation(fork_id)).message_ids != cut.kept:
                raise HostError("refused", "This build of DSH cannot cut the conversation at that message.")
            return Fork(fork_id, cut.seq, waiting, await self._equip(session_id, fork_id, cut))
        except HostError:
            # Left in view, it could run the recalled message, or run with permissions since withdrawn.
            with suppress(HostError):
                await self._calls.call("archive.add", NoneType, sessionId=fork_id)
            raise

    async def find_fork(self, session_id: str, point: str, since: int) -> Fork | None:
        cut = await self._cut(session_id, point)
        for fork_id in await self._calls.call(
            "fork.list", list[str], sessionId=session_id, since=since, atSeq=cut.seq
        ):
            held = (await self.conversation(fork_id)).message_ids
            if held[: len(cut.kept)] != cut.kept or await self._holds(fork_id, point):
                continue
            if held != cut.kept:
                # The person has gone on in it, so its inbox and settings are theirs now.
                return Fork(fork_id, cut.seq)
            waiting = await self._messages("inbox.waiting", session_id)
            return Fork(fork_id, cut.seq, waiting, await self._equip(session_id, fork_id, cut))
        return None

    async def keep_in_view(self, session_id: str) -> None:
        await self._calls.call("turn.empty", NoneType, sessionId=session_id)

    async def is_archived(self, session_id: str) -> bool:
        return await self._calls.call("archive.has", bool, sessionId=session_id)

    async def unarchive(self, session_id: str) -> None:
        await self.conversation(session_id)
        if await self.is_archived(session_id):
            await self._calls.call("archive.remove", NoneType, sessionId=session_id)

    async def hand_over(self, source_id: str, target_id: str, *, archive: bool) -> Sequence[Notice]:
        await self.unarchive(target_id)
        with suppress(HostError):
            await self._calls.call("pin.copy", NoneType, sourceId=source_id, targetId=target_id)
        try:
            await self._calls.call("tasks.move", NoneType, sourceId=source_id, targetId=target_id)
        except HostError as failure:
            # It stays in view too: a task that comes due in an archived session is used up without running.
            return [
                notice("tasks", "Scheduled tasks stay with the earlier conversation. {cause}", cause=failure)
            ]
        return await self._archive(source_id) if archive else []

    async def prompt(self, session_id: str, text: str, *, attachments_of: tuple[str, str]) -> None:
        original_session_id, original_id = attachments_of
        await self._calls.call(
            "message.resend",
            NoneType,
            sessionId=session_id,
            text=text,
            originalSessionId=original_session_id,
            originalId=original_id,
        )

    async def announce(self, name: str, payload: Mapping[str, object]) -> None:
        self._calls.notify("host.announce", name=name, payload=payload)

    @abstractmethod
    async def _create_fork(self, session_id: str, cut: Cut) -> str:
        """The id of a new, loaded session that holds the log up to the cut."""

    async def _cut(self, session_id: str, point: str) -> Cut:
        return cut_before(await self._calls.call("log.outline", list[Landmark], sessionId=session_id), point)

    async def _holds(self, session_id: str, point: str) -> bool:
        outline = await self._calls.call("log.outline", list[Landmark], sessionId=session_id)
        return any(point in (each.message_id, each.step_id) for each in outline)

    async def _messages(self, call: str, session_id: str) -> tuple[Message, ...]:
        stored = await self._calls.call(call, list[HostMessage], sessionId=session_id)
        return tuple(message.to_message() for message in stored)

    async def _equip(self, source_id: str, fork_id: str, cut: Cut) -> tuple[Notice, ...]:
        warnings = await inherit(self._calls, source_id, fork_id, cut.seq)
        if cut.note:
            with suppress(OSError):
                await to_thread.run_sync(notes.leave, self._home / "dsh-takeback", fork_id, cut.note)
        return warnings

    async def _archive(self, session_id: str) -> list[Notice]:
        try:
            # 0.2 would refuse, and 0.1 would let the work go on where nobody can see it.
            if any(work.session_id == session_id for work in await self.activity()):
                return [
                    notice("archive", "The earlier conversation is still at work, so it was not archived.")
                ]
            await self._calls.call("archive.add", NoneType, sessionId=session_id)
        except HostError as failure:
            return [notice("archive", "The earlier conversation was not archived. {cause}", cause=failure)]
        return []
