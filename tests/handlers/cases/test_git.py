"""Git goes back too: each thing that an agent does to a repository, its undo, and what has to stay."""

import os

import anyio
import pytest

from dsh_takeback.handlers.core.errors import Refused, Stale
from tests.engine import open_engine, told
from tests.folders import git, state_of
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


@pytest.fixture
def remote(workspace):
    shell(workspace, "git init --bare ../remote; git remote add origin ../remote; git push -u origin main")


@pytest.mark.parametrize("script", [f"{COMMIT}; git push", f"{COMMIT}; git push; {COMMIT}"])
async def test_a_pushed_commit_stays_with_its_index_and_the_rest_goes_back(engine, workspace, remote, script):
    checkpoint = await agent(engine, f"{script}; git tag v1")
    head = git(workspace, "rev-parse", "HEAD")
    assert not (await engine.preview(checkpoint, repository="auto")).with_repository
    preview = await engine.preview(checkpoint, repository=True)
    assert [(row.possible, row.chosen) for row in preview.repository] == [(False, False), (True, True)]
    assert told(await engine.apply(preview)) == [f"In git this stays: {summaries(preview)[0]}"]
    assert (git(workspace, "rev-parse", "HEAD"), git(workspace, "status", "-s"), git(workspace, "tag")) == (
        head,
        b" M a\n",
        b"",
    )


@pytest.mark.parametrize("move", ["new branch", "reset --hard", "commit"])
async def test_a_remote_is_no_obstacle_to_what_was_not_pushed(engine, remote, move):
    await there_and_back(engine, MOVES[move][0])


async def test_the_persons_commit_on_top_stays_unless_everything_is_taken_back(engine, workspace):
    earlier, checkpoint = seen_in(workspace), await agent(engine, COMMIT)
    shell(workspace, "echo mine > b; git commit -am mine")
    head = git(workspace, "rev-parse", "HEAD")
    preview = await engine.preview(checkpoint, repository=True, keep_others=True)
    assert ([row.by for row in preview.repository], obstacles(preview)) == (
        ["mixed"],
        {"2 commits on main": "kept"},
    )
    await engine.apply(preview)
    assert (git(workspace, "rev-parse", "HEAD"), git(workspace, "status", "-s")) == (head, b" M a\n")
    await engine.restore(checkpoint, repository=True)
    assert seen_in(workspace) == earlier


@pytest.mark.parametrize(
    "script",
    [COMMIT, "git reset --hard HEAD~1", "git branch -D mine; git stash clear", "git add -A", "rm -rf .git"],
)
async def test_what_the_person_did_before_the_agents_work_stays_or_returns(engine, workspace, script):
    checkpoint = await agent(engine, "true")
    shell(
        workspace, "echo mine > b; git commit -am mine; git branch mine; echo x > b; git stash; echo 1 > new"
    )
    mine = seen_in(workspace)
    await agent(engine, script)
    await engine.restore(checkpoint, repository=True, keep_others=True)
    assert seen_in(workspace) == mine


async def test_a_commit_stays_while_the_persons_staged_work_rests_on_it(engine, workspace):
    checkpoint = await agent(engine, COMMIT)
    shell(workspace, "echo mine > b; git add b")
    preview = await engine.preview(checkpoint, repository=True, keep_others=True)
    assert obstacles(preview) == {"1 commit on main": "tied", "1 file staged": "kept"}


AS_THE_DIALOG = {"repository": "auto", "keep_others": "auto"}


@pytest.mark.parametrize(
    ("script", "shelf"),
    [("git stash", "stash@{0}"), ("git checkout -b x; git commit -am x; git checkout main", "x")],
)
async def test_work_that_the_agent_set_aside_stays_there_if_its_file_cannot_go_back(
    engine, workspace, script, shelf
):
    shell(workspace, "echo uncommitted > b")
    checkpoint = await agent(engine, script)
    shell(workspace, "echo later > b")
    preview = await engine.preview(checkpoint, repository=True, keep_others=True)
    await engine.apply(preview)
    assert list(obstacles(preview).values()) == ["holds-work"]
    assert shell(workspace, f"git show {shelf}:b; cat b") == "uncommitted\nlater\n"


