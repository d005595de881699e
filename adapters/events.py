"""What happens in a host, in the same words for every version.

`session_id` and `cwd` are always those of a person's session. What a subagent does is reported as the
doing of the session at the top of its tree.
"""

from typing import Literal

import msgspec


class SessionEvent(msgspec.Struct, frozen=True):
    session_id: str
    cwd: str


class SessionOpened(SessionEvent, frozen=True):
    pass


class SessionForked(SessionEvent, frozen=True):
    parent_id: str


class SessionDeleted(SessionEvent, frozen=True):
    """Sent by our trash: DSH has no such hook."""


class MessageSent(SessionEvent, frozen=True):
    """The person's messages of one step have left the inbox. Handled once their checkpoint has settled."""

    message_ids: tuple[str, ...]
    late: Literal["stopped", "installing"] | None = None
    """Why a tool may have run since: the sidecar was down or hung, or was not installed yet."""
    folder: str = ""
    """Where the agent is, which need not be in the workspace."""


class StepStarted(SessionEvent, frozen=True):
    """An agent is about to ask the model again, with no new message from the person."""


Effect = Literal["reads", "delegates", "writes"]
"""A tool that `delegates` writes nothing itself, but starts a subagent or a background job that may."""


class ToolEvent(SessionEvent, frozen=True):
    writes: str | None = None
    """The absolute path that the tool writes. One that names none may write anywhere."""
    effect: Effect = "writes"
    call_id: str = ""
    step_id: str = ""
    """A subagent's tools have the step that started it."""
    folder: str = ""
    mentions: tuple[str, ...] = ()
    """Absolute paths that a tool which may write anywhere is likely to write."""


class ToolAboutToRun(ToolEvent, frozen=True):
    """The tool waits until this has been handled. It comes again if the person was then asked to approve."""

    opens_step: bool = False


class ToolEnded(ToolEvent, frozen=True):
    """Also when it begins to wait for the person's approval."""

    time: int = 0


class WorkStarted(SessionEvent, frozen=True):
    """A turn, subagent or background job is at work where none was. Comes before its `MessageSent`."""


class WorkChanged(SessionEvent, frozen=True):
    """Which kinds of work go on. Work starts as that of agents alone."""

    agents: bool
    jobs: bool


class WorkEnded(SessionEvent, frozen=True):
    """The turn is over, and so are all its subagents and background jobs."""
