"""The command `diff`."""

import os
import stat
from collections.abc import Iterator, Sequence
from typing import Annotated

import typer

from dsh_takeback.handlers.core.catalog.records import Checkpoint
from dsh_takeback.handlers.core.errors import BadRequest, NotFound
from dsh_takeback.handlers.recall.diff import Patch, Span
from dsh_takeback.handlers.recall.target import checkpoints_beginning, find_checkpoint
from dsh_takeback.handlers.store.compare import listed
from dsh_takeback.handlers.store.entries import Difference, Entry
from dsh_takeback.handlers.store.paths import shown, way_to
from dsh_takeback.handlers.workspaces.workspace import Workspace
from dsh_takeback.plugin.app import App
from dsh_takeback.plugin.cli import output
from dsh_takeback.plugin.cli.frame import run
from dsh_takeback.plugin.cli.options import AsJson, Folder, locate, within
from dsh_takeback.plugin.cli.restore import REASONS

_LINE_TONES: dict[str, output.Tone] = {"+": "green", "-": "red", "@": "cyan", "\\": "dim"}


def diff(
    checkpoint: Annotated[str, typer.Argument(metavar="ID", help="A checkpoint, or the start of its id.")],
    rest: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="ID2 | PATH",
            help="A second checkpoint in place of the present, then the files and folders to compare.",
        ),
    ] = None,
    summary: Annotated[bool, typer.Option("--stat", help="One line for each path.")] = False,
    folder: Folder = ".",
    as_json: AsJson = False,
) -> None:
    """Show what has changed since a checkpoint, or between two."""
    root = locate(folder)

    async def command(app: App) -> None:
        workspace = await app.recall.open_folder(root)
        earlier = find_checkpoint(app.context.catalog, workspace, checkpoint)
        later, paths = _second_checkpoint(app, workspace, rest or [])
        async with app.recall.span(workspace, earlier, later) as span:
            differences, uncovered = _narrow(span, root, paths)
            if not (paths or as_json):
                uncovered = [each for each in uncovered if each[0] not in span.routine]
            await _print(span, differences, uncovered, summary=summary, as_json=as_json)

    run(command)


def _second_checkpoint(
    app: App, workspace: Workspace, rest: list[str]
) -> tuple[Checkpoint | None, list[str]]:
    """With the arguments that are paths. A name that could be either is a path if it exists."""
    exists = rest and os.path.lexists(os.path.join(workspace.root, os.fsencode(rest[0])))
    if rest and not exists and checkpoints_beginning(app.context.catalog, rest[0]):
        return find_checkpoint(app.context.catalog, workspace, rest[0]), rest[1:]
    return None, rest


async def _print(
    span: Span,
    differences: list[Difference],
    uncovered: list[tuple[str, str]],
    *,
    summary: bool,
    as_json: bool,
) -> None:
    items: list[dict[str, object]] = []
    rows: list[list[output.Text]] = []
    async for batch in span.texts.patches(differences):
        if as_json:
            items += (_item(patch, with_lines=not summary) for patch in batch)
        elif summary:
            rows += map(_row, batch)
        else:
            output.say(*(line for patch in batch for line in _lines(patch)), keeping="\t")
    if as_json:
        others = [{"path": path, "reason": reason} for path, reason in uncovered]
        output.print_json({"changes": items, "uncovered": others, "warnings": span.warnings})
        return
    output.table([], rows)
    if not differences:
        output.say("No differences in what is stored." if uncovered else "No differences.")
    notes = [f"Not compared: {path} ({REASONS.get(reason, reason)})" for path, reason in uncovered]
    output.say(*(output.Toned(note, "dim") for note in notes))
    for warning in span.warnings:
        output.warn(warning.message)


def _narrow(span: Span, root: bytes, typed: Sequence[str]) -> tuple[list[Difference], list[tuple[str, str]]]:
    wanted = {within(root, path): path for path in typed}
    matched = set()

    def is_wanted(path: bytes) -> bool:
        hits = wanted.keys() & {".", *map(shown, way_to(path))} if wanted else set()
        matched.update(hits)
        return bool(hits) or not wanted

    differences = listed(each for each in span.differences if is_wanted(each.path))
    uncovered = [
        (shown(path), reason)
        for path, reason in sorted(span.uncovered.items())
        if is_wanted(path) or any(name.startswith(shown(path) + "/") for name in wanted)
    ]
    for name in sorted(wanted.keys() - matched):
        if os.path.isabs(name):
            raise BadRequest(
                "{path} is outside the workspace {workspace}.", path=wanted[name], workspace=shown(root)
            )
        if not os.path.lexists(os.path.join(root, os.fsencode(wanted[name]))):
            raise NotFound("{name} is neither a checkpoint nor a path that has changed.", name=wanted[name])
    return differences, uncovered


def _action(difference: Difference) -> str:
    return "deleted" if not difference.after else "modified" if difference.before else "added"


def _counts(patch: Patch) -> tuple[int, int]:
    signs = [] if patch.lines == "binary" else [line[:1] for line in patch.lines]
    return signs.count("+"), signs.count("-")


def _nature(entry: Entry | None) -> str | None:
    if entry is None:
        return None
    return "link" if entry.kind == "link" else f"{entry.kind} {stat.S_IMODE(entry.mode):04o}"


def _item(patch: Patch, *, with_lines: bool) -> dict[str, object]:
    difference, (added, removed) = patch.difference, _counts(patch)
    item: dict[str, object] = {
        "path": shown(difference.path),
        "action": _action(difference),
        "before": _nature(difference.before),
        "after": _nature(difference.after),
        "binary": patch.lines == "binary",
        "added": added,
        "removed": removed,
    }
    return item | {"lines": [] if patch.lines == "binary" else patch.lines} if with_lines else item


def _row(patch: Patch) -> list[output.Text]:
    added, removed = _counts(patch)
    return [
        _action(patch.difference),
        output.Toned(f"+{added}", "green"),
        output.Toned(f"-{removed}", "red"),
        shown(patch.difference.path),
    ]


def _lines(patch: Patch) -> Iterator[output.Text]:
    difference, name = patch.difference, shown(patch.difference.path)
    natures = dict.fromkeys(filter(None, map(_nature, (difference.before, difference.after))))
    yield output.Toned(f"{_action(difference)} {name} ({' -> '.join(natures)})", "bold")
    if patch.lines == "binary":
        yield output.Toned("Binary or very large.", "dim")
    elif patch.lines:
        yield output.Toned(f"--- a/{name}" if difference.before else "--- /dev/null", "bold")
        yield output.Toned(f"+++ b/{name}" if difference.after else "+++ /dev/null", "bold")
        for line in patch.lines:
            yield output.Toned(line, _LINE_TONES.get(line[:1], "plain"))
