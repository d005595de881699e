"""Random git commands by the agent and by hand, with recalls and undos between them."""

import random

import pytest

from tests.engine import open_engine
from tests.forked import SCALE
from tests.repositories import PRUNE, make_repository, seen_in, shell
from tests.systems import only_on_linux

pytestmark = only_on_linux

COMMANDS = [
    "echo {n} >> a",
    "echo {n} > f{k}",
    "git add -A",
    "echo {n} > f{k}; git add -A; git commit -m {n}",
    "echo {n} > a; git commit -am {n}",
    "git commit --amend -m {n}",
    "git checkout -b b{k}",
    "git checkout b{k} || git checkout main",
    "git checkout --detach",
    "git branch -D b{k} || git branch -D side",
    "git stash -u -m {n}",
    "git stash pop",
    "git stash drop",
    "git tag -f -a t{k} -m {n}",
    "git reset --hard HEAD~1",
    "git reset HEAD~1",
    "git merge side",
    "git rebase side",
    "git rebase --abort || git merge --abort",
    "git add -A; git rebase --continue",
    "git pack-refs --all",
    PRUNE,
]


def work(chance, workspace):
    for command in chance.choices(COMMANDS, k=chance.randint(1, 3)):
        shell(workspace, command.format(n=chance.randrange(10**6), k=chance.randrange(3)), check=False)


@pytest.mark.parametrize("seed", range(6 * SCALE))
async def test_every_checkpoint_gives_back_what_git_said_then(home, workspace, seed):
    chance, checkpoints = random.Random(seed), {}
    make_repository(workspace)
    async with open_engine(home, workspace, hint=bool(seed % 2)) as engine:
        for _ in range(10):
            if chance.random() < 0.4:
                work(chance, workspace)
            mine = seen_in(workspace)
            async with engine.turn() as turn:
                checkpoints[turn.id] = mine
                shell(workspace, "rm -rf .git") if (is_gone := chance.random() < 0.1) else work(
                    chance, workspace
                )
            is_latest = is_gone or chance.random() < 0.4
            chosen, later = turn.id if is_latest else chance.choice(list(checkpoints)), seen_in(workspace)
            # The dialog's default is enough for the latest turn.
            choices = {"repository": "auto", "keep_others": "auto"} if is_latest else {"repository": True}
            applied = await engine.restore(chosen, **choices)
            assert seen_in(workspace) == checkpoints[chosen]
            if not is_gone and chance.random() < 0.7:
                shell(workspace, PRUNE if chance.random() < 0.3 else "git status", check=False)
                await engine.undo(applied)
                assert seen_in(workspace) == later
            if chance.random() < 0.2:
                await engine.compact()
