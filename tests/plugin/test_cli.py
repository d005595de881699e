"""`snapshot`, `list`, `diff`, `restore` and `undo`, as a person meets them."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.cases import EARLIER, LATER, lay_out, remove
from tests.command import Command, ForkedCommand
from tests.engine import open_engine
from tests.folders import state_of, write_files
from tests.forked import serving
from tests.systems import only_on_linux

UNSAFE = "a\x1b[2J\x07\r\n\x7f\x9b\u202e\u2066[bold]b"
ESCAPED = r"a\x1b[2J\x07\r\n\x7f\x9b\u202e\u2066[bold]b"


@pytest.fixture(scope="module")
def server():
    with serving() as started:
        yield started


@pytest.fixture
def cli(server, tmp_path, workspace):
    return ForkedCommand(server, tmp_path / "home", workspace)


@pytest.fixture
def checkpoint(cli, workspace):
    write_files(workspace, {"a": "one\ntwo\n", "src/b": "b\n", "src/c": "c\n"})
    taken = cli.snapshot()
    write_files(workspace, {"a": "one\n2\n", "src/b": "B\n", "src/c": "C\n"})
    return taken


def paths_in(answer):
    return [change["path"] for change in answer["changes"]]


def on_terminal(cli, *arguments, answer=None):
    """The exit code and all that the terminal got. `answer` is typed at the question, or is a signal."""
    ours, theirs = os.openpty()
    real = Command(cli.home, cli.folder, TERM="xterm", NO_COLOR="")
    with real.start(*arguments, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        seen = b""
        with suppress(OSError):
            while chunk := os.read(ours, 1 << 16):
                seen += chunk
                if seen.endswith(b"[y/N] "):
                    os.write(ours, answer) if isinstance(answer, bytes) else process.send_signal(answer)
    os.close(ours)
    return process.returncode, seen.decode()


def test_list_shows_checkpoints_oldest_first_and_safety_ones_on_request(cli, checkpoint):
    labelled = cli.snapshot("--label", "before the 重构")
    cli("restore", checkpoint, "--yes")
    items = cli.json("list")["items"]
    assert [(each["id"], each["state"], each["messageId"]) for each in items] == [
        (checkpoint, "ready", None),
        (labelled, "ready", None),
    ]
    assert [line.split()[0] for line in cli("list").splitlines()] == ["ID", checkpoint[:8], labelled[:8]]
    assert cli("list").endswith("before the 重构\n")
    assert cli.json("list", "--all")["items"][-1]["kind"] == "safety"


def test_an_id_is_found_by_a_unique_prefix(cli, checkpoint):
    assert paths_in(cli.json("diff", checkpoint[:1].upper())) == ["a", "src/b", "src/c"]
    firsts = [checkpoint[0]]
    while firsts.count(firsts[-1]) == 1:
        firsts.append(cli.snapshot()[0])
    assert "2 checkpoints begin with" in cli.fails("restore", firsts[-1], "--yes", code=2)


def test_a_checkpoint_of_another_folder_is_pointed_to_and_not_applied(cli, checkpoint, workspace):
    assert str(workspace) in cli.fails("restore", checkpoint, "--yes", "-C", "src", code=3)


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["restore", "0123456789", "--yes"], 3, "no checkpoint 0123456789"),
        (["restore", "", "--yes"], 3, "no checkpoint"),
        (["restore", "%", "--yes"], 3, "no checkpoint %"),
        (["diff", "\udcff"], 3, "no checkpoint"),
        (["restore", "ID", "../outside", "--yes"], 2, "/outside is not in the plan"),
        (["diff", "ID", "/etc/passwd"], 2, "is outside"),
        (["restore", "ID", "", "--yes"], 2, "empty path"),
        (["restore", "ID", "a", "typo", "--yes"], 2, "typo is not in the plan"),
        (["restore", "ID"], 6, "--yes"),
        (["diff", "ID", "typo"], 3, "typo"),
        (["undo", "--yes"], 3, "no recall to undo"),
        (["snapshot", "-C", "missing"], 3, "missing does not exist"),
        (["snapshot", "-C", ""], 2, "needs a folder"),
        (["list", "-C", "a"], 3, "does not exist"),
        (["snapshot", "--label", "x" * 201], 2, "200"),
        (["restore"], 2, "Missing argument"),
        (["snapshot", "--\x1b[2J"], 2, "No such option"),
        (["snapshots"], 2, "snapshots"),
    ],
    ids=lambda value: ascii(" ".join(value))[:40] if isinstance(value, list) else "",
)
def test_bad_input_gets_one_line_and_changes_nothing(cli, checkpoint, workspace, arguments, code, cause):
    before = state_of(workspace)
    told = cli.fails(*(checkpoint if each == "ID" else each for each in arguments), code=code)
    assert cause in told and told[:-1].isprintable()
    assert state_of(workspace) == before


@only_on_linux
def test_paths_are_read_as_a_shell_user_means_them(cli, checkpoint, workspace, tmp_path):
    (tmp_path / "link").symlink_to(workspace)
    for typed in (
        "src",
        "./src/",
        "src/../src/.",
        "../project/src",
        workspace / "src",
        tmp_path / "link/src",
    ):
        assert paths_in(cli.json("restore", checkpoint, typed, "--dry-run")) == ["src/b", "src/c"]
    for typed in (".", workspace, tmp_path / "link"):
        assert len(paths_in(cli.json("restore", checkpoint, typed, "--dry-run"))) == 3
    assert paths_in(cli.json("restore", checkpoint, "a", "--yes", "-C", "link", cwd=tmp_path)) == ["a"]
    assert [(workspace / name).read_text() for name in ("a", "src/b")] == ["one\ntwo\n", "B\n"]


def test_a_path_below_what_has_become_a_link_is_the_one_in_the_checkpoint(
    cli, checkpoint, workspace, tmp_path
):
    (workspace / "src").rename(tmp_path / "outside")
    (workspace / "src").symlink_to(tmp_path / "outside")
    cli("restore", checkpoint, "src/b", "--yes")
    assert ((workspace / "src/b").read_text(), (tmp_path / "outside/b").read_text()) == ("b\n", "B\n")


def test_an_ignored_file_comes_back_only_if_it_is_named(cli, workspace):
    write_files(workspace, {".gitignore": ".env\n", ".env": "earlier"})
    checkpoint = cli.snapshot()
    write_files(workspace, {".env": "later"})
    assert "name it to restore it  .env" in cli("restore", checkpoint, "--yes")
    assert (workspace / ".env").read_text() == "later"
    cli("restore", checkpoint, ".env", "--yes")
    assert (workspace / ".env").read_text() == "earlier"


async def test_keep_others_merges_an_edit_by_hand(cli, workspace):
    write_files(workspace, {"a": "first\n" + "\n" * 9 + "last\n"})
    async with open_engine(cli.home, workspace) as engine, engine.turn() as checkpoint:
        write_files(workspace, {"a": "agent\n" + "\n" * 9 + "last\n", "added": ""})
    write_files(workspace, {"a": "agent\n" + "\n" * 9 + "mine\n", "mine": ""})
    assert "merge" in cli("restore", checkpoint.id, "--keep-others", "--yes")
    assert {path: entry[1] for path, entry in state_of(workspace).items()} == {
        b"a": b"first\n" + b"\n" * 9 + b"mine\n",
        b"mine": b"",
    }


def test_each_undo_reverses_one_restore_also_one_that_changed_nothing(cli, checkpoint, workspace):
    states = []
    for paths in (["a"], [], []):
        states.append(state_of(workspace))
        cli("restore", checkpoint, *paths, "--yes")
    for state in reversed(states):
        cli("undo", "--yes")
        assert state_of(workspace) == state
    cli.fails("undo", "--yes", code=3)


def test_undo_does_not_overwrite_later_work_unseen(cli, checkpoint, workspace):
    before = state_of(workspace)
    cli("restore", checkpoint, "--yes")
    write_files(workspace, {"a": "later work"})
    assert "changed since the restore: a." in cli.fails("undo", "--yes", code=5)
    told = cli("undo", "--yes", "--force")
    assert state_of(workspace) == before
    cli("restore", told.partition("The checkpoint ")[2].split()[0], "--yes")
    assert (workspace / "a").read_text() == "later work"


def test_a_folder_that_is_gone_is_listed_and_restored_only_by_force(cli, workspace, tmp_path):
    lay_out(workspace, EARLIER)
    checkpoint = cli.snapshot()
    remove(workspace)
    cli.folder = tmp_path
    assert checkpoint[:8] in cli("list", "-C", workspace)
    assert "--force" in cli.fails("restore", checkpoint, "--yes", "-C", workspace, code=6)
    assert not workspace.exists()
    cli("restore", checkpoint, "--yes", "--force", "-C", workspace)
    assert state_of(workspace) == EARLIER


def test_the_plan_of_a_command_that_has_ended_keeps_nothing_from_the_limits(cli, checkpoint):
    latest = cli.snapshot()
    cli("diff", checkpoint)
    cli.fails("restore", checkpoint, code=6)
    write_files(cli.home, {"dsh-takeback/settings.json": '{"maxSnapshotsPerWorkspace": 1}'})
    cli("gc")
    assert [item["id"] for item in cli.json("list")["items"]] == [latest]


@only_on_linux
def test_a_current_folder_that_was_removed_is_named_as_the_cause(cli, workspace):
    real = Command(cli.home, workspace)
    assert "current folder is gone" in real.fails("list", code=3, preexec_fn=workspace.rmdir)


@only_on_linux
def test_diff_shows_lines_modes_links_and_binary_files(cli, workspace):
    write_files(workspace, {"text": "one\n\ttwo\n", "binary": "\0", "mode": "", "swap": "file\n"})
    for path in workspace.iterdir():
        path.chmod(0o644)
    checkpoint = cli.snapshot()
    write_files(workspace, {"text": "one\n-- two\n", "binary": "\0\0"})
    (workspace / "mode").chmod(0o600)
    (workspace / "swap").unlink()
    (workspace / "swap").symlink_to("text")
    assert cli("diff", checkpoint).splitlines() == [
        *("modified binary (file 0644)", "Binary or very large."),
        "modified mode (file 0644 -> file 0600)",
        *("modified swap (file 0644 -> link)", "--- a/swap", "+++ b/swap", "@@ -1 +0,0 @@", "-file"),
        *("@@ -0,0 +1 @@", "+text", "\\ No newline at end of file"),
        *("modified text (file 0644)", "--- a/text", "+++ b/text", "@@ -1,2 +1,2 @@", " one"),
        *("-\ttwo", "+-- two"),
    ]
    assert cli("diff", checkpoint, "text", "--stat") == "modified  +1  -1  text\n"


def test_diff_between_two_checkpoints_ignores_the_present(cli, checkpoint, workspace):
    later = cli.snapshot()
    lay_out(workspace, LATER)
    (change,) = cli.json("diff", checkpoint, later[:6], "src/b")["changes"]
    assert (change["path"], change["lines"]) == ("src/b", ["@@ -1 +1 @@", "-b", "+B"])
    assert cli.json("diff", later, checkpoint)["changes"][0]["lines"][-2:] == ["-2", "+two"]
    assert cli("diff", later, later) == "No differences.\n"


def test_diff_never_shows_what_is_not_covered_as_deleted(cli, checkpoint, workspace):
    write_files(cli.home, {"dsh-takeback/exclude.txt": "src/"})
    for arguments in ([checkpoint], [checkpoint, cli.snapshot()]):
        answer = cli.json("diff", *arguments)
        assert (paths_in(answer), answer["uncovered"]) == (["a"], [{"path": "src", "reason": "excluded"}])
    assert "Not compared: src" in cli("diff", checkpoint, "src/b")


def test_a_diff_of_thousands_of_files_starts_git_a_few_times(cli, checkpoint, workspace):
    write_files(workspace, {f"many/{number}": f"{number}\n" for number in range(3000)})
    done = cli.run("diff", checkpoint, "many", "--json")
    assert {change["path"]: change["lines"][1] for change in json.loads(done.stdout)["changes"]} == {
        f"many/{number}": f"+{number}" for number in range(3000)
    }
    assert sum("Popen" in step for step in done.steps) < 20


@only_on_linux
def test_no_name_label_or_line_reaches_the_terminal_raw(cli, workspace):
    checkpoint = cli.snapshot("--label", f"{UNSAFE}\udcff")
    write_files(workspace, {UNSAFE: UNSAFE, b"\xff": b"\xff"})
    commands = [["list"], ["diff", checkpoint], ["diff", checkpoint, "--stat"], ["restore", checkpoint, "-n"]]
    for command in commands:
        assert ESCAPED in cli(*command)
        for printed in (cli(*command), cli(*command, "--json")):
            assert printed.replace("\n", "").isprintable()
    assert paths_in(cli.json("restore", checkpoint, UNSAFE, "--yes")) == [UNSAFE]


@only_on_linux
@pytest.mark.parametrize(
    "answer", [b"y\n", b"\n", b"\x04", signal.SIGINT], ids=["yes", "enter", "eof", "ctrl-c"]
)
def test_on_a_terminal_restore_shows_the_plan_and_asks(cli, checkpoint, workspace, answer):
    code, seen = on_terminal(cli, "restore", checkpoint, answer=answer)
    assert seen.index("src/b") < seen.index("Change 3 paths? [y/N]")
    expected = (0, "b\n") if answer == b"y\n" else (6, "B\n")
    assert (code, (workspace / "src/b").read_text()) == expected


@only_on_linux
def test_on_a_terminal_a_diff_is_coloured(cli, checkpoint):
    assert "\x1b[31m-two\x1b[0m\r\n\x1b[32m+2\x1b[0m" in on_terminal(cli, "diff", checkpoint)[1]


@only_on_linux
def test_long_work_shows_its_progress_on_a_terminal_only(cli, checkpoint):
    assert "Cleaning up" in on_terminal(cli, "gc")[1]
    cli.snapshot()
    assert cli.run("gc").stderr == ""


@only_on_linux
def test_a_reader_that_goes_away_causes_no_traceback(cli, checkpoint):
    with Command(cli.home, cli.folder).start("diff", checkpoint) as process:
        process.stdout.close()
        assert process.stderr.read() == ""


def test_a_broken_setting_is_told_and_only_a_failure_makes_a_log(cli, checkpoint):
    write_files(cli.home, {"dsh-takeback/settings.json": '{\n"maxFileBytes": -1}'})
    done = cli.run("snapshot", "--json")
    assert "settings.json, line 2" in done.stderr and json.loads(done.stdout)["id"]
    assert not (cli.home / "dsh-takeback/takeback.log").exists()


def test_snapshot_loads_no_library_that_it_does_not_need(cli):
    listing = "import atexit, sys; atexit.register(lambda: print(*sys.modules))"
    command = [sys.executable, "-c", f"{listing}; import dsh_takeback.plugin.cli as c; c.main()", "snapshot"]
    done = subprocess.run(command, cwd=cli.folder, env=cli.environment, capture_output=True, text=True)
    loaded = set(done.stdout.split())
    assert "dsh_takeback.handlers.recall" in loaded
    assert not loaded & {"rich", "structlog", "aiohttp", "zstandard", "dsh_takeback.handlers.trash"}
