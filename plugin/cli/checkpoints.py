"""The commands `snapshot` and `list`."""

import os
from typing import Annotated

import typer

from dsh_takeback.handlers.core.catalog.records import Checkpoint
from dsh_takeback.handlers.recall.checkpoints import as_item
from dsh_takeback.handlers.store.paths import shown
from dsh_takeback.plugin.app import App
from dsh_takeback.plugin.cli import output
from dsh_takeback.plugin.cli.frame import run
from dsh_takeback.plugin.cli.options import AsJson, Folder, locate

SHORT_ID = 8


def snapshot(
    label: Annotated[str | None, typer.Option("--label", "-m", help="A name to find it by.")] = None,
    folder: Folder = ".",
    as_json: AsJson = False,
) -> None:
    """Take a checkpoint of the folder."""
    root = locate(folder)

    async def take(app: App) -> Checkpoint:
        workspace = await app.recall.open_folder(root)
        return await app.recall.take_named(workspace, label and shown(os.fsencode(label)), None)

    checkpoint = run(take)
    if as_json:
        output.print_json({"id": checkpoint.id})
    else:
        output.say(f"Checkpoint {checkpoint.id} saved.")


def list_checkpoints(
    everything: Annotated[
        bool, typer.Option("--all", "-a", help="Also the states that restores and undos left behind.")
    ] = False,
    folder: Folder = ".",
    as_json: AsJson = False,
) -> None:
    """List the folder's checkpoints. Oldest first, with those of DSH's messages among them."""
    root = locate(folder)

    async def select(app: App) -> list[Checkpoint]:
        workspace = await app.recall.open_folder(root)
        return await app.recall.checkpoints.of_workspace(workspace)

    checkpoints = [each for each in run(select) if everything or each.kind != "safety"]
    if as_json:
        output.print_json({"items": [as_item(each) for each in checkpoints]})
    elif checkpoints:
        output.table(["ID", "TIME", "KIND", "STATE", "LABEL"], map(_row, checkpoints))
    else:
        output.say("This folder has no checkpoints.")


def _row(checkpoint: Checkpoint) -> list[output.Text]:
    return [
        output.Toned(checkpoint.id[:SHORT_ID], "cyan"),
        output.when(checkpoint.time),
        checkpoint.kind,
        output.Toned(checkpoint.state, "plain" if checkpoint.state == "ready" else "red"),
        checkpoint.reason.message if checkpoint.reason else checkpoint.label or "",
    ]
