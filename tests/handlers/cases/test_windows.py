"""What Windows does differently. Where Wine does not, a stand-in takes the place of that one call."""

import builtins
import os
import shutil
import stat
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import pytest

from dsh_takeback.adapters.system import changes
from dsh_takeback.adapters.system.programs import find_git
from dsh_takeback.handlers.core.errors import Refused
from dsh_takeback.handlers.scan import capture
from dsh_takeback.handlers.store.paths import absolute, as_outside
from tests.cases import refused, restore_and_undo, stores_in
from tests.command import Command
from tests.engine import PAST_ONE_TICK, actions, reasons, told
from tests.folders import git, state_of, write_files
from tests.forked import KILL
from tests.systems import WINDOWS, only_on_windows

if WINDOWS:
    from dsh_takeback.adapters.system import windows

pytestmark = only_on_windows


@pytest.fixture(autouse=True)
def with_fresh_patience(monkeypatch):
    monkeypatch.setattr(changes, "_last_vain_wait", float("-inf"))


def literally(folder):
    return type(folder)(f"\\\\?\\{folder}")


def noting(monkeypatch, owner, name):
    """The arguments of each call from now on."""
    calls, original = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given, **named: calls.append(given) or original(*given, **named))
    return calls


async def test_programs_and_scripts_go_back_whatever_their_extension(engine, workspace):
    names = ["run.bat", "build.CMD", "tool.exe", "old.com"]
    write_files(workspace, dict.fromkeys(names[:3], "earlier\r\n"))
    expected, checkpoint = state_of(workspace), await engine.snapshot()
    assert actions(await engine.preview(checkpoint)) == {}
    (workspace / "tool.exe").unlink()
    write_files(workspace, dict.fromkeys(["run.bat", "build.CMD", "old.com"], "later\r\n"))
    preview = await restore_and_undo(engine, checkpoint, expected)
    assert (actions(preview).keys(), told(preview)) == (set(names), [])


async def test_an_unchanged_workspace_is_listed_and_no_file_is_opened(engine, workspace, monkeypatch):
    monkeypatch.setattr(capture, "SETTLING_NS", 0)
    write_files(workspace, {f"src/{number}{kind}": "x" for number in range(500) for kind in (".py", ".bat")})
    for path in workspace.glob("src/*"):
        os.utime(path)  # So that none was last changed when it was made.
    time.sleep(PAST_ONE_TICK)
    checkpoint, opened = await engine.snapshot(), noting(monkeypatch, windows, "_open")
    await engine.snapshot()
    assert actions(await engine.preview(checkpoint)) == {}
    assert {os.path.basename(call[0]) for call in opened if b"\\src" in call[0]} == {b"src"}


