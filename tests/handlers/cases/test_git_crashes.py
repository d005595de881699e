"""A real SIGKILL at each step of putting git back."""

import pytest

from tests.forked import KILL, SCALE
from tests.kills import JOURNALED, first_step, kills
from tests.repositories import COMMIT, make_repository, seen_in, shell
from tests.systems import only_on_linux

pytestmark = [pytest.mark.timeout(300 * SCALE), only_on_linux]

WORK = f"git branch -D side; git stash drop stash@{{1}}; git tag v1; git checkout -b fix HEAD~1; {COMMIT}"
WORK += "; ! git rebase main"


@pytest.mark.parametrize(
    ("script", "stride"),
    [(WORK, 7), ("rm -rf .git", 19), ("rm -rf .git; git init; git add .", 17)],
    ids=["work", "rm", "anew"],
)
def test_it_is_whole_or_taken_back(cli, workspace, script, stride):
    make_repository(workspace)
    earlier, command = seen_in(workspace), ("restore", cli.snapshot(), "--git", "--yes")
    shell(workspace, script)
    later, first, outcomes = seen_in(workspace), first_step(cli, JOURNALED, *command), []

    def return_to_later():
        if seen_in(workspace) == earlier:
            cli("undo", "--yes")
        assert seen_in(workspace) == later

    for _ in kills(cli, return_to_later, *command, first=first, stride=1 if SCALE > 1 else stride):
        cli.snapshot()
        outcomes.append(seen_in(workspace))
        assert outcomes[-1] in (earlier, later)
        assert not [*workspace.rglob(".takeback-*"), *workspace.rglob("*.lock")]
    assert later in outcomes and seen_in(workspace) == earlier


@pytest.mark.parametrize("script", [COMMIT, "rm -rf .git"])
def test_a_commit_made_after_the_crash_stays(cli, workspace, script):
    make_repository(workspace)
    checkpoint = cli.snapshot()
    shell(workspace, script)
    killed = cli.run("restore", checkpoint, "--git", "--yes", matching=JOURNALED, at=2)
    assert killed.returncode == -KILL
    head = shell(workspace, "git commit -q --allow-empty -m mine; git rev-parse HEAD")
    cli.snapshot()
    assert shell(workspace, "git fsck --no-dangling; git rev-parse HEAD") == head
