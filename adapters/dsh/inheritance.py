"""DSH gives a fork the settings that held at the cut. It should have those that the original has now."""

import os
from types import NoneType
from typing import Any

import msgspec

from dsh_takeback.adapters.dsh.calls import HostCalls, host_error
from dsh_takeback.adapters.notice import HostError, Notice, notice

_PRESET = "permission/preset"
_PERMISSIONS = (_PRESET, "sandbox/mode", "approval/policy")
_TITLE = "session/title"
_WORKTREE_TOOLS = {"enter_worktree", "exit_worktree"}
"""DSH knows from the log which worktree a session is in, so a move that is recalled cannot be kept."""

_Logged = dict[str, dict[str, Any]]
"""The data of the latest event of each type."""


class _Setup(msgspec.Struct):
    """All but `cwd` are None in a host that cannot change them."""

    cwd: str = ""
    model: Any = None
    directory: str | None = None
    team: bool | None = None


async def inherit(calls: HostCalls, source_id: str, fork_id: str, cut_seq: int) -> tuple[Notice, ...]:
    """Raises unless the fork ends up with just the source's permissions. The rest fail as warnings."""
    # What was waiting at the cut, often the recalled message itself, would run ahead of the next prompt.
    await calls.call("inbox.clear", NoneType, sessionId=fork_id)
    types = [*_PERMISSIONS, _TITLE]
    wanted = await calls.call("log.latest", _Logged, sessionId=source_id, types=types)
    held = await calls.call("log.latest", _Logged, sessionId=fork_id, types=types)
    if differing := {kind: wanted.get(kind) for kind in _PERMISSIONS if wanted.get(kind) != held.get(kind)}:
        await _copy_permissions(calls, source_id, fork_id, differing)
    warnings = []
    try:
        await _copy_setup(calls, source_id, fork_id, cut_seq)
    except HostError as failure:
        warnings.append(
            notice(
                "settings",
                "The new conversation may have an earlier model or working directory. {cause}",
                cause=failure,
            )
        )
    try:
        if _TITLE in wanted and (title := wanted[_TITLE]["title"]) != held.get(_TITLE, {}).get("title"):
            await calls.call("title.set", NoneType, sessionId=fork_id, title=title)
    except HostError as failure:
        warnings.append(notice("rename", "The new conversation could not be named. {cause}", cause=failure))
    return tuple(warnings)


async def _copy_permissions(calls: HostCalls, source_id: str, fork_id: str, events: dict[str, Any]) -> None:
    preset = await calls.call("preset.get", object, sessionId=source_id)
    if preset not in (None, "custom"):
        return await calls.call("preset.set", NoneType, sessionId=fork_id, preset=preset)
    # There is no preset that could be set, so the parts are logged as the host logs them.
    for kind, data in events.items():
        if data is not None:
            await calls.call("log.append", NoneType, sessionId=fork_id, type=kind, data=data)
        elif kind != _PRESET:
            raise host_error("refused", f"the session's {kind} is not known")


async def _copy_setup(calls: HostCalls, source_id: str, fork_id: str, cut_seq: int) -> None:
    source = await calls.call("agent.setup", _Setup, sessionId=source_id)
    fork = await calls.call("agent.setup", _Setup, sessionId=fork_id)
    # First, since from 0.2.2 on it also bounds where the agent may write.
    if source.directory is not None:
        # The recall may just have removed the folder that the agent was in.
        path = next(filter(os.path.exists, (source.directory, source.cwd)), fork.directory)
        if path != fork.directory and _WORKTREE_TOOLS.isdisjoint(
            await calls.call("log.tools", list[str], sessionId=source_id, afterSeq=cut_seq)
        ):
            await calls.call("directory.set", NoneType, sessionId=fork_id, path=path)
    if source.model not in (None, fork.model):
        await calls.call("model.set", NoneType, sessionId=fork_id, model=source.model)
    if source.team != fork.team:
        await calls.call("team.set", NoneType, sessionId=fork_id, enabled=source.team)
