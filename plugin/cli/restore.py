"""The commands `restore` and `undo`: show a plan for the files, ask, and apply it."""

import sys
from dataclasses import dataclass
from typing import Annotated, TextIO

import anyio
import msgspec
import typer

from dsh_takeback.handlers.core.errors import Refused, Stale
from dsh_takeback.handlers.recall.blockers import busy
from dsh_takeback.handlers.recall.plan import changed_since, held_open
from dsh_takeback.handlers.recall.target import find_checkpoint, latest_to_undo
from dsh_takeback.handlers.recall.wire import (
    Applied,
    Choices,
    PlannedChange,
    Preview,
    RepositoryRow,
    Uncovered,
)
from dsh_takeback.handlers.store.paths import some_of
from dsh_takeback.plugin.app import App
from dsh_takeback.plugin.cli import output
from dsh_takeback.plugin.cli.frame import run
from dsh_takeback.plugin.cli.options import AsJson, Folder, Yes, locate, within

DryRun = Annotated[bool, typer.Option("--dry-run", "-n", help="Only show the plan.")]

_TONES: dict[str, output.Tone] = {"modify": "yellow", "restore": "green", "delete": "red"}
_BY = {
    "agent": "by the agent",
    "other-session": "by another session",
    "job": "while a job ran",
    "outside": "outside the agent's work",
    "mixed": "by the agent and others",
    "unknown": "unknown",
}
REASONS = {
    "excluded": "excluded",
    "repository": "a repository's own data",
    "too-large": "over maxFileBytes",
    "unreadable": "unreadable",
    "special": "not a regular file",
    "unstable": "was being written",
    "ignored-folder": "ignored by git, and not stored",
    "ignored-large": "ignored by git, and over the budget",
    "ignored": "ignored by git; name it to restore it",
    "elsewhere": "outside the workspace, and not changed by the agent",
    "not-recorded": "not recorded by the import",
    "kept": "not the agent's change",
    "conflict": "its changes cannot be told apart",
    "in-the-way": "something that stays is in the way",
    "incomplete": "part of a database that is not all stored",
    "in-use": "a database that a program has open",
    "being-written": "a program is writing to it; name it to restore it",
    "moved": "seems moved here from a place that was not stored",
    "mounted": "another file system is or was mounted here",
    "worktree": "a git worktree or submodule that was added",
    "over-limit": "past maxWorkspaceFiles or maxWorkspaceBytes",
    "changed-often": "large, and changed at every step",
    "changed-early": "changed before it could be stored",
}


@dataclass(frozen=True)
class _Manner:
    yes: bool
    force: bool
    dry_run: bool
    as_json: bool


def restore(
    checkpoint: Annotated[str, typer.Argument(metavar="ID", help="A checkpoint, or the start of its id.")],
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="PATH", help="Only these files and folders.")
    ] = None,
    keep_others: Annotated[
        bool, typer.Option("--keep-others", help="Take back only what the agent changed.")
    ] = False,
    skip: Annotated[
        list[str] | None,
        typer.Option("--skip", metavar="PATH", help="Leave this file as it is. Can be repeated."),
    ] = None,
    leave_jobs: Annotated[
        bool, typer.Option("--leave-jobs", help="Go on beside background jobs, such as a dev server.")
    ] = False,
    git: Annotated[
        bool, typer.Option("--git", help="Put back commits, branches, the index and the stash too.")
    ] = False,
    yes: Yes = False,
    force: Annotated[
        bool, typer.Option("--force", help="Go on although the folder is gone or was replaced.")
    ] = False,
    dry_run: DryRun = False,
    folder: Folder = ".",
    as_json: AsJson = False,
) -> None:
    """Put the files back to a checkpoint. Shows the plan and asks; `undo` reverses it."""
    root, manner = locate(folder), _Manner(yes, force, dry_run, as_json)
    chosen = tuple(within(root, path) for path in paths) if paths else None
    skipped = tuple(within(root, path) for path in skip or ())

    async def command(app: App) -> None:
        workspace = await app.recall.open_folder(root)
        target = find_checkpoint(app.context.catalog, workspace, checkpoint)
        choices = Choices(
            checkpoint_id=target.id,
            paths=chosen,
            skip=skipped,
            keep_others=keep_others,
            leave_jobs=leave_jobs,
            repository=git,
        )
        wanted = app.recall.target(workspace, choices, None)
        async with app.recall.previews.previewing(wanted) as (preview, _):
            if _show(preview, manner, with_timing=bool(target.session_id)):
                try:
                    applied = await _apply(app, preview, manner)
                except Stale as failure:
                    raise Stale(
                        "{cause} If a program keeps writing there, give --keep-others or --skip PATH.",
                        cause=failure,
                    ) from None
                _report(preview, applied, manner, "`dsh-takeback undo` reverses it.")

    run(command)


