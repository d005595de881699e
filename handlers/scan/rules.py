"""The ignore rules that hold in a folder, gathered on the way down to it."""

from typing import NamedTuple

from dsh_takeback.handlers.scan.ignore import Layer, is_on_ignored_way
from dsh_takeback.handlers.scan.projects import (
    Project,
)
from dsh_takeback.handlers.scan.tree import Folder, Tree
from dsh_takeback.handlers.store.paths import ROOT, way_to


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

    def rules_in(folder: bytes) -> Rules:
        rules = Rules()
        for step in dict.fromkeys([ROOT, *way_to(folder)]):
            rules = rules.within(step, tree.folders[step]) if step in tree.folders else rules
        return rules

    return is_on_ignored_way(path, False, lambda folder: rules_in(folder).layers)
