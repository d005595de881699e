"""What a script for the model is made of. A plain string is a text reply, which ends the turn."""

from dataclasses import dataclass, field

import anyio


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: dict[str, object]


@dataclass(frozen=True)
class Delay:
    """The next reply takes this long."""

    seconds: float


@dataclass
class Pause:
    """The next reply waits for `release()`. `await reached()` returns once the model is waiting."""

    _reached: anyio.Event = field(default_factory=anyio.Event)
    _released: anyio.Event = field(default_factory=anyio.Event)

    async def reached(self) -> None:
        with anyio.fail_after(60):
            await self._reached.wait()

    def release(self) -> None:
        self._released.set()

    async def hold(self) -> None:
        self._reached.set()
        await self._released.wait()


Reply = str | Call | list[str | Call]
"""A list is one reply of several parts."""

Step = Reply | Delay | Pause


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
    options = {"run_in_background": True} if background else {}
    return call("bash", command=command, description="Run a command", **options)


def subagent(prompt: str) -> Call:
    """Script what the subagent does with `model.script(prompt, ...)`."""
    # 0.1.5 appends text of its own directly to the prompt, and scripts are found by line.
    return call("subagent", description="Delegate a task", prompt=f"{prompt}\n")
