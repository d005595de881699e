"""The options that commands share, and what the folders and paths that people type refer to."""

import os
from typing import Annotated

import typer

from dsh_takeback.handlers.core.errors import BadRequest, NotFound
from dsh_takeback.handlers.store.paths import as_outside, relative, shown

AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")]
Folder = Annotated[
    str,
    typer.Option("-C", metavar="DIR", help="The workspace, if not the current folder.", show_default=False),
]
AnyFolder = Annotated[str, typer.Option("-C", hidden=True)]
"""Every command takes `-C`, also one that is about all workspaces."""


def locate(folder: str) -> bytes:
    """The real path of `-C DIR`, which need not exist any more."""
    if not folder:
        raise BadRequest("-C needs a folder.")
    try:
        return os.path.realpath(os.fsencode(folder))
    except FileNotFoundError:
        raise NotFound("The current folder is gone. Give its full path with -C.") from None


def within(root: bytes, typed: str) -> str:
    """A path as plans name it. A link that is named is the link, and not what it leads to."""
    if not typed:
        raise BadRequest("An empty path names nothing. Use . for the whole folder.")
    location = os.path.normpath(os.path.join(root, os.fsencode(typed)))
    if os.path.normcase(on_disk := os.path.realpath(location)) == os.path.normcase(location):
        location = on_disk  # On Windows, people type names in any case.
    folder, name = os.path.split(location)
    # As written first: a folder on the way may have become a link since the checkpoint.
    for spelling in (location, os.path.join(os.path.realpath(folder), name), os.path.realpath(location)):
        if spelling == root:
            return "."
        if path := relative(root, spelling):
            return shown(path)
    return shown(as_outside(os.path.join(os.path.realpath(folder), name)))
