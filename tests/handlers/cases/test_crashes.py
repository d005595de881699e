"""A real SIGKILL at each step and at random moments, then work by hand, then the next command."""

import itertools
import os
import random
import signal
import time

import pytest

from tests.cases import EARLIER, FILE, LATER, lay_out, stores_in
from tests.folders import git, state_of
from tests.forked import KILL, SCALE
from tests.kills import JOURNALED, STRIDE, first_step, kills
from tests.systems import only_on_linux

pytestmark = [pytest.mark.timeout(300 * SCALE), only_on_linux]


@pytest.fixture
def checkpoint(cli, workspace):
    lay_out(workspace, EARLIER)
    taken = cli.snapshot()
    lay_out(workspace, LATER)
    cli.snapshot()
    return taken


def work_by_hand(workspace, round):
    """A new file, and every other time an edit of one that the plan writes."""
    work = dict.fromkeys([b"by-hand", b"edited"][: 1 + round % 2], (FILE | 420, b"by hand %d" % round))
    for name, (_, content) in work.items():
        (workspace / os.fsdecode(name)).write_bytes(content)
        (workspace / os.fsdecode(name)).chmod(0o644)
    return work


def recovered(cli, workspace, round):
    """Which of the two states the next command finds or makes. It must be one of them, whole."""
    work = work_by_hand(workspace, round)
    cli.snapshot()
    found = state_of(workspace)
    assert found == (EARLIER | work if found.get(b"deleted") else LATER | work)
    return EARLIER if found.get(b"deleted") else LATER


def assert_store_is_whole(cli, workspace, expected):
    git(*stores_in(cli.home), "fsck", "--no-dangling")
    for taken, state in expected.items():
        lay_out(workspace, {})
        cli("restore", taken, "--yes")
        assert state_of(workspace) == state


def test_a_restore_killed_at_any_step_is_whole_or_taken_back(cli, workspace, checkpoint):
    command = ("restore", checkpoint, "--yes")
    first = 1 if SCALE > 1 else first_step(cli, JOURNALED, *command) - 4
    outcomes = []
    for step in kills(
        cli, lambda: lay_out(workspace, LATER), *command, first=first, stride=1 if SCALE > 1 else 3
    ):
        outcomes.append(recovered(cli, workspace, step))
        if outcomes[-1] is EARLIER:
            cli("undo", "--yes", "--force")
            assert LATER.items() <= state_of(workspace).items()
    assert EARLIER in outcomes and LATER in outcomes
    assert_store_is_whole(cli, workspace, {checkpoint: EARLIER})


def test_an_undo_killed_at_any_step_is_whole_or_can_be_run_again(cli, workspace, checkpoint):
    def restore():
        lay_out(workspace, LATER)
        cli("restore", checkpoint, "--yes")

    for round, _ in enumerate(kills(cli, restore, "undo", "--yes", stride=STRIDE * 2 - 1)):
        if recovered(cli, workspace, round) is EARLIER:
            cli("undo", "--yes", "--force")
            assert LATER.items() <= state_of(workspace).items()


def test_a_recovery_killed_at_any_step_is_taken_up_again(cli, workspace, checkpoint):
    def interrupt_restore():
        lay_out(workspace, LATER)
        killed = cli.run("restore", checkpoint, "--yes", matching=JOURNALED, at=2)
        assert killed.returncode == -KILL and state_of(workspace) == EARLIER

    for round, _ in enumerate(kills(cli, interrupt_restore, "list")):
        assert recovered(cli, workspace, round) is LATER


@pytest.mark.parametrize("is_first", [True, False], ids=["first", "later"])
def test_a_snapshot_killed_at_any_step_is_whole_or_absent(cli, workspace, tmp_path, is_first):
    homes = itertools.count()

    def prepare():
        if is_first:
            cli.home = tmp_path / f"home{next(homes)}"
            cli.environment["DSH_HOME"] = str(cli.home)
        lay_out(workspace, EARLIER)

    cli.snapshot()
    known = {item["id"] for item in cli.json("list")["items"]}
    for _ in kills(cli, prepare, "snapshot", stride=STRIDE if is_first else 1):
        lay_out(workspace, LATER)
        later = cli.snapshot()
        new = {item["id"] for item in cli.json("list")["items"]} - known
        known |= new
        assert_store_is_whole(cli, workspace, dict.fromkeys(new, EARLIER) | {later: LATER})


def test_a_clean_up_killed_at_any_step_breaks_no_checkpoint(cli, workspace, checkpoint):
    expected = {}

    def prepare():
        state = LATER | {b"fresh": (FILE | 0o644, os.urandom(100))}
        lay_out(workspace, state)
        expected.clear()
        expected.update({cli.snapshot(): state, checkpoint: EARLIER})

    for _ in kills(cli, prepare, "gc", stride=STRIDE * 2 - 1):
        assert_store_is_whole(cli, workspace, expected)
    (store,) = stores_in(cli.home)
    assert [path.name for path in store.rglob("*") if "tmp" in path.name or "staging" in path.name] == []


