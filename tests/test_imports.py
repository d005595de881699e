"""Imports run one way: plugin → handlers → adapters, and no feature imports another."""

import ast
import re
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = ["adapters", "handlers", "plugin"]
SHARED_HANDLERS = ["core", "store", "scan", "workspaces"]


def may_import(source, target):
    """Both are paths from the repository's root, as tuples."""
    if target[:2] == ("plugin", "demo"):
        return source[:2] in {("plugin", "demo"), ("plugin", "cli")}
    if source[0] == target[0] == "handlers" and len(target) > 1:
        below = (
            SHARED_HANDLERS[: SHARED_HANDLERS.index(source[1])]
            if source[1] in SHARED_HANDLERS
            else SHARED_HANDLERS
        )
        return target[1] in (source[1], *below)
    return LAYERS.index(target[0]) <= LAYERS.index(source[0])


def python_imports(file):
    package = ".".join(("dsh_takeback", *file.relative_to(ROOT).parent.parts))
    for node in ast.walk(ast.parse(file.read_bytes())):
        names = []
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            names = [f"{module}.{alias.name}" for alias in node.names]
        yield from (tuple(name.split(".")[1:]) for name in names if name.startswith("dsh_takeback."))


def javascript_imports(file):
    for specifier in re.findall(
        r"""^(?:import|export|}).*from ['"](\.[^'"]+)""", file.read_text("utf-8"), re.M
    ):
        yield (file.parent / specifier).resolve().relative_to(ROOT.resolve()).parts


@pytest.mark.parametrize(("pattern", "imports"), [("*.py", python_imports), ("*.js", javascript_imports)])
def test_imports_run_one_way(pattern, imports):
    edges = [
        (file.relative_to(ROOT).parts, target)
        for layer in LAYERS
        for file in (ROOT / layer).rglob(pattern)
        for target in imports(file)
    ]
    assert edges
    assert [edge for edge in edges if not may_import(*edge)] == []


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("adapters/host.py", "handlers/core"),
        ("handlers/recall/plan.py", "plugin/app"),
        ("handlers/recall/plan.py", "handlers/trash"),
        ("handlers/core/state.py", "handlers/store"),
        ("handlers/scan/walk.py", "handlers/recall"),
        ("plugin/app.py", "plugin/demo"),
    ],
)
def test_the_rule_refuses_an_import_against_the_direction(source, target):
    assert not may_import(tuple(source.split("/")), tuple(target.split("/")))


def test_only_the_catalog_speaks_sql():
    sql = re.compile(r"\b(SELECT|DELETE FROM|ORDER BY|PRAGMA|NOT NULL|IS NULL)\b|\w = \?|\.execute\(")
    speaking = {
        file.parent.relative_to(ROOT).as_posix()
        for layer in LAYERS
        for file in (ROOT / layer).rglob("*.py")
        if sql.search(file.read_text("utf-8"))
    }
    assert speaking == {"handlers/core/catalog"}


def test_the_architecture_names_files_that_exist():
    named = re.findall(r"`(\w+/[\w/]+\.(?:py|js))`", (ROOT / "docs/architecture.md").read_text("utf-8"))
    assert len(named) > 20
    assert [
        name for name in named if not ((ROOT / name).exists() or (ROOT / "handlers" / name).exists())
    ] == []
