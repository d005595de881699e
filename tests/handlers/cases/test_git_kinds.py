"""Every kind of repository either goes back, or says why not while its files do."""

import os
from pathlib import Path

import pytest

from tests.engine import actions, open_engine
from tests.folders import git
from tests.repositories import (
    COMMIT,
    MOVES,
    PRUNE,
    agent,
    make_repository,
    obstacles,
    seen_in,
    shell,
    summaries,
    there_and_back,
)
from tests.systems import only_on_linux

pytestmark = [pytest.mark.either_engine, only_on_linux]

NEWEST_GIT = Path(__file__).parents[3] / ".venv/newest-git/bin"
WORK = f"git checkout -b fix; {COMMIT}; git branch -D side; git stash drop; echo 2 > b; git add b"


@pytest.mark.parametrize("script", [WORK, MOVES["rebase"][0], "rm -rf .git"], ids=["work", "rebase", "rm"])
@pytest.mark.parametrize(
    ("options", "preparation"),
    [
        ("--object-format=sha256", ""),
        ("", "git gc"),
        ("", "git update-index --split-index"),
        ("", "git sparse-checkout set nothing"),
    ],
    ids=["sha256", "packed", "split", "sparse"],
)
async def test_formats(engine, workspace, options, preparation, script):
    make_repository(workspace, options)
    shell(workspace, preparation)
    await there_and_back(engine, script, between=PRUNE)


@pytest.fixture
def newest_git(monkeypatch):
    """Before the engine looks for git. Debian's has no reftable."""
    monkeypatch.setenv("PATH", f"{NEWEST_GIT}{os.pathsep}{os.environ['PATH']}")
    version = tuple(map(int, git("/", "version").split()[2].split(b".")[:2]))
    assert version >= (2, 54), "Install git 2.54 or later, or micromamba for scripts/test to fetch it with."


@pytest.mark.parametrize("move", MOVES)
async def test_reftable_on_the_newest_git(newest_git, home, workspace, move):
    make_repository(workspace, "--ref-format=reftable")
    async with open_engine(home, workspace) as engine:
        await there_and_back(engine, MOVES[move][0], between=PRUNE)


async def test_a_hook_in_the_config_is_not_started_by_the_newest_git(newest_git, home, workspace):
    make_repository(workspace)
    async with open_engine(home, workspace) as engine:
        checkpoint, ran = await agent(engine, COMMIT), workspace.with_name("ran")
        git(workspace, "config", "hook.mine.command", f"touch {ran}; true")
        git(workspace, "config", "hook.mine.event", "reference-transaction")
        assert (await engine.restore(checkpoint, repository=True)).repository and not ran.exists()
    shell(workspace, "git tag v1")
    assert ran.exists()


@pytest.mark.parametrize("script", ["git add .", "git add .; git commit -m first", "git checkout -b other"])
async def test_a_repository_with_no_commit(engine, workspace, script):
    shell(workspace, "git init -b main; echo 1 > a")
    await there_and_back(engine, script)


@pytest.mark.parametrize("folder", [".", "new"])
async def test_a_repository_that_the_agent_made(engine, workspace, folder):
    script = f"git init {folder}; cd {folder}; echo 1 > a; git add a; git commit -m first"
    assert summaries(await there_and_back(engine, script)) == ["a new repository"]
    assert git(workspace / folder, "log", "--format=%s") == b"first\n"


@pytest.mark.parametrize("options", ["--depth 1", "--filter=blob:none"])
@pytest.mark.parametrize("script", [f"git checkout -b fix; {COMMIT}", "git reset --hard @{u}", "rm -rf .git"])
async def test_a_clone_that_lacks_objects_fetches_none(engine, workspace, options, script):
    make_repository(source := workspace.with_name("source"))
    shell(source, "git config uploadpack.allowFilter true")
    shell(workspace, f"git clone {options} file://{source} .; {COMMIT}")
    shell(
        workspace,
        f"git config remote.origin.uploadpack 'touch {source}/fetched; false'",
    )
    await there_and_back(engine, script, between=PRUNE)
    assert not (source / "fetched").exists()


async def test_a_workspace_that_is_part_of_a_repository_says_so(engine, workspace):
    shell(
        workspace.parent,
        f"git init -b main; echo home > .gitignore; echo 1 > {workspace}/a; git add .; git commit -m 1",
    )
    preview = await there_and_back(engine, f"git checkout -b fix; {COMMIT}")
    assert [each.code for each in preview.warnings] == ["repository-shared"]


