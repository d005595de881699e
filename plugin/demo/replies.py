"""What the model can answer. A plain string is a text reply, which ends the turn."""

import sys
from dataclasses import dataclass


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: dict[str, object]


Reply = str | Call | list[str | Call]
"""A list is one reply of several parts."""


def call(tool: str, /, **arguments: object) -> Call:
    return Call(tool, arguments)


def read(path: object) -> Call:
    return call("read", file_path=str(path))


def write(path: object, content: str) -> Call:
    """DSH refuses to overwrite a file that the session has not `read`."""
    return call("write", file_path=str(path), content=content)


def edit(path: object, old: str, new: str) -> Call:
    return call("edit", file_path=str(path), old_string=old, new_string=new)


def bash(command: str, *, background: bool = False) -> Call:
    """On Windows, DSH has PowerShell in its place."""
    options = {"run_in_background": True} if background else {}
    return call(
        "pwsh" if sys.platform == "win32" else "bash", command=command, description="Run a command", **options
    )


def quoted(word: object) -> str:
    """For the shell that `bash` calls."""
    return "'" + str(word).replace("'", "''" if sys.platform == "win32" else "'\\''") + "'"
