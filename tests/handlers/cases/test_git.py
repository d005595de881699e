"""Git goes back too: each thing that an agent does to a repository, its undo, and what has to stay."""

import os

import anyio
import pytest

from dsh_takeback.handlers.core.errors import Refused, Stale
from tests.engine import told
from tests.folders import git, state_of
from tests.repositories import (
    COMMIT,
    MOVES,
    PRUNE,
    agent,
    make_repository,
    seen_in,
    shell,
    summaries,
    there_and_back,
)
from tests.systems import only_on_linux

pytestmark = [pytest.mark.either_engine, only_on_linux]


@pytest.fixture(autouse=True)
def repository(workspace):
    make_repository(workspace)


@pytest.mark.parametrize("between", ["", PRUNE], ids=["plain", "pruned"])
@pytest.mark.parametrize("move", MOVES)
async def test_each_move_goes_back_and_is_undone(engine, move, between):
    script, words = MOVES[move]
    preview = await there_and_back(engine, script, between=between)
    assert summaries(preview) == (words or summaries(preview))
    assert told(preview) == []


async def test_the_rows_have_the_commits_and_the_reflog_has_the_recall(engine, workspace):
    checkpoint = await agent(
        engine, "git commit --allow-empty -m 'Add <b>'; git commit --allow-empty -m Mend"
    )
    before, after = git(workspace, "rev-parse", "HEAD", "HEAD~2").decode().split()
    [row] = (preview := await engine.preview(checkpoint, repository=True)).repository
    assert (row.path, row.what, row.name, row.before, row.after) == (".", "branch", "main", before, after)
    assert (row.by, row.possible, row.reason, row.commits) == ("agent", True, None, ["Mend", "Add <b>"])
    await engine.apply(preview)
    assert b"dsh-takeback" in git(workspace, "reflog", "-1", "main")


@pytest.mark.parametrize("move", ["add", "commit", "rebase", "stash drop"])
async def test_without_the_option_no_byte_and_no_time_of_it_changes(engine, workspace, move):
    def everything():
        times = {
            path: path.lstat().st_mtime_ns for path in [workspace / ".git", *workspace.glob(".git/**/*")]
        }
        return state_of(workspace / ".git"), times

    async with engine.turn() as checkpoint:
        shell(workspace, MOVES[move][0])
        before = everything()
    applied = await engine.restore(checkpoint.id)
    assert "repository-stays" in [each.code for each in applied.warnings]
    await engine.undo(applied)
    await engine.compact()
    assert everything() == before


async def test_an_unchanged_repository_starts_no_process(engine, workspace, monkeypatch):
    for _ in range(2):
        await anyio.sleep(0.05)
        await engine.snapshot()
    monkeypatch.setattr("dsh_takeback.handlers.scan.git_recorder._files_in", None)
    (workspace / "a").write_text("changed")
    assert (await engine.preview(await engine.snapshot())).repository == []


@pytest.mark.parametrize("ending", ["git add a; git rebase --continue", "git rebase --abort"])
async def test_a_half_finished_rebase_comes_back_and_can_be_finished(engine, workspace, ending):
    shell(workspace, "! git rebase side; echo half > b; git add b")
    checkpoint = await agent(engine, f"git rebase --abort; {PRUNE}")
    assert "a rebase ended" in summaries(await engine.preview(checkpoint))
    await engine.restore(checkpoint, repository=True)
    assert shell(workspace, "git show :b") == "half\n"
    shell(workspace, ending)
    assert shell(workspace, "git branch --show-current") == "main\n"


async def test_a_commit_while_the_model_thinks_is_the_persons(engine, workspace):
    async with engine.turn(shell=False) as checkpoint:
        async with engine.step():
            shell(workspace, "git tag agents")
        await anyio.sleep(0.05)
        shell(workspace, "git tag mine")
        async with engine.step():
            shell(workspace, "git status")
    assert [(row.name, row.by) for row in (await engine.preview(checkpoint.id)).repository] == [
        ("agents", "agent"),
        ("mine", "outside"),
    ]


async def test_a_step_goes_back_with_its_commit(engine, workspace):
    states = {}
    async with engine.turn(shell=False):
        for script in (COMMIT, "echo 2 > b; git add b", "git checkout -b x", COMMIT):
            before = seen_in(workspace)
            async with engine.step() as step_id:
                states[step_id] = before
                shell(workspace, script)
    for step_id, state in reversed(states.items()):
        await engine.apply(await engine.preview_step(step_id, repository="auto", keep_others="auto"))
        assert seen_in(workspace) == state


async def test_the_persons_switch_of_branch_is_warned_of_and_kept(engine, workspace):
    checkpoint = await agent(engine, "echo 2 > b")
    shell(workspace, "git checkout side")
    preview = await engine.preview(checkpoint, repository="auto", keep_others="auto")
    assert [(each.code, each.values) for each in preview.warnings] == [
        ("branch-changed", {"now": "side", "then": "main"})
    ]
    await engine.apply(preview)
    assert shell(workspace, "git status -sb | cut -c1-7; cat a") == "## side\nside\n"


