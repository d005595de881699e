"""What stays in git: pushed commits, and the person's own work."""

import pytest

from tests.engine import open_engine, told
from tests.folders import git
from tests.repositories import (
    COMMIT,
    MOVES,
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
