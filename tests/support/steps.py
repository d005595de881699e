"""What a script for the model is made of. A plain string is a text reply, which ends the turn."""

from dataclasses import dataclass, field

import anyio

from dsh_takeback.plugin.demo.replies import Call, Reply, bash, call, edit, read, write

__all__ = ["Delay", "Pause", "Step", "bash", "call", "edit", "read", "subagent", "write"]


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


Step = Reply | Delay | Pause


def subagent(prompt: str) -> Call:
    """Script what the subagent does with `model.script(prompt, ...)`."""
    # 0.1.5 appends text of its own directly to the prompt, and scripts are found by line.
    return call("subagent", description="Delegate a task", prompt=f"{prompt}\n")
