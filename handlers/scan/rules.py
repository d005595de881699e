"""The ignore rules that hold in a folder, gathered on the way down to it."""

from typing import NamedTuple

from dsh_takeback.handlers.scan.ignore import Layer, is_ignored
from dsh_takeback.handlers.scan.projects import (
    Project,
)
from dsh_takeback.handlers.scan.tree import Folder, Tree
from dsh_takeback.handlers.store.paths import parent, way_to


class Rules(NamedTuple):
    """All that decides whether a name in one folder is ignored."""

    layers: tuple[Layer, ...] = ()
    projects: tuple[Project, ...] = ()

    def within(self, path: bytes, folder: Folder) -> "Rules":
        layers, projects = self
        if folder.project:
            layers += tuple(layer for layer in folder.project.layers if layer.text)
            projects += (folder.project,)
        if folder.gitignore:
            layers = (Layer(folder.gitignore, prefix_length(path)), *layers)
        return Rules(layers, projects)


def prefix_length(path: bytes) -> int:
    return len(path) + 1 if path else 0


def may_be_ignored(tree: Tree, path: bytes) -> bool:
    """By the rules of the latest snapshot, for a file that need not exist."""
    rules = Rules()
    for step in way_to(path):
        if folder := tree.folders.get(parent(step)):
            rules = rules.within(parent(step), folder)
        if is_ignored(rules.layers, step, step.rpartition(b"/")[2], step != path):
            return True
    return False
