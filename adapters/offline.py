"""The `Host` of the command line: it reads sessions from disk, and refuses whatever needs a running DSH."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from pathlib import Path

from anyio.to_thread import run_sync

from dsh_takeback.adapters.host import Activity, Conversation, Fork, Step
from dsh_takeback.adapters.logs.reader import read_messages
from dsh_takeback.adapters.messages import Message
from dsh_takeback.adapters.notice import Notice
from dsh_takeback.adapters.sessions.on_disk import SessionsOnDisk, needs_host
from dsh_takeback.adapters.sessions.protocol import Sessions, error_of


class OfflineHost:
    version = None
    adapter = "offline"
    problems: Sequence[Notice] = ()

    def __init__(self, home: Path) -> None:
        self.sessions: Sessions = SessionsOnDisk(home)

    async def conversation(self, session_id: str) -> Conversation:
        session = await self.sessions.find(session_id)
        summary = (await self.sessions.summaries([session]))[session.id]
        if isinstance(summary, Notice):
            raise error_of(summary)
        return Conversation(session_id, session.cwd, summary.message_ids)

    async def messages(self, session_id: str) -> Sequence[Message]:
        log = (await self.sessions.find(session_id)).log
        return await run_sync(read_messages, log) if log else []

    async def steps(self, session_id: str, around: str) -> Sequence[Step]:
        raise needs_host()

    async def answers_in(self, session_id: str, step_id: str) -> str:
        raise needs_host()

    async def activity(self) -> Sequence[Activity]:
        return ()

    async def stop(self, session_id: str, *, leave_jobs: bool = False) -> None:
        raise needs_host()

    def hold(self, folder: str) -> AbstractAsyncContextManager[None]:
        return nullcontext()

    async def attachment_path(self, session_id: str, attachment_id: str) -> Path:
        raise needs_host()

    async def fork_before(self, session_id: str, point: str) -> Fork:
        raise needs_host()

    async def find_fork(self, session_id: str, point: str, since: int) -> Fork | None:
        """Refuses, since None would say that there is no fork, and only a host can finish one."""
        raise needs_host()

    async def keep_in_view(self, session_id: str) -> None:
        raise needs_host()

    async def is_archived(self, session_id: str) -> bool:
        raise needs_host()

    async def unarchive(self, session_id: str) -> None:
        raise needs_host()

    async def hand_over(self, source_id: str, target_id: str, *, archive: bool) -> Sequence[Notice]:
        raise needs_host()

    async def prompt(self, session_id: str, text: str, *, attachments_of: tuple[str, str]) -> None:
        raise needs_host()

    async def announce(self, name: str, payload: Mapping[str, object]) -> None:
        pass