def test_kills_at_random_moments_lose_nothing(cli, workspace, checkpoint):
    chance = random.Random(3)
    commands = [("restore", checkpoint, "--yes")] * 3 + [("undo", "--yes"), ("snapshot",), ("gc",)]
    durations, killed = {}, 0
    while killed < 10 * SCALE:
        command = chance.choice(commands)
        lay_out(workspace, LATER)
        if "undo" in command:
            cli("restore", checkpoint, "--yes")
        started = time.monotonic()
        done = cli.run(*command, after=chance.random() * durations[command] if command in durations else None)
        durations.setdefault(command, time.monotonic() - started)
        assert done.returncode in (0, -KILL), done.stderr
        killed += done.returncode != 0
        if recovered(cli, workspace, killed) is EARLIER:
            cli("undo", "--yes", "--force")
            assert LATER.items() <= state_of(workspace).items()
    cli("gc")
    assert_store_is_whole(cli, workspace, {checkpoint: EARLIER})


def test_recovery_names_what_it_left_and_the_checkpoint_that_holds_the_old_bytes(cli, workspace, checkpoint):
    cli.run("restore", checkpoint, "--yes", matching=JOURNALED, at=2)
    (workspace / "edited").write_text("by hand")
    (workspace / "becomes-file/by-hand").write_text("in a folder that the restore made")

    told = cli.run("list").stderr

    assert "becomes-file, edited" in told
    assert (workspace / "edited").read_text() == "by hand" and (workspace / "becomes-file/by-hand").exists()
    cli("restore", told.partition("The checkpoint ")[2].split()[0], "--yes")
    assert state_of(workspace) == LATER


def test_recovery_says_that_it_took_a_restore_back(cli, workspace, checkpoint):
    cli.run("restore", checkpoint, "--yes", matching=JOURNALED, at=2)
    assert "was taken back" in cli.run("list").stderr
    assert cli.run("list").stderr == ""


def test_recovery_waits_for_the_folder_that_was_written_to(cli, workspace, checkpoint):
    cli.run("restore", checkpoint, "--yes", matching=JOURNALED, at=2)
    away = workspace.rename(workspace.with_name("away"))
    workspace.mkdir()
    lay_out(workspace, EARLIER)
    assert "moved or replaced" in cli.run("snapshot").stderr
    assert (cli.run("snapshot").stderr, state_of(workspace)) == ("", EARLIER)

    workspace.rename(workspace.with_name("other"))
    away.rename(workspace)
    cli.snapshot()
    assert state_of(workspace) == LATER


def test_the_overwritten_bytes_outlive_a_crash_that_also_takes_the_catalog(cli, workspace, checkpoint):
    (workspace / "edited").write_text("in no other checkpoint")
    before = state_of(workspace)
    cli.run("restore", checkpoint, "--yes", matching=JOURNALED, at=2)
    (cli.home / "dsh-takeback/catalog.sqlite").unlink()
    cli("gc")

    (safety,) = [item["id"] for item in cli.json("list", "--all")["items"] if item["kind"] == "safety"]
    assert_store_is_whole(cli, workspace, {safety: before})


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_in_the_midst_of_writing_leaves_a_whole_state_at_once(cli, workspace, checkpoint, number):
    done = cli.run("restore", checkpoint, "--yes", matching="takeback-.*-1", at=1, action=number)

    assert (done.stderr, state_of(workspace)) == ("", EARLIER)
    assert "undo" in done.stdout
    cli("undo", "--yes")
    assert state_of(workspace) == LATER


def test_ctrl_c_before_the_writing_changes_nothing(cli, workspace, checkpoint):
    done = cli.run("restore", checkpoint, "--yes", matching="diff-tree", at=1, action=signal.SIGINT)
    assert (done.returncode, done.stderr, state_of(workspace)) == (130, "", LATER)


@pytest.mark.parametrize(
    ("command", "path"),
    [
        ("echo raced > edited", "edited"),
        ("echo raced > deleted", "deleted"),
        ("echo raced > becomes-folder/raced", "becomes-folder/raced"),
        ("echo raced > becomes-folder/inner", "becomes-folder/inner"),
    ],
)
def test_a_write_that_races_with_a_restore_is_kept_and_the_rest_put_back(
    cli, workspace, checkpoint, command, path
):
    done = cli.run("restore", checkpoint, "--yes", matching=JOURNALED, at=1, action=command)
    assert done.returncode == 5, done.stderr
    assert state_of(workspace) == LATER | {path.encode(): (FILE | 0o644, b"raced\n")}


def test_a_folder_swapped_for_a_link_during_a_restore_is_not_followed(cli, workspace, checkpoint, tmp_path):
    swap = f"chmod u+w read-only; mv read-only {tmp_path}/outside; ln -s {tmp_path}/outside read-only"
    done = cli.run("restore", checkpoint, "--yes", matching=JOURNALED, at=1, action=swap)
    assert done.returncode == 5, done.stderr
    assert state_of(tmp_path / "outside") == {b"edited": LATER[b"read-only/edited"]}
