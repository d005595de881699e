"""What handlers may ask of DSH, whatever its version. A call that fails raises `HostError`."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import Literal, Protocol

import msgspec

from dsh_takeback.adapters.messages import Message
from dsh_takeback.adapters.notice import Notice
from dsh_takeback.adapters.sessions.protocol import Sessions


class Conversation(msgspec.Struct, frozen=True, rename="camel"):
    id: str
    cwd: str
    message_ids: tuple[str, ...]
    """The person's messages, inherited ones too, oldest first."""


class Step(msgspec.Struct, frozen=True):
    """One answer of the model that called tools. Its id survives forks and log migrations."""

    id: str
    message_id: str
    call_ids: tuple[str, ...]
    tools: tuple[str, ...]
    summary: str


class Activity(msgspec.Struct, frozen=True, rename="camel"):
    """Work that may be writing files. `session_id` is the session at the top of the tree."""

    session_id: str
    cwd: str
    kind: Literal["turn", "subagent", "job"]
    label: str
    """The session's title, the subagent's task or the job's command."""


class Fork(msgspec.Struct, frozen=True, rename="camel"):
    session_id: str
    cut_seq: int | None
    waiting: tuple[Message, ...] = ()
    """Prompts that were waiting in the original's inbox."""
    warnings: tuple[Notice, ...] = ()


class Host(Protocol):
    @property
    def version(self) -> str | None:
        """DSH's version, or None where no host is running."""

    @property
    def adapter(self) -> str: ...

    @property
    def problems(self) -> Sequence[Notice]:
        """One for each call that this build lacks, with the feature that is off for it."""

    @property
    def sessions(self) -> Sessions:
        """All sessions on disk, and the calls that hide and remove them."""

    async def conversation(self, session_id: str) -> Conversation:
        """Of any session, loaded or not. Quick even for a long log: every preview asks."""

    async def messages(self, session_id: str) -> Sequence[Message]:
        """The person's messages, oldest first."""

    async def steps(self, session_id: str, around: str) -> Sequence[Step]:
        """Those of one message, oldest first. `around` is its id, or that of a step or tool call of it."""

    async def answers_in(self, session_id: str, step_id: str) -> str:
        """The questions that the step put to the person, with their answers. Empty if there were none."""

    async def attachment_path(self, session_id: str, attachment_id: str) -> Path:
        """Where an attachment of one of that session's messages or waiting prompts is stored."""

    async def activity(self) -> Sequence[Activity]:
        """All that is at work in this host."""

    async def stop(self, session_id: str, *, leave_jobs: bool = False) -> None:
        """End the session's turn, subagents and jobs, and wait until they have. Prompts and tasks stay."""

    def hold(self, folder: str) -> AbstractAsyncContextManager[None]:
        """Keep idle agents in, above or below `folder` from starting. Their prompts run afterwards."""

    async def fork_before(self, session_id: str, point: str) -> Fork:
        """A new session that ends just before the message or step with the id `point`.

        Its inbox is empty, and it has the original's title and present model, permissions and directory.
        Raises if the permissions cannot be carried over; the others fail as warnings.
        """

    async def find_fork(self, session_id: str, point: str, since: int) -> Fork | None:
        """The fork that an interrupted `fork_before` began after `since`, with what it inherits."""

    async def keep_in_view(self, session_id: str) -> None:
        """For a fork with no message. DSH would hide it, and let the next new conversation take it over."""

    async def is_archived(self, session_id: str) -> bool: ...

    async def unarchive(self, session_id: str) -> None:
        """Show it in the session list again. One in the trash is `not-found`."""

    async def hand_over(self, source_id: str, target_id: str, *, archive: bool) -> Sequence[Notice]:
        """Show `target_id` in place of `source_id`: unarchive it, move scheduled tasks, archive the source.

        Work is never stopped. Raises if the target cannot be shown; later steps fail as warnings.
        """

    async def prompt(self, session_id: str, text: str, *, attachments_of: tuple[str, str]) -> None:
        """Send `text` as the person, with the attachments of the (session id, message id) given."""

    async def announce(self, name: str, payload: Mapping[str, object]) -> None:
        """Emit an event for other plugins. Never raises."""
