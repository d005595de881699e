"""Our reading of ignore rules, against git's own."""

import os
import random
import time

import pytest

from dsh_takeback.handlers.scan.ignore import Layer, is_ignored
from tests.engine import open_engine
from tests.folders import git, state_of, write_files
from tests.systems import only_on_linux

NAMES = ["a", "b", "ab", "a.log", ".c", "é", "a b", "[a]", "!a", "#a", "a "]
PIECES = [
    *NAMES,
    "*",
    "**",
    "?",
    "*.log",
    "a*",
    "[ab]",
    "[!a]",
    "[[:alpha:]]",
    "\\!a",
    "\\#a",
    "a\\ ",
    "\\[a]",
]


def rules(chance):
    def pattern():
        body = "/".join(chance.choices(PIECES, k=chance.choice([1, 1, 1, 2, 3])))
        return (
            chance.choice(["", "", "!"]) + chance.choice(["", "", "/"]) + body + chance.choice(["", "", "/"])
        )

    return chance.choice(["", "\ufeff"]) + chance.choice(["\n", "\r\n"]).join(pattern() for _ in range(5))


async def not_ignored(home, folder):
    async with open_engine(home, folder) as engine, engine.workspace.lock() as locked:
        manifest = (await locked.snapshot()).manifest
    files = (path for path, (_, content) in state_of(folder).items() if content is not None)
    return {path for path in files if not manifest.hides(path) and not manifest.is_ignored(path)}


@only_on_linux
@pytest.mark.parametrize("seed", range(int(os.environ.get("IGNORE_SEEDS", 30))))
async def test_what_is_ignored_is_what_git_ignores(tmp_path, workspace, seed):
    chance = random.Random(seed)
    git(workspace, "init", "-q")
    folders = [workspace]
    for _ in range(60):
        path = chance.choice(folders) / chance.choice(NAMES)
        if not path.exists():
            folders.append(path) if chance.random() < 0.3 and not path.mkdir() else path.touch()
    for path in chance.sample([path for folder in folders for path in folder.iterdir() if path.is_file()], 3):
        git(workspace, "--literal-pathspecs", "add", "--", path)
    for folder in {workspace, *chance.choices(folders, k=2)}:
        write_files(folder, {".gitignore": rules(chance)})
    write_files(workspace, {".git/info/exclude": rules(chance)})
    expected = set(
        git(workspace, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split(b"\0")[:-1]
    )
    assert await not_ignored(tmp_path / "home", workspace) == expected


async def test_a_folder_within_a_repository_goes_by_the_rules_above_it(tmp_path, workspace):
    git(workspace, "init", "-q")
    write_files(workspace, {".gitignore": "/front/x/dist/\n*.log\n", "front/.gitignore": "/x/local\n"})
    write_files(workspace / "front/x", dict.fromkeys(["dist/a", "dist/kept", "a.log", "local", "code"], ""))
    git(workspace, "add", "-f", "front/x/dist/kept")
    assert await not_ignored(tmp_path / "home", workspace / "front/x") == {b"code", b"dist/kept"}


async def test_rules_that_ignore_the_whole_workspace_do_not_count(tmp_path, workspace):
    git(workspace, "init", "-q")
    write_files(workspace, {".gitignore": "*\n", "project/src/code": ""})
    assert await not_ignored(tmp_path / "home", workspace / "project") == {b"src/code"}


async def test_a_file_is_covered_from_the_moment_the_project_tracks_it(engine, workspace):
    git(workspace, "init", "-q")
    write_files(workspace, {".gitignore": "dist/\n", "deep/dist/app.js": "1"})
    await engine.snapshot()
    git(workspace, "add", "-f", "deep/dist/app.js")
    checkpoint = await engine.snapshot()
    write_files(workspace, {"deep/dist/app.js": "2"})
    await engine.restore(checkpoint)
    assert (workspace / "deep/dist/app.js").read_text() == "1"


@only_on_linux
@pytest.mark.parametrize(
    ("rule", "path"),
    [
        (b"docs\\", b"docs"),
        (b"docs\\/", b"docs"),
        (b"docs \\", b"docs "),
        (b"a[", b"a["),
        (b"[z-a]", b"z"),
        (b"[]-a]", b"^"),
        (b"[[:nope:]a]", b"a"),
        (b"[[:a]", b":"),
        (b"[.-[:punct:]]*", b":"),
        (b"a[!x]b", b"a/b"),
        (b"a[/x]b", b"axb"),
        (b"a/***/b", b"a/b"),
        (b"**\\/b", b"b"),
        (b"a//b", b"a/b"),
        (b"a\0b", b"a"),
        (b"a\r", b"a"),
        (b"a*", b"a\n"),
        (b"*.log", b"a.log\n"),
        (b'"/a"', b"a"),
    ],
)
async def test_an_odd_rule_means_what_it_means_to_git(tmp_path, workspace, rule, path):
    git(workspace, "init", "-q")
    write_files(workspace, {".gitignore": rule, path + b"/file": ""})
    expected = set(git(workspace, "ls-files", "-z", "--others", "--exclude-standard").split(b"\0")[:-1])
    assert await not_ignored(tmp_path / "home", workspace) == expected


@pytest.mark.parametrize(
    "rule", [b"*a" * 30 + b"*b?", b"**/a*/" * 30 + b"b?", b"a" + b" " * 300_000 + b"b"], ids=len
)
def test_no_rule_takes_long_to_fail(rule):
    name, began = b"b" + b"a" * 200, time.process_time()
    assert not is_ignored((Layer(rule),), b"a/" * 100 + name, name, False)
    assert time.process_time() - began < 1


def test_a_hundred_thousand_globs_are_read_and_matched_in_seconds():
    forms = [b"gen%d_*.tmp", b"**/out%d/*.o", b"*part%d*", b"!keep%d.[ch]"]
    text, began = b"\n".join(forms[number % 4] % number for number in range(100_000)), time.process_time()
    # An equal text that was read earlier must not be compared with this one for every path.
    assert not is_ignored((Layer(bytes(bytearray(text))),), b"a", b"a", False)
    names = [b"gen%d_x.tmp" % number for number in range(10_000)]
    ignored = [name for name in names if is_ignored((Layer(text),), b"src/" + name, name, False)]
    assert ignored == names[::4] and time.process_time() - began < 10
