"""The command `gc`."""

import typer

from dsh_takeback.handlers.core.context import Request
from dsh_takeback.handlers.housekeeping.wire import Cleaned
from dsh_takeback.plugin.app import App
from dsh_takeback.plugin.cli import output
from dsh_takeback.plugin.cli.frame import run
from dsh_takeback.plugin.cli.options import AnyFolder, AsJson


def gc(folder: AnyFolder = ".", as_json: AsJson = False) -> None:
    """Apply the limits and free disk space. It cleans up the stores of all workspaces."""

    async def clean(app: App) -> tuple[Cleaned, list[str]]:
        cleaned = await app.housekeeping.clean(Request())
        return cleaned, [each.message for each in [*app.context.problems.current(), *cleaned.warnings]]

    cleaned, problems = run(clean, show_problems=False)
    if as_json:
        output.print_json(cleaned)
    else:
        output.say(
            f"Freed {output.size(cleaned.freed)}. Dropped {output.counted(cleaned.dropped, 'checkpoint')}."
        )
    failures = [each.message for each in cleaned.failed]
    for message in [each for each in problems if not any(each in failure for failure in failures)] + failures:
        output.warn(message)
    if failures:
        raise typer.Exit(1)
