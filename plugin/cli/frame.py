"""Runs a command against the handlers, with no DSH: it shows their progress and their problems."""

import asyncio
import signal
import sys
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

import anyio
import typer

from dsh_takeback.adapters.offline import OfflineHost
from dsh_takeback.adapters.profile import dsh_home
from dsh_takeback.handlers.core.errors import TakebackError, explain
from dsh_takeback.handlers.core.events import Problem, Progress
from dsh_takeback.handlers.core.problems import log_failure
from dsh_takeback.handlers.core.state import StateFolder
from dsh_takeback.plugin.app import App, open_app
from dsh_takeback.plugin.cli import output
from dsh_takeback.plugin.log import log_to
from dsh_takeback.plugin.row_settings import recorded_row_settings

if TYPE_CHECKING:
    import rich.progress


_TASK_NAMES = {"snapshot": "Storing files", "recall": "Writing files", "clean-up": "Cleaning up"}


class _Terminal:
    """Receives what the handlers publish. The bar goes when its task ends, before a result is printed."""

    def __init__(self) -> None:
        self.problems: list[str] = []
        self._bar: rich.progress.Progress | None = None

    def __call__(self, event: object, /) -> None:
        if isinstance(event, Problem):
            self.problems.append(event.problem.message)
        elif isinstance(event, Progress) and event.done >= event.total:
            self.remove_bar()
        elif isinstance(event, Progress) and sys.stderr.isatty():
            self._bar = bar = self._bar or _new_bar()
            name = _TASK_NAMES.get(event.task, event.task.capitalize())
            bar.update(bar.task_ids[0], description=name, completed=event.done, total=event.total)

    def remove_bar(self) -> None:
        if self._bar:
            self._bar.stop()
        self._bar = None


def _new_bar() -> "rich.progress.Progress":
    from rich.console import Console
    from rich.progress import Progress as Bar

    bar = Bar(console=Console(stderr=True), transient=True, redirect_stdout=False, redirect_stderr=False)
    bar.add_task("")
    bar.start()
    return bar


def run[T](command: Callable[[App], Awaitable[T]], *, show_problems: bool = True) -> T:
    """Ctrl-C stops it, except while it writes to a workspace: that is finished or taken back first."""
    state, terminal = StateFolder(dsh_home()), _Terminal()
    log_to(state.log)
    try:
        return anyio.run(_in_app, state, terminal, command)
    except Exception as failure:
        while isinstance(failure, ExceptionGroup):
            failure = failure.exceptions[0]
        if isinstance(failure, typer.Abort | typer.Exit | BrokenPipeError):
            raise failure from None
        error = explain(failure)
        if type(error) is TakebackError and state.catalog.exists():
            log_failure("command.failed", failure)
        terminal.problems = [problem for problem in terminal.problems if problem != str(error)]
        raise error from failure
    finally:
        terminal.remove_bar()
        for problem in terminal.problems if show_problems else ():
            output.warn(problem)


async def _in_app[T](state: StateFolder, terminal: _Terminal, command: Callable[[App], Awaitable[T]]) -> T:
    loop, host, overrides = asyncio.get_running_loop(), OfflineHost(state.home), recorded_row_settings(state)
    async with open_app(state.home, host, terminal, resident=False, overrides=overrides) as app:
        with anyio.CancelScope() as scope:
            # asyncio's own answer to Ctrl-C would cancel shielded work too.
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, lambda *_: loop.call_soon_threadsafe(scope.cancel))
            try:
                return await command(app)
            finally:
                signal.signal(signal.SIGINT, signal.default_int_handler)
                signal.signal(signal.SIGTERM, signal.SIG_DFL)
    raise typer.Abort
