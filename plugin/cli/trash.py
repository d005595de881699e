"""`dsh-takeback trash`. Looking works at any time; changing needs DSH stopped."""

from typing import Annotated

import typer

from dsh_takeback.adapters.sessions.protocol import error_of
from dsh_takeback.handlers.core.context import Request
from dsh_takeback.handlers.core.errors import BadRequest, explain
from dsh_takeback.handlers.trash.api import Deletion, Many, One
from dsh_takeback.handlers.trash.outcome import Outcome
from dsh_takeback.plugin.app import App
from dsh_takeback.plugin.cli import output
from dsh_takeback.plugin.cli.frame import run
from dsh_takeback.plugin.cli.options import AsJson, Yes
from dsh_takeback.plugin.cli.output import Toned, counted, size

commands = typer.Typer(help="List, delete, restore and purge sessions.", no_args_is_help=True)

Ids = Annotated[list[str], typer.Argument(metavar="ID...", help="Whole session ids.", show_default=False)]
SomeIds = Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="Whole session ids.")]


@commands.command("list")
def list_trash(as_json: AsJson = False) -> None:
    """List the sessions in the trash, the latest first."""
    trash = run(lambda app: app.trash.list(Request()))
    if as_json:
        output.print_json(trash)
    elif not trash.items:
        output.say("The trash is empty.")
    else:
        rows = [
            [
                item.id,
                output.when(item.deleted_at),
                str(item.turns),
                str(item.members - 1),
                "-" if trash.purge_off else size(item.bytes),
                item.cwd,
                item.title,
            ]
            for item in trash.items
        ]
        output.table(["ID", "DELETED", "TURNS", "SUBAGENTS", "SIZE", "WORKSPACE", "TITLE"], rows)
        total = size(sum(item.bytes for item in trash.items))
        purging = trash.purge_off.message if trash.purge_off else f"A purge would free {total}."
        output.say(Toned(f"{counted(len(rows), 'session')}. {purging}", "dim"))


@commands.command()
def show(session_id: Annotated[str, typer.Argument(metavar="ID")], as_json: AsJson = False) -> None:
    """Show a session's latest messages."""
    preview = run(lambda app: app.trash.preview(One(session_id)))
    if as_json:
        output.print_json(preview)
        return
    if not preview.messages:
        output.say("This session has no messages.")
    for remark in preview.messages:
        lines = (f"  {line}" for line in remark.text.splitlines())
        output.say(Toned("You" if remark.role == "user" else "Assistant", "bold"), *lines, "", keeping="\t")


@commands.command()
def delete(
    session_ids: Ids,
    with_versions: Annotated[
        bool, typer.Option("--with-versions", help="Also their earlier versions, which recalls archived.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Move sessions, with their subagents, to the trash."""

    async def command(app: App) -> tuple[Outcome, int]:
        outcome = await app.trash.delete(Deletion(session_ids, with_versions))
        return outcome, len((await app.trash.plan(Many(outcome.done))).versions)

    outcome, left = run(command)
    done = "Moved {} to the trash."
    if left and not with_versions:
        done += (
            f" Left {counted(left, 'earlier version')} archived; repeat with --with-versions to include them."
        )
    _report(outcome, done, as_json)


@commands.command()
def restore(session_ids: Ids, as_json: AsJson = False) -> None:
    """Take sessions out of the trash."""
    outcome = run(lambda app: app.trash.restore(Many(session_ids)))
    _report(outcome, "Restored {}. DSH lists them again at its next start with this plugin.", as_json)


@commands.command()
def purge(
    session_ids: SomeIds = None,
    everything: Annotated[bool, typer.Option("--all", help="Empty the trash.")] = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Remove sessions that are in the trash from the disk, for good."""
    if bool(session_ids) == everything:
        raise BadRequest("Name the sessions to purge, or give --all.")

    async def command(app: App) -> Outcome:
        items = (await app.trash.list(Request())).items
        ids = session_ids or [item.id for item in items]
        if going := [item for item in items if everything or item.id in ids]:
            await app.trash.refuse_beside_host()
            if not as_json:
                output.table([], [[item.id, size(item.bytes), item.title] for item in going])
            output.confirm(f"Purge {counted(len(going), 'session')}? This is final.", yes=yes)
        return await app.trash.purge(Many(ids))

    done = (
        "Purged {}. DSH drops its records and scheduled tasks of them at its next start with this plugin. "
        "Forks, shared attachments and DSH's optional search index stay."
    )
    _report(run(command), done, as_json)


@commands.command()
def ghosts(
    session_ids: SomeIds = None,
    clean: Annotated[bool, typer.Option("--clean", help="Move them, or those named, to the trash.")] = False,
    as_json: AsJson = False,
) -> None:
    """Find blank sessions, lost subagents, stale records and unreadable logs."""
    if session_ids and not clean:
        raise BadRequest("Ids name the ghosts to clean, so they need --clean.")

    async def clean_them(app: App) -> Outcome:
        ids = session_ids or [ghost.id for ghost in (await app.trash.scan(Request())).items]
        return await app.trash.clean(Many(ids))

    if clean:
        _report(run(clean_them), "Moved {} to the trash.", as_json)
        return
    found = run(lambda app: app.trash.scan(Request()))
    if as_json:
        output.print_json(found)
        return
    for warning in found.warnings:
        output.warn(warning.message)
    if found.items:
        rows = [[ghost.id, ghost.kind, size(ghost.bytes), ghost.reason.message] for ghost in found.items]
        output.table(["ID", "KIND", "SIZE", "REASON"], rows)
    elif not found.warnings:
        output.say("No ghosts were found.")


def _report(outcome: Outcome, done: str, as_json: bool) -> None:
    """One line for each failure, and the exit code of the first."""
    if as_json:
        output.print_json(outcome)
    elif outcome.done or not outcome.failed:
        output.say(done.format(counted(len(outcome.done), "session")) if outcome.done else "Nothing to do.")
    for warning in outcome.warnings:
        output.warn(warning.message)
    for failure in outcome.failed:
        output.warn(failure.message if failure.id in failure.message else f"{failure.id}: {failure.message}")
    if outcome.failed:
        raise typer.Exit(explain(error_of(outcome.failed[0])).exit_code)
