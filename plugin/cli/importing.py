"""The command `import`."""

from contextlib import suppress
from typing import Annotated

import typer

from dsh_takeback.handlers.core.context import Request
from dsh_takeback.handlers.core.errors import Refused
from dsh_takeback.handlers.housekeeping.wire import HeldAnswer, Imported, OfferAnswer
from dsh_takeback.plugin.app import App
from dsh_takeback.plugin.cli import output
from dsh_takeback.plugin.cli.frame import run
from dsh_takeback.plugin.cli.options import AnyFolder, AsJson

Excludes = Annotated[
    bool | None,
    typer.Option(
        "--excludes/--no-excludes", help="Take over dsh-recall-plugin's exclude list, or decline it."
    ),
]


def import_history(folder: AnyFolder = ".", excludes: Excludes = None, as_json: AsJson = False) -> None:
    """Import from dsh-recall-plugin and dsh-session-recycle. It only reads them, and can be repeated."""

    async def import_all(app: App) -> tuple[Imported, HeldAnswer | None]:
        preferences, accept = app.housekeeping.preferences, excludes
        if (patterns := (await app.housekeeping.scan_sources(Request())).excludes) and not as_json:
            output.say("dsh-recall-plugin excludes these, and dsh-takeback stores them:")
            output.say(*(f"  {pattern}" for pattern in patterns))
            accept = _ask() if accept is None else accept
        if patterns and accept is not None:
            await preferences.answer_offer(OfferAnswer(accept))
        imported = await app.housekeeping.run_import(Request())
        return imported, await preferences.exclusions.held(Request()) if patterns and accept else None

    imported, held = run(import_all)
    if as_json:
        output.print_json(imported)
        return
    if held:
        output.say("They were added to your exclude list.")
    if held and (count := sum(item.checkpoints for item in held.items)):
        output.say(
            f"Excluded files are still in {output.counted(count, 'checkpoint')}. "
            "Remove them in DSH, under Settings, Checkpoints, Exclude list."
        )
    _report(imported)


def _ask() -> bool | None:
    """None leaves the offer open."""
    with suppress(Refused):
        output.confirm("Add them to your exclude list?", yes=False)
        return True
    output.say("Give --excludes to add them to your exclude list, or --no-excludes to decline.")
    return None


def _report(imported: Imported) -> None:
    if not (imported.checkpoints or imported.sessions or imported.known or imported.skipped):
        output.say("There is nothing to import from dsh-recall-plugin or dsh-session-recycle.")
        return
    checkpoints = output.counted(imported.checkpoints, "checkpoint")
    output.say(f"Imported {checkpoints} and {output.counted(imported.sessions, 'deleted session')}.")
    if imported.known:
        output.say(f"Here already: {imported.known:,}.")
    if imported.skipped:
        output.table(["SKIPPED", "WHY"], ([each.item, each.reason.message] for each in imported.skipped))