async def test_a_held_index_lock_is_a_refusal_and_stays(engine, workspace):
    preview = await engine.preview(await agent(engine, COMMIT), repository=True)
    (workspace / ".git/index.lock").touch()
    before = state_of(workspace)
    with pytest.raises(Refused, match=r"index\.lock exists"):
        await engine.apply(preview)
    assert state_of(workspace) == before


async def test_a_locked_ref_takes_the_files_back_with_it(engine, workspace):
    preview = await engine.preview(await agent(engine, f"git tag v1; {COMMIT}"), repository=True)
    (lock := workspace / ".git/refs/heads/main.lock").touch()
    before = seen_in(workspace)
    with pytest.raises(Refused, match="git refused"):
        await engine.apply(preview)
    assert (seen_in(workspace), list(workspace.rglob("*.lock"))) == (before, [lock])


@pytest.mark.parametrize("script", ["git commit --allow-empty -m mine", "git tag v1", "git add new"])
async def test_a_change_since_the_preview_or_the_recall_is_stale(engine, workspace, script):
    (workspace / "new").touch()
    checkpoint = await agent(engine, COMMIT)
    preview = await engine.preview(checkpoint, repository=True)
    shell(workspace, script)
    with pytest.raises(Stale):
        await engine.apply(preview)
    applied = await engine.restore(checkpoint, repository=True)
    shell(workspace, "git commit --allow-empty -m later")
    with pytest.raises(Stale):
        await engine.undo(applied)


async def test_a_refresh_of_the_index_is_no_change(engine, workspace):
    preview = await engine.preview(await agent(engine, COMMIT), repository=True)
    shell(workspace, "touch b; git status")
    applied = await engine.apply(preview)
    shell(workspace, "git status")
    await engine.undo(applied)


async def test_no_hook_filter_or_signing_is_started(engine, workspace, tmp_path):
    (script := tmp_path / "hook").write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    script.chmod(0o755)
    checkpoint = await agent(engine, f"git checkout -b x; {COMMIT}; git stash drop")
    for name in ("reference-transaction", "post-index-change", "post-checkout"):
        (workspace / ".git/hooks" / name).symlink_to(script)
    (workspace / ".git/info/attributes").write_text("* filter=f diff=f")
    for name in (
        "filter.f.clean",
        "filter.f.smudge",
        "diff.f.textconv",
        "core.fsmonitor",
        "gpg.program",
        "hook.h.command",
    ):
        git(workspace, "config", name, script)
    shell(workspace, "git config hook.h.event reference-transaction; git config log.showSignature true")
    applied = await engine.restore(checkpoint, repository=True)
    await engine.undo(applied)
    assert len(applied.repository) == 3 and not (tmp_path / "ran").exists()


async def test_the_whole_project_comes_back_with_its_config_and_hooks(engine, workspace):
    shell(
        workspace,
        "git config user.name Mine; echo true > .git/hooks/pre-commit; chmod 755 .git/hooks/pre-commit",
    )
    earlier, reflog = seen_in(workspace), git(workspace, "reflog")
    async with engine.turn() as checkpoint:
        shell(workspace.parent, f"rm -rf {workspace.name}")
    applied = await engine.apply(await engine.preview(checkpoint.id, repository=True), acknowledged=True)
    assert (seen_in(workspace), git(workspace, "reflog"), told(applied)) == (earlier, reflog, [])
    assert shell(workspace, "git config user.name") == "Mine\n" and os.access(
        workspace / ".git/hooks/pre-commit", os.X_OK
    )
    assert (await engine.preview(checkpoint.id)).repository == []


@pytest.mark.parametrize("script", ["rm .git/HEAD", "rm -rf .git/objects/*", "rm -rf .git/refs"])
async def test_a_repository_that_was_wrecked_in_part_comes_back(engine, workspace, script):
    earlier = seen_in(workspace)
    await engine.restore(await agent(engine, script), repository=True)
    assert seen_in(workspace) == earlier


async def test_objects_are_copied_where_they_cannot_be_linked(engine, monkeypatch):
    def refuse(*arguments):
        raise PermissionError

    monkeypatch.setattr(os, "link", refuse)
    await there_and_back(engine, "git branch -D side; git stash clear", between=PRUNE)
    await there_and_back(engine, "rm -rf .git")


async def test_kept_objects_go_with_the_last_checkpoint_that_needs_them(engine, workspace, home):
    first = await engine.snapshot()
    shell(workspace, f"git branch -D side; {PRUNE}")
    await engine.snapshot()
    await anyio.sleep(0.01)
    latest = await engine.snapshot()
    await engine.compact()
    assert list(home.glob("**/kept/*/gone-*"))
    for each in engine.context.catalog.checkpoints.all():
        await engine.drop(each.id) if each.id != latest else None
    await engine.compact()
    assert first != latest and not list(home.glob("**/kept/*/gone-*"))
