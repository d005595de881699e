"""Other version control systems, worktrees, and the markers of folders that can be rebuilt."""

import os
import subprocess
import sys
import time

import pytest

from tests.cases import remove, restore_and_undo
from tests.engine import actions, reasons
from tests.folders import git, state_of, write_files
from tests.systems import WINDOWS, only_on_linux


def shell(folder, script):
    done = subprocess.run(script, shell=True, cwd=folder, check=True, capture_output=True, text=True)
    return done.stdout


@only_on_linux
@pytest.mark.parametrize(
    ("create", "commit", "ask", "answer"),
    [
        (
            "hg init",
            "hg commit -A -u Test -m work",
            "hg verify -q; hg log -T '{desc}'; hg status",
            "work! a\n",
        ),
        (
            "svnadmin create ../server; svn checkout file://$(dirname $PWD)/server .",
            "svn add a; svn commit -m work",
            "svn status",
            "!       a\n",
        ),
        (
            "git init --bare inner.git",
            "git -C inner.git hash-object -w ../a",
            "git -C inner.git count-objects",
            "1 ",
        ),
        ("mkdir .jj; echo 1 > .jj/op", "echo 2 > .jj/op", "cat .jj/op", "2\n"),
    ],
    ids=["mercurial", "subversion", "bare", "jujutsu"],
)
async def test_a_history_is_never_rolled_back(engine, workspace, create, commit, ask, answer):
    shell(workspace, create)
    checkpoint = await engine.snapshot()
    write_files(workspace, {"a": "new"})
    shell(workspace, commit)
    preview = await engine.preview(checkpoint)
    await engine.apply(preview)
    assert (actions(preview), list(reasons(preview).values())) == ({"a": "delete"}, ["repository"])
    assert shell(workspace, ask).startswith(answer)


async def test_a_bare_repository_that_the_project_tracks_is_ordinary_files(engine, workspace):
    git(workspace, "init")
    write_files(workspace, {"fixture/HEAD": "earlier", "fixture/objects/a": "", "fixture/refs/b": ""})
    git(workspace, "add", ".")
    expected, checkpoint = state_of(workspace), await engine.snapshot()
    write_files(workspace, {"fixture/HEAD": "later"})
    await restore_and_undo(engine, checkpoint, expected)


@pytest.fixture
def repository(workspace):
    write_files(workspace, {"code": "committed"})
    git(workspace, "init")
    git(workspace, "add", ".")
    git(workspace, "commit", "-m", "first")


async def test_a_worktree_that_was_added_stays_whole(engine, workspace, repository):
    checkpoint = await engine.snapshot()
    git(workspace, "worktree", "add", ".worktrees/x")
    write_files(workspace, {"code": "changed"})
    preview = await engine.preview(checkpoint)
    await engine.apply(preview)
    assert (actions(preview), reasons(preview)[".worktrees/x"]) == ({"code": "modify"}, "worktree")
    assert git(workspace / ".worktrees/x", "status", "--porcelain") == b""


async def test_the_files_of_a_worktree_that_was_there_go_back(engine, workspace, repository):
    git(workspace, "worktree", "add", ".worktrees/x")
    expected, checkpoint = state_of(workspace), await engine.snapshot()
    write_files(workspace, {".worktrees/x/code": "changed", ".worktrees/x/new": ""})
    await restore_and_undo(engine, checkpoint, expected)


@pytest.mark.parametrize("restarted", [False, True])
async def test_a_virtual_environment_hides_nothing_that_was_stored(engine, workspace, restarted):
    write_files(workspace, {"backend/app.py": "good", "backend/lib/own.py": "good"})
    checkpoint = await engine.snapshot()
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", workspace / "backend"], check=True)
    write_files(workspace, {"backend/app.py": "broken", "backend/lib/own.py": "broken"})
    if restarted:
        await engine.workspace.close()
        ((await engine.workspace.find_store()).path / "stat-cache").unlink()
    await engine.restore(checkpoint)
    assert [(workspace / "backend" / name).read_text() for name in ("app.py", "lib/own.py")] == ["good"] * 2
    assert (workspace / "backend" / ("Scripts/python.exe" if WINDOWS else "bin/python")).exists()


@pytest.mark.parametrize("marker", ["pyvenv.cfg", "CACHEDIR.TAG"])
@pytest.mark.parametrize("known_from", ["git", "an earlier checkpoint"])
async def test_later_checkpoints_cover_it_too(engine, workspace, marker, known_from):
    write_files(workspace, {"backend/app.py": "good"})
    if known_from == "git":
        git(workspace, "init")
        git(workspace, "add", ".")
    else:
        await engine.snapshot()
    write_files(workspace, {f"backend/{marker}": "", "backend/lib/package": "", f"only/{marker}": ""})
    expected, checkpoint = state_of(workspace), await engine.snapshot()
    remove(workspace / "backend/app.py")
    preview = await restore_and_undo(engine, checkpoint, expected)
    assert reasons(preview) == dict.fromkeys([f"backend/{marker}", "backend/lib", "only"], "excluded")


@pytest.mark.parametrize("fault", ["junk index", "large rules"])
async def test_a_broken_fixture_or_huge_rules_do_not_stop_checkpoints(engine, workspace, fault):
    rules = "*.log\n" + "".join(
        f"/generated/file-{n}.txt\n" for n in range(55_000 * (fault == "large rules"))
    )
    write_files(workspace, {"fixture/.gitignore": rules, "fixture/x.log": "", "fixture/a": "earlier"})
    git(workspace / "fixture", "init")
    if fault == "junk index":
        write_files(workspace, {"fixture/.git/index": "junk" * 20})
    checkpoint = await engine.snapshot()
    write_files(workspace, {"fixture/a": "later", "fixture/x.log": "later"})
    preview = await engine.preview(checkpoint)
    assert (actions(preview), reasons(preview)) == ({"fixture/a": "modify"}, {"fixture/x.log": "ignored"})


@only_on_linux
async def test_a_submodule_that_was_added_keeps_its_entry_in_gitmodules(engine, workspace, repository):
    checkpoint = await engine.snapshot()
    git(workspace, "-c", "protocol.file.allow=always", "submodule", "add", str(workspace), "sub")
    status = git(workspace, "status", "--porcelain")
    preview = await engine.preview(checkpoint)
    await engine.apply(preview)
    assert reasons(preview) == {".gitmodules": "worktree", "sub": "worktree"}
    assert git(workspace, "status", "--porcelain") == status


@only_on_linux
async def test_a_nested_repository_that_was_moved_stays_whole(engine, workspace, repository):
    git(workspace, "clone", ".", "lib")
    time.sleep(0.03)
    checkpoint = await engine.snapshot()
    os.renames(workspace / "lib", workspace / "vendor/lib")
    await engine.restore(checkpoint)
    assert git(workspace / "vendor/lib", "status", "--porcelain") == b""
    assert (workspace / "lib/code").exists()


async def test_source_with_folders_named_like_a_subversion_servers_goes_back(engine, workspace):
    write_files(workspace, {f"src/{name}/index.js": "earlier" for name in ("db", "hooks", "format", "locks")})
    expected, checkpoint = state_of(workspace), await engine.snapshot()
    write_files(workspace, {"src/db/index.js": "later"})
    await restore_and_undo(engine, checkpoint, expected)