def undo(
    yes: Yes = False,
    force: Annotated[
        bool, typer.Option("--force", help="Go on although the files have changed since the restore.")
    ] = False,
    dry_run: DryRun = False,
    folder: Folder = ".",
    as_json: AsJson = False,
) -> None:
    """Reverse the latest restore. Run again, it reverses the one before.

    Of a recall that was made in DSH it reverses the files only.
    """
    root, manner = locate(folder), _Manner(yes, force, dry_run, as_json)

    async def command(app: App) -> None:
        workspace = await app.recall.open_folder(root)
        operation = latest_to_undo(app.context.catalog, workspace)
        wanted = app.recall.target(workspace, Choices(operation_id=operation.id), None)
        async with app.recall.previews.previewing(wanted) as (preview, files):
            if _show(preview, manner, with_timing=False):
                if (held := held_open(operation, files)) and manner.yes and not manner.force:
                    raise Stale(
                        "A program has {paths} open. Stop it, or give --force to undo all the rest.",
                        paths=some_of(held),
                    )
                _mind_later_work(changed_since(operation, files), manner)
                applied = await _apply(app, preview, manner)
                done = app.context.catalog.operations.get(applied.operation_id)
                _report(
                    preview,
                    applied,
                    manner,
                    f"The checkpoint {done and done.safety_id} has the state before.",
                )

    run(command)


def _mind_later_work(changed: list[bytes], manner: _Manner) -> None:
    if changed and manner.yes and not manner.force:
        raise Stale(
            "Files have changed since the restore: {paths}. Give --force to undo it all the same.",
            paths=some_of(changed),
        )
    if changed and not manner.yes and sys.stdin.isatty():
        output.say(output.Toned(f"Changed since the restore: {some_of(changed)}", "yellow"), to=sys.stderr)


def _show(preview: Preview, manner: _Manner, *, with_timing: bool) -> bool:
    """Whether it is to be applied."""
    if not manner.as_json:
        _print_plan(preview, sys.stdout, with_timing)
    elif manner.dry_run:
        output.print_json(_plan_fields(preview))
    elif not manner.yes and sys.stdin.isatty():
        _print_plan(preview, sys.stderr, with_timing)
    return not manner.dry_run


async def _apply(app: App, preview: Preview, manner: _Manner) -> Applied:
    """Also a plan that changes nothing, so that the next `undo` is of this one and no earlier one."""
    if preview.blockers:
        raise busy(preview.blockers[0])
    for warning in preview.warnings:
        if warning.code == "workspace-replaced" and not manner.force:
            raise Refused("{warning} Give --force to go on.", warning=warning)
    has_git = any(row.chosen for row in preview.repository)
    question = f"Change {output.counted(len(preview.changes), 'path')}{' and git' * has_git}?"
    output.confirm(question, yes=manner.yes or not (preview.changes or has_git))
    # Ctrl-C would not stop the writing, and must not keep the person from hearing that it was done.
    with anyio.CancelScope(shield=True):
        applied = await app.recall.applier.apply(preview.plan_id, acknowledged=manner.force)
    return applied


def _report(preview: Preview, applied: Applied, manner: _Manner, way_back: str) -> None:
    for warning in applied.warnings:
        output.warn(warning.message)
    if manner.as_json:
        output.print_json({"operationId": applied.operation_id} | _plan_fields(preview))
    elif applied.changed or applied.repository:
        in_git = " and git" * bool(applied.repository)
        output.say(f"Changed {output.counted(applied.changed, 'path')}{in_git}. {way_back}")


def _plan_fields(preview: Preview) -> dict[str, object]:
    fields = msgspec.structs.asdict(preview)
    return {name: fields[name] for name in ("changes", "uncovered", "repository", "warnings")}


def _print_plan(preview: Preview, to: TextIO, with_timing: bool) -> None:
    lost = [warning for warning in preview.warnings if warning.code == "lost"]
    output.say(*(output.Toned(warning.message, "red") for warning in lost), to=to)
    left = [each for each in preview.uncovered if not each.routine]
    if preview.changes and with_timing:
        output.table(["ACTION", "CHANGED", "PATH"], map(_row, preview.changes), to)
    elif preview.changes:
        output.table(
            ["ACTION", "PATH"], [(action, path) for action, _, path in map(_row, preview.changes)], to
        )
    else:
        output.say("No file will go back." if left or preview.repository else "Nothing to change.", to=to)
    if left:
        output.say("", output.Toned("Left as they are:", "bold"), to=to)
        output.table([], map(_left_row, left), to)
    if preview.repository:
        hint = "" if preview.with_repository else " (give --git to put it back too)"
        output.say("", output.Toned(f"In git{hint}:", "bold"), to=to)
        output.table([], [line for row in preview.repository for line in _git_rows(row)], to)
    others = (warning for warning in preview.warnings if warning not in lost)
    output.say(*(output.Toned(warning.message, "yellow") for warning in others), to=to)


def _git_rows(row: RepositoryRow) -> list[list[output.Text]]:
    what = row.summary.message + ("" if row.path == "." else f" in {row.path}")
    notes = [*row.commits, *([row.reason.message] if row.reason else [])]
    fate = output.Toned("goes back", "green") if row.chosen else output.Toned("stays", "yellow")
    lines: list[list[output.Text]] = [["", output.Toned(f"  {note}", "dim")] for note in notes]
    return [[fate, what], *lines]


def _left_row(item: Uncovered) -> list[output.Text]:
    reason = "can be rebuilt" if item.rebuildable else REASONS.get(item.reason, item.reason)
    return [item.since, output.Toned(reason, "yellow" if item.reason == "conflict" else "dim"), item.path]


def _row(change: PlannedChange) -> list[output.Text]:
    return [
        output.Toned("merge" if change.merged else change.action, _TONES[change.action]),
        output.Toned(_BY[change.by], "dim"),
        change.path + ("/" if change.kind == "folder" else ""),
    ]
