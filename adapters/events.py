"""What happens in a host, in the same words for every version.

`session_id` and `cwd` are always those of a person's session. What a subagent does is reported as the
doing of the session at the top of its tree.
"""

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
    late: bool = False
    """A tool may have run since, because the sidecar was down or hung."""


class ToolAboutToRun(SessionEvent, frozen=True):
    """The tool waits until this has been handled."""

    writes: str | None = None
    """The absolute path that a write or edit tool is about to touch."""


class WorkStarted(SessionEvent, frozen=True):
    """A turn, subagent or background job is at work where none was. Comes before its `MessageSent`."""


class WorkEnded(SessionEvent, frozen=True):
    """The turn is over, and so are all its subagents and background jobs."""