async def test_an_edit_that_keeps_size_and_date_is_seen(engine, workspace, monkeypatch):
    monkeypatch.setattr(capture, "SETTLING_NS", 0)
    write_files(workspace, {"version": "1.2.3"})
    time.sleep(PAST_ONE_TICK)
    before, checkpoint = (workspace / "version").stat(), await engine.snapshot()
    (workspace / "version").write_text("1.2.4")
    os.utime(workspace / "version", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert actions(await engine.preview(checkpoint)) == {"version": "modify"}


async def test_a_database_is_seen_to_change_while_its_listing_lags(engine, workspace, program, monkeypatch):
    monkeypatch.setattr(capture, "SETTLING_NS", 0)
    server = program().add(3)
    time.sleep(PAST_ONE_TICK)
    checkpoint, stale = await engine.snapshot(), list(windows.statuses_in(bytes(literally(workspace))))
    monkeypatch.setattr(windows, "statuses_in", lambda _: (each for each in stale))
    server.add(300)
    assert reasons(await engine.preview(checkpoint))["app.db-wal"] == "in-use"


async def test_a_new_name_is_seen_on_fat_where_its_folder_keeps_its_times(engine, workspace, monkeypatch):
    original, long_ago = windows._status, 132_000_000_000_000_000

    def on_fat(born, written, changed, size, attributes, *rest):
        written = long_ago if attributes & stat.FILE_ATTRIBUTE_DIRECTORY else written - written % 20_000_000
        return original(long_ago, written, 0, size, attributes, *rest)

    monkeypatch.setattr(windows, "_status", on_fat)
    write_files(workspace, {"src/a": "a"})
    await engine.snapshot()
    write_files(workspace, {"src/mine": "mine"})
    expected, checkpoint = state_of(workspace), await engine.snapshot()
    write_files(workspace, {"src/later": "later"})
    assert actions(await restore_and_undo(engine, checkpoint, expected)) == {"src/later": "delete"}


async def test_a_restored_folder_inherits_its_rights(engine, workspace, monkeypatch):
    write_files(workspace, {"src/deep/a": "a"})
    checkpoint = await engine.snapshot()
    shutil.rmtree(workspace / "src")
    made = noting(monkeypatch, os, "mkdir")
    await engine.restore(checkpoint)
    # Python gives a folder an access list of its own for this one mode.
    modes = [call[1:] for call in made if "\\src" in os.fsdecode(call[0])]
    assert len(modes) == 2 and (0o700,) not in modes


async def test_paths_past_260_characters_go_back(engine, workspace, monkeypatch):
    def limited(call):
        def as_windows(location, *rest, **named):
            name = "" if isinstance(location, int) else os.fsdecode(location)
            if len(name) >= 260 and not name.startswith("\\\\?\\"):
                too_long.append((call.__name__, name))
                raise FileNotFoundError
            return call(location, *rest, **named)

        return as_windows

    too_long, deep, root = [], "/".join(["a folder with a long name"] * 14), literally(workspace)
    calls = [
        "stat",
        "lstat",
        "listdir",
        "scandir",
        "mkdir",
        "rmdir",
        "rename",
        "replace",
        "unlink",
        "chmod",
        "open",
        "link",
        "readlink",
    ]
    tests = ["isdir", "isfile", "islink", "exists", "lexists", "realpath"]
    for owner, names in ((os, calls), (os.path, tests), (builtins, ["open"]), (windows, ["_open"])):
        for name in names:
            monkeypatch.setattr(owner, name, limited(getattr(owner, name)))
    write_files(root, {f"{deep}/{name}": name for name in ("edited", "deleted", "gone/inner", ".gitignore")})
    checkpoint, expected = await engine.snapshot(), {path: path.read_bytes() for path in files_in(root)}
    shutil.rmtree(root / deep / "gone")
    (root / deep / "deleted").unlink()
    write_files(root, {f"{deep}/edited": "later", f"{deep}/new/added": "added"})
    applied = await engine.restore(checkpoint)
    assert {path: path.read_bytes() for path in files_in(root)} == expected
    await engine.undo(applied)
    assert (root / deep / "new/added").read_text() == "added"
    assert too_long == []


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


@pytest.mark.parametrize("name", ["nul", "aux.c", "CON", "final dot.", "final space ", "中文 é 😀"])
async def test_names_that_only_some_programs_can_make_go_back(engine, workspace, name):
    root = literally(workspace)
    write_files(root, {f"src/{name}": "earlier"})
    checkpoint = await engine.snapshot()
    write_files(root, {f"src/{name}": "later", name: "added"})
    applied = await engine.restore(checkpoint)
    assert (os.listdir(root), os.listdir(root / "src")) == (["src"], [name])
    assert (root / "src" / name).read_text() == "earlier"
    await engine.undo(applied)
    assert (root / name).read_text() == "added"


async def test_read_only_files_go_back_and_a_hidden_one_stays_hidden(engine, workspace):
    write_files(workspace, {"locked": "earlier", "hidden": "earlier", "unlocked": "same"})
    for name in ("locked", "unlocked"):
        (workspace / name).chmod(stat.S_IREAD)
    expected, checkpoint = state_of(workspace), await engine.snapshot()
    for name in ("locked", "unlocked"):
        (workspace / name).chmod(stat.S_IWRITE)
    write_files(workspace, {"locked": "later", "hidden": "later", "added": "added"})
    for name in ("locked", "added"):
        (workspace / name).chmod(stat.S_IREAD)
    subprocess.run(["attrib", "+h", "hidden"], cwd=workspace, check=True)
    await restore_and_undo(engine, checkpoint, expected)
    assert (workspace / "hidden").stat().st_file_attributes & stat.FILE_ATTRIBUTE_HIDDEN


async def test_a_junction_is_never_followed(engine, workspace, monkeypatch):
    write_files(workspace, {"junction/theirs": "earlier", "own": "earlier"})
    original, number = (
        windows._status,
        windows.status_at(bytes(workspace / "junction"), following=False).st_ino,
    )

    def with_junction(*fields):
        attributes = fields[4] | stat.FILE_ATTRIBUTE_REPARSE_POINT
        tagged = (*fields[:4], attributes, stat.IO_REPARSE_TAG_MOUNT_POINT, *fields[6:])
        return original(*(tagged if fields[6] == number else fields))

    earlier = await engine.snapshot()
    monkeypatch.setattr(windows, "_status", with_junction)
    write_files(workspace, {"junction/theirs": "later", "junction/added": "added", "own": "later"})
    preview = await engine.preview(earlier)
    assert (actions(preview), reasons(preview)["junction"]) == ({"own": "modify"}, "special")
    await engine.apply(preview)
    assert sorted(path.read_text() for path in files_in(workspace)) == ["added", "earlier", "later"]


@contextmanager
def held(path, sharing, seconds=None):
    """As an editor or a scanner holds it."""
    file = open(windows.open_to_read(bytes(literally(path)), sharing), "rb")  # noqa: SIM115
    if seconds:
        threading.Timer(seconds, file.close).start()
    with file:
        yield


@pytest.mark.parametrize("sharing", [0, 1, 7], ids=["alone", "with-readers", "with-all"])
@pytest.mark.parametrize("moment", ["preview", "recall"])
async def test_a_file_that_is_held_for_a_moment_is_waited_for(engine, workspace, sharing, moment):
    write_files(workspace, {"edited": "earlier"})
    expected, checkpoint = state_of(workspace), await engine.snapshot()
    write_files(workspace, {"edited": "later", "new/added": "added"})
    preview = await engine.preview(checkpoint) if moment == "recall" else None
    with held(workspace / "edited", sharing, 1.5), held(workspace / "new/added", sharing, 2):
        await engine.apply(preview or await engine.preview(checkpoint))
    assert state_of(workspace) == expected


async def test_a_file_that_is_held_for_good_is_named_and_nothing_changes(engine, workspace):
    write_files(workspace, {"a": "earlier", "z": "earlier"})
    checkpoint = await engine.snapshot()
    write_files(workspace, {"a": "later", "z": "later"})
    (workspace / "a").chmod(stat.S_IREAD)
    with held(workspace / "z", windows.SHARE_READ):
        async with refused(workspace, Refused, "z cannot be written"):
            await engine.restore(checkpoint)


async def test_a_log_that_a_server_writes_stays_and_the_rest_goes_back(engine, workspace):
    write_files(workspace, {"code": "earlier", "server.txt": "started\n"})
    checkpoint = await engine.snapshot()
    with (workspace / "server.txt").open("ab", buffering=0) as log:
        log.write(b"served\n")
        write_files(workspace, {"code": "later"})
        preview = await engine.preview(checkpoint)
        await engine.apply(preview)
    assert reasons(preview) == {"server.txt": "being-written"}
    assert [path.read_text() for path in sorted(files_in(workspace))] == ["earlier", "started\nserved\n"]


async def test_a_file_that_we_read_can_be_renamed_meanwhile(workspace):
    write_files(workspace, {"a": "a"})
    with capture.open_to_read(bytes(workspace / "a")) as file:
        (workspace / "a").rename(workspace / "b")
        assert file.read() == b"a"


async def test_a_change_of_case_goes_back(engine, workspace):
    write_files(workspace, {"a.tsx": "a", "src/b": "b"})
    expected, checkpoint = state_of(workspace), await engine.snapshot()
    for old, new in (("a.tsx", "A.tsx"), ("src", "Src")):
        (workspace / old).rename(workspace / "third").rename(workspace / new)
    await restore_and_undo(engine, checkpoint, expected)


@pytest.mark.parametrize("location", [rb"C:\work\a", rb"\\server\share\work\a"])
def test_a_path_outside_the_workspace_keeps_its_drive_or_share(location):
    expected = rb"\\?\C:\work\a" if location.startswith(b"C") else rb"\\?\UNC\server\share\work\a"
    assert absolute(rb"D:\project", as_outside(location)) == expected
    assert as_outside(expected) == as_outside(location)


def seen_by_git(folder):
    git(folder, "fsck", "--strict")
    questions = (["status", "--porcelain=v2", "--branch"], ["for-each-ref"], ["stash", "list"])
    return [git(folder, *each) for each in questions]


@pytest.mark.parametrize("deleted", [False, True])
async def test_git_goes_back_with_its_read_only_objects(engine, workspace, home, deleted):
    write_files(workspace, {"run.bat": "first\r\n"})
    for command in ("init -b main", "add .", "commit -m first", "gc"):
        git(workspace, *command.split())
    write_files(workspace, {"run.bat": "mine\r\n"})
    git(workspace, "stash")
    expected, checkpoint = seen_by_git(workspace), await engine.snapshot()
    write_files(workspace, {"run.bat": "later\r\n"})
    for command in ("checkout -b fix", "commit -am later", "stash drop", "reflog expire --expire=now --all"):
        git(workspace, *command.split())
    git(workspace, "gc", "--prune=now")
    later = seen_by_git(workspace)
    if deleted:
        changes.remove_tree(workspace / ".git")
    applied = await engine.restore(checkpoint, repository=True)
    assert seen_by_git(workspace) == expected
    await engine.undo(applied)
    assert os.listdir(workspace) == ["run.bat"] if deleted else seen_by_git(workspace) == later
    await engine.compact()
    assert len(stores_in(home)) == 1


def test_git_is_found_off_the_path_and_never_in_the_current_folder(tmp_path, monkeypatch):
    (usual := tmp_path / "Programs/Git/cmd").mkdir(parents=True)
    for folder in (usual, tmp_path):
        shutil.copy(find_git(), folder)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", ".")
    monkeypatch.setenv("LOCALAPPDATA", str(tmp_path))
    assert find_git() == str(usual / "git.exe")


async def test_git_opens_no_window(engine, monkeypatch):
    shown, original = [], subprocess.Popen.__init__

    def start(process, *arguments, **options):
        hints = options.get("startupinfo")
        shown.append(not (hints and hints.dwFlags & subprocess.STARTF_USESHOWWINDOW) or hints.wShowWindow)
        original(process, *arguments, **options)

    monkeypatch.setattr(subprocess.Popen, "__init__", start)
    await engine.restore(await engine.snapshot())
    assert shown and not any(shown)


@pytest.mark.parametrize("code_page", ["cp437", "cp936"])
def test_the_command_line_prints_any_name_in_any_code_page(cli, workspace, code_page):
    checkpoint = cli.snapshot("--label", "撤回 ↶")
    write_files(workspace, {"中文 😀.txt": "é 中\n"})
    environment = cli.environment | {"PYTHONIOENCODING": code_page}
    for arguments in (["list"], ["diff", checkpoint], ["restore", checkpoint, "--yes"]):
        command = [sys.executable, "-m", "dsh_takeback.plugin.cli", *arguments]
        done = subprocess.run(
            command, cwd=workspace, env=environment, capture_output=True, encoding=code_page
        )
        assert done.returncode == 0, done.stderr
        assert (
            arguments[0] != "diff"
            or "中文".encode(code_page, "backslashreplace").decode(code_page) in done.stdout
        )
    assert os.listdir(workspace) == []


@pytest.mark.parametrize("renames", [1, 2, 4])
def test_a_restore_that_is_killed_is_taken_back_by_the_next_command(cli, workspace, renames):
    write_files(workspace, {"a": "earlier", "b": "earlier", "gone": "earlier"})
    checkpoint = cli.snapshot()
    write_files(workspace, {"a": "later", "b": "later", "added": "later"})
    (workspace / "gone").unlink()
    later = state_of(workspace)
    killed = cli.run("restore", checkpoint, "--yes", matching="os.rename.*project", at=renames)
    assert killed.returncode == -KILL
    cli.snapshot()
    assert state_of(workspace) == later


def test_paths_are_taken_as_people_type_and_paste_them(home, tmp_path):
    write_files(
        folder := tmp_path / "Shop [v2]",
        {"Src/Main.py": "earlier", "Keys/key": "", "Data/file": "", "Logs/Old/a": ""},
    )
    lines = [f'"{folder}\\Keys"', f"{folder}\\Data\\".lower(), "logs\\old\\"]
    write_files(home, {"dsh-takeback/exclude.txt": "\r\n".join(lines)})
    checkpoint = (cli := Command(home, folder)).snapshot()
    write_files(folder, {"Src/Main.py": "later"})
    assert [each["path"] for each in cli.json("diff", checkpoint)["uncovered"]] == [
        "Data",
        "Keys",
        "Logs/Old",
    ]
    cli("restore", checkpoint, "src\\main.py", "--yes")
    assert (folder / "Src/Main.py").read_text() == "earlier"
