"""Every sentence that the server can show has its Chinese. The client's own strings are checked by tsc."""

import ast
import json
import re
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[2]
CHINESE = json.loads((ROOT / "plugin/client/src/locales/notices.zh.json").read_text(encoding="utf-8"))

JAVASCRIPT_NOTICE = re.compile(r"""\b(?:notice|HostError)\(\s*[^,()]+,\s*(['"])((?:\\.|(?!\1).)*)\1""")
# These talk to a terminal, never to the page.
ENGLISH_ONLY = ("plugin/cli/", "plugin/demo/", "plugin/install.py", "plugin/client/")


def sources(suffix):
    for top in ("adapters", "handlers", "plugin"):
        for path in sorted((ROOT / top).rglob(f"*{suffix}")):
            name = path.relative_to(ROOT).as_posix()
            if not name.startswith(ENGLISH_ONLY):
                yield name, path.read_text(encoding="utf-8")


@cache
def python_nodes():
    return [(name, node) for name, source in sources(".py") for node in ast.walk(ast.parse(source))]


def last_name(node):
    return ast.unparse(node).rpartition(".")[2]


def own_position(kind, inherited):
    for method in kind.body:
        if isinstance(method, ast.FunctionDef) and method.name == "__init__":
            names = [each.arg for each in (*method.args.posonlyargs, *method.args.args)][1:]
            return names.index("template") if "template" in names else None
    return inherited


def template_positions():
    """Which argument is the template, for `notice` and for every error class that descends from ours."""
    positions = {"notice": 1, "HostError": 1, "TakebackError": 0}
    classes = [node for _, node in python_nodes() if isinstance(node, ast.ClassDef)]
    while heirs := {
        kind.name: own_position(kind, inherited=positions[base])
        for kind in classes
        for base in map(last_name, kind.bases)
        if base in positions and kind.name not in positions
    }:
        positions |= heirs
    return positions


def template_arguments():
    positions = template_positions()
    for name, call in python_nodes():
        position = positions.get(last_name(call.func)) if isinstance(call, ast.Call) else None
        if position is not None and position < len(call.args):
            given = call.args[position]
            for argument in (given.body, given.orelse) if isinstance(given, ast.IfExp) else (given,):
                yield name, argument


@cache
def templates():
    """Each template, with a file that has it."""
    found = {node.value: name for name, node in template_arguments() if isinstance(node, ast.Constant)}
    for name, source in sources(".js"):
        found |= {re.sub(r"\\(.)", r"\1", match[2]): name for match in JAVASCRIPT_NOTICE.finditer(source)}
    return found


def test_templates_are_found_in_python_and_in_the_shim():
    assert {"handlers/core/errors.py", "plugin/shim/python.js"} <= set(templates().values())


def test_every_template_has_its_chinese():
    missing = {template: name for template, name in templates().items() if template not in CHINESE}
    assert not missing, f"Add to notices.zh.json:\n{json.dumps(missing, indent=2)}"


def test_no_translation_is_left_over():
    assert sorted(CHINESE.keys() - templates().keys()) == []


def test_a_translation_has_the_fields_of_its_template():
    def fields(text):
        return set(re.findall(r"\{(\w+)\}", text))

    assert [template for template, text in CHINESE.items() if fields(template) != fields(text)] == []


def test_a_template_is_a_literal_or_is_passed_on_from_one():
    built = [
        f"{name}:{node.lineno}"
        for name, node in template_arguments()
        if not isinstance(node, ast.Constant) and not ast.unparse(node).strip("']").endswith("template")
    ]
    assert built == []
