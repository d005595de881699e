"""Named calls into the host's process, and how their failures read."""

from typing import Protocol

from dsh_takeback.adapters.dsh.lacks import remote_files
from dsh_takeback.adapters.notice import HostError


class HostCalls(Protocol):
    async def call[T](self, name: str, answer: type[T], /, **arguments: object) -> T:
        """Raises `HostError`."""

    def notify(self, name: str, /, **arguments: object) -> None:
        """As `call`, without waiting and without ever raising."""


def host_error(code: str, detail: str) -> HostError:
    """`code` is that of a `CallError` in calls.js."""
    match code:
        case "lacking":
            return HostError("unavailable", "This build of DSH lacks {call}.", call=detail)
        case "held":
            return HostError("refused", "Another DSH process has the session open.")
        case "remote":
            return HostError("refused", remote_files().template)
        case "not-found":
            return HostError("not-found", "DSH could not find it: {cause}", cause=detail)
        case "busy" | "refused" | "unavailable":
            return HostError(code, "DSH could not do it: {cause}", cause=detail)
    return HostError("failed", "DSH could not do it: {cause}", cause=detail)