async def test_a_stash_goes_if_the_person_has_only_edited_other_files(engine, workspace):
    shell(workspace, "echo uncommitted > b; echo new > new")
    checkpoint = await agent(engine, "git stash -u")
    shell(workspace, "echo later > a")
    await engine.restore(checkpoint, **AS_THE_DIALOG)
    assert shell(workspace, "git stash list | wc -l; cat a b new") == "2\nlater\nuncommitted\nnew\n"


async def test_a_stash_that_holds_other_folders_of_the_repository_stays(home, workspace):
    shell(workspace, "mkdir part; echo 1 > part/c; git add .; git commit -m part; echo mine | tee b > part/c")
    async with open_engine(home, workspace / "part") as engine:
        preview = await engine.preview(await agent(engine, "git stash"), repository=True)
        await engine.apply(preview)
    assert preview.repository[0].reason.message == "It holds changes to b, which does not go back."
    assert shell(workspace, "git show stash:b; cat part/c") == "mine\nmine\n"


@pytest.mark.parametrize(
    ("mine", "script"),
    [
        ("echo mine > b; git stash -m mine", "git stash pop"),
        ("git tag mine", "git stash pop"),
        ("echo mine > b; git commit -am mine", "git reset --hard HEAD~1"),
        ("git branch mine", "git branch -D mine"),
    ],
)
async def test_the_persons_work_that_the_agent_dropped_returns_unasked(engine, workspace, mine, script):
    checkpoint = await agent(engine, "true")
    shell(workspace, mine)
    before = seen_in(workspace)
    await agent(engine, script)
    await engine.restore(checkpoint, **AS_THE_DIALOG)
    assert seen_in(workspace) == before


async def test_a_merge_stays_with_the_persons_resolution(engine, workspace):
    checkpoint = await agent(engine, "! git merge side")
    shell(workspace, "echo mine > a; git add a")
    await engine.restore(checkpoint, repository=True, keep_others=True)
    assert len(shell(workspace, "git commit -qm merged; git log -1 --format=%p").split()) == 2


async def test_a_later_turns_commit_is_still_the_agents(engine):
    checkpoint = await agent(engine, COMMIT)
    await agent(engine, "echo 2 > b; git commit -am later")
    [row] = (await engine.preview(checkpoint, only=True, **AS_THE_DIALOG)).repository
    assert (row.by, row.chosen, row.reason.message) == (
        "agent",
        False,
        "Another turn or step has changed it.",
    )


async def test_a_push_that_no_ref_tracks_is_known_by_its_upstream(engine, workspace, remote):
    shell(workspace, "git remote set-branches origin main")
    checkpoint = await agent(engine, f"git checkout -b fix; {COMMIT}; git push -u origin fix")
    assert obstacles(await engine.preview(checkpoint)) == {"new branch fix": "pushed"}


async def test_a_deleted_repository_returns_with_what_it_had_pushed(engine, workspace, remote):
    checkpoint = await agent(engine, f"{COMMIT}; git push")
    await agent(engine, "rm -rf .git")
    await engine.restore(checkpoint, **AS_THE_DIALOG)
    assert shell(workspace, "git fetch; git status -sb") == "## main...origin/main\n M a\n"


async def test_a_new_repository_stays_once_it_has_pushed_and_a_clone_goes(engine, workspace, remote):
    script = "git clone -b main ../remote fetched; git clone -b main ../remote pushed; cd pushed"
    preview = await engine.preview(await agent(engine, f"{script}; {COMMIT}; git push"))
    assert {row.path: row.possible for row in preview.repository} == {"fetched": True, "pushed": False}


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


async def test_one_that_is_too_large_says_so_and_its_unpushed_work_returns_into_a_new_clone(
    home, workspace, remote
):
    shell(workspace, "head -c 200000 /dev/urandom > large; git add large; git commit -m large; git push")
    shell(workspace, f"{COMMIT}; git gc --prune=now")
    earlier = seen_in(workspace)
    async with open_engine(home, workspace, maxRepositoryBytes=100_000) as engine:
        checkpoint = await agent(engine, "rm -rf .git b")
        applied = await engine.apply(preview := await engine.preview(checkpoint, repository=True))
        assert (obstacles(preview), applied.changed) == ({"the repository deleted": "not-kept"}, 1)
        shell(workspace, "git clone -b main -n ../remote ../clone; mv ../clone/.git .")
        await engine.restore(checkpoint, repository=True)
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
