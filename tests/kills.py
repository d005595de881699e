"""Runs a command again and again, killing it one step later each time."""

import itertools

from tests.forked import KILL, SCALE

JOURNALED = "INSERT INTO operations"
STRIDE = 1 if SCALE > 1 else 4
"""The short run leaves out steps."""


def kills(cli, prepare, *arguments, first=1, stride=STRIDE):
    """Yields after each kill, until the command outlives its last step."""
    for step in itertools.count(first, stride):
        prepare()
        done = cli.run(*arguments, at=step)
        if done.returncode != -KILL:
            assert done.returncode == 0, done.stderr
            assert step > first + 2 * stride, "It was hardly ever killed."
            return
        print(f"Killed at step {step}: {done.steps[-1]}")
        yield step


def first_step(cli, matching, *arguments):
    return next(number for number, step in enumerate(cli.run(*arguments).steps, 1) if matching in step)