@pytest.mark.parametrize("script", [f"cd inner; {WORK}", "rm -rf inner/.git"])
async def test_a_nested_repository(engine, workspace, script):
    make_repository(workspace)
    make_repository(workspace / "inner")
    assert {row.path for row in (await there_and_back(engine, script, workspace / "inner")).repository} == {
        "inner"
    }


@pytest.fixture
def submodule(workspace):
    make_repository(workspace)
    make_repository(workspace.with_name("library"))
    shell(workspace, f"git submodule add ../library lib; cd lib; {COMMIT}; cd ..; git commit -am 'with lib'")


@pytest.mark.parametrize(
    "script",
    [f"cd lib; {COMMIT}; cd ..; git commit -am newer", "git submodule deinit -f lib", "rm -rf .git/modules"],
)
async def test_a_submodule(engine, workspace, submodule, script):
    inner, checkpoint = seen_in(workspace / "lib"), await agent(engine, script)
    await engine.restore(checkpoint, repository=True)
    assert (seen_in(workspace / "lib"), git(workspace, "status", "-s")) == (inner, b"")


async def test_a_project_with_a_submodule_comes_back_whole(engine, workspace, submodule):
    earlier = seen_in(workspace), seen_in(workspace / "lib")
    applied = await engine.restore(await agent(engine, "rm -rf .git .gitmodules *"), repository=True)
    assert (seen_in(workspace), seen_in(workspace / "lib")) == earlier
    await engine.undo(applied)
    assert [path for path in workspace.rglob("*") if not path.is_dir()] == []


@pytest.fixture
def main(workspace):
    make_repository(main := workspace.with_name("main"))
    shell(main, f"git worktree add -b work {workspace}")
    return main


@pytest.mark.parametrize("script", [WORK, MOVES["rebase"][0], "rm .git"], ids=["work", "rebase", "unlinked"])
async def test_a_workspace_that_is_a_linked_worktree(engine, workspace, main, script):
    head = git(main, "status", "--porcelain=v2", "--branch")
    await there_and_back(engine, script)
    assert git(main, "status", "--porcelain=v2", "--branch") == head


async def test_a_branch_that_another_worktree_has_checked_out_stays(engine, workspace, main):
    preview = await engine.preview(await agent(engine, f"{COMMIT}; cd {main}; {COMMIT}"), repository=True)
    assert (obstacles(preview), actions(preview)) == ({"1 commit on main": "checked-out"}, {"a": "modify"})
    await engine.apply(preview)
    assert git(main, "status", "-s") + git(workspace, "status", "-s") == b""


async def test_a_worktree_that_the_agent_added_stays_and_one_that_it_removed_returns(engine, workspace):
    make_repository(workspace)
    preview = await engine.preview(await agent(engine, "git worktree add -b x trees/x"), repository=True)
    assert obstacles(preview) == {"a worktree added": "worktree", "new branch x": "checked-out"}
    shell(tree := workspace / "trees/x", f"{COMMIT}; echo 2 > b; git add b")
    earlier = seen_in(tree)
    applied = await engine.restore(
        await agent(engine, "git worktree remove -f trees/x; git branch -D x"), repository=True
    )
    assert seen_in(tree) == earlier
    await engine.undo(applied)
    assert (
        shell(workspace, "git worktree list | wc -l").strip(),
        git(workspace, "branch", "--list", "x"),
    ) == ("1", b"")


async def test_a_worktree_that_the_session_moves_to_is_not_taken_for_a_new_one(engine, workspace):
    make_repository(workspace)
    shell(workspace, "git worktree add ../tree side")
    async with engine.turn(shell=False) as checkpoint, engine.step(folder=str(workspace.with_name("tree"))):
        shell(workspace, "echo 2 > ../tree/a")
    preview = await engine.preview(checkpoint.id)
    assert (len(preview.changes), preview.repository) == (1, [])


async def test_hooks_that_are_a_checkout_do_not_stop_checkpoints(newest_git, home, workspace):
    make_repository(workspace)
    shell(workspace, "git init .git/hooks")
    async with open_engine(home, workspace) as engine:
        await there_and_back(engine, COMMIT)
