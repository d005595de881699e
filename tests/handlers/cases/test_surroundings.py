"""Where the workspace lies, what the environment says, and the limits."""

import codecs
import os
import threading
import time

import anyio
import pytest

from dsh_takeback.handlers.core.errors import Refused
from dsh_takeback.handlers.core.events import Problem
from tests.cases import EARLIER, LATER, bytes_in, lay_out, remove, restore_and_undo, stores_in
from tests.command import Command
from tests.engine import actions, open_engine, reasons
from tests.folders import git, state_of, write_files
from tests.forked import SCALE
from tests.systems import only_on_linux


def test_the_persons_git_set_up_has_no_effect_on_us_and_we_have_none_on_it(cli, workspace, tmp_path):
    ran = tmp_path / "ran"
    hooks = ("reference-transaction", "post-index-change", "pre-auto-gc", "fsmonitor")
    write_files(tmp_path / "hooks", dict.fromkeys(hooks, f"#!/bin/sh\necho $0 >> {ran}\nexit 1\n"))
    for hook in hooks:
        (tmp_path / "hooks" / hook).chmod(0o755)
    config = (
        f"[core]\nhooksPath={tmp_path}/hooks\nautocrlf=true\nfsmonitor={tmp_path}/hooks/fsmonitor\n"
        "[commit]\ngpgSign=true\n[user]\nuseConfigOnly=true\n[diff]\nexternal=false\nnoprefix=true\n"
    )
    write_files(tmp_path, {"user/.gitconfig": config})
    write_files(workspace, {"a": "one\r\ntwo\n", ".gitignore": "*.log\n", "x.log": "asks the index"})
    git(workspace, "init")
    git(workspace, "add", ".")
    with open(workspace / ".git/config", "a") as file:
        file.write(config)
    cli.environment |= {
        "HOME": str(tmp_path / "user"),
        "GIT_DIR": str(workspace / ".git"),
        "GIT_WORK_TREE": str(tmp_path),
        "GIT_INDEX_FILE": str(workspace / ".git/index"),
        "GIT_OBJECT_DIRECTORY": str(workspace / ".git/objects"),
        "GIT_CONFIG_PARAMETERS": "'core.bare=nonsense'",
        "GIT_DEFAULT_HASH": "sha256",
        "GIT_TRACE": str(ran),
        "LC_ALL": "zh_CN.UTF-8",
        "LANGUAGE": "zh_CN",
    }
    expected, checkpoint = state_of(workspace), cli.snapshot()
    write_files(workspace, {"a": "later\r\n"})
    assert "+later" in cli("diff", checkpoint)
    cli("gc")
    cli("restore", checkpoint, "--yes")
    assert state_of(workspace) == expected and not ran.exists()


def test_names_are_the_same_bytes_in_a_locale_without_utf8(home, workspace):
    cli = Command(home, workspace, LC_ALL="C", PYTHONCOERCECLOCALE="0", PYTHONUTF8="0")
    write_files(workspace, {"文件": "earlier"})
    expected, checkpoint = state_of(workspace), cli.snapshot()
    write_files(workspace, {"文件": "later"})
    cli("restore", checkpoint, "文件", "--yes")
    assert state_of(workspace) == expected
    write_files(home, {"dsh-takeback/exclude.txt": "文件"})
    assert cli.json("diff", checkpoint)["uncovered"] == [{"path": "文件", "reason": "excluded"}]


@pytest.mark.parametrize("through_link", [False, pytest.param(True, marks=only_on_linux)])
async def test_the_dsh_home_and_a_store_within_the_workspace_are_left_alone(
    workspace, tmp_path, through_link
):
    write_files(workspace, {"notes": "earlier", ".dsh/sessions/log": "earlier"})
    home = workspace / ".dsh"
    if through_link:
        (home := tmp_path / "link").symlink_to(workspace / ".dsh")
    async with open_engine(home, workspace, storeRoot=str(workspace / "backups")) as engine:
        checkpoint = await engine.snapshot()
        write_files(workspace, {"notes": "later", ".dsh/sessions/log": "later"})
        preview = await engine.preview(checkpoint)
        await engine.apply(preview)
    assert actions(preview) == {"notes": "modify"}
    assert reasons(preview) == {".dsh": "excluded", "backups/stores": "excluded"}
    assert (workspace / ".dsh/sessions/log").read_text() == "later"


@pytest.mark.parametrize("inside", ["", "sessions", "dsh-takeback", "dsh-takeback/stores"])
async def test_dshs_own_data_is_no_workspace(home, inside):
    (home / inside).mkdir(parents=True)
    async with open_engine(home, home / inside) as engine:
        with pytest.raises(Refused, match="DSH's own data"):
            await engine.snapshot()


@pytest.mark.parametrize("inside", [".git", ".git/refs"])
async def test_a_git_folder_is_no_workspace(home, workspace, inside):
    git(workspace, "init")
    async with open_engine(home, workspace / inside) as engine:
        with pytest.raises(Refused, match="repository"):
            await engine.snapshot()


async def test_a_session_in_a_subfolder_leaves_its_siblings_alone(home, workspace):
    write_files(workspace, {"front/a": "earlier", "back/b": "earlier", "front-end": "earlier"})
    git(workspace, "init")
    async with open_engine(home, workspace / "front") as engine:
        checkpoint = await engine.snapshot()
        write_files(workspace, {"front/a": "later", "back/b": "later", "front-end": "later"})
        before = state_of(workspace)
        await engine.restore(checkpoint)
    assert state_of(workspace) == before | {b"front/a": (before[b"front/a"][0], b"earlier")}


@pytest.mark.parametrize(
    "place", ["node_modules/package", "node_modules", "cache/inner", "cache", "ignored/x"]
)
async def test_a_workspace_within_an_excluded_folder_is_captured_like_any_other(home, workspace, place):
    git(workspace, "init")
    write_files(
        workspace, {"cache/CACHEDIR.TAG": "", ".gitignore": "ignored/\n", f"{place}/sub/a": "earlier"}
    )
    async with open_engine(home, folder := workspace / place) as engine:
        expected, checkpoint = state_of(folder), await engine.snapshot()
        remove(folder / "sub")
        await restore_and_undo(engine, checkpoint, expected)


@pytest.mark.parametrize(
    "content",
    [
        b"out/\n*.tmp\n",
        codecs.BOM_UTF8 + b"out/\r\n*.tmp\r\n",
        b"\n\nout/  \n \n# a comment\n*.tmp",
        b"out/\r*.tmp\r",
        "out/\r\n*.tmp\r\n".encode("utf-16"),
    ],
)
async def test_exclude_txt_means_the_same_however_it_was_saved(home, workspace, content):
    write_files(home, {"dsh-takeback/exclude.txt": content})
    async with open_engine(home, workspace) as engine:
        checkpoint = await engine.snapshot()
        write_files(workspace, {"out/a": "", "b.tmp": "", "c": ""})
        preview = await engine.preview(checkpoint)
    assert (actions(preview), reasons(preview)) == ({"c": "delete"}, {"out": "excluded", "b.tmp": "excluded"})


async def test_a_snapshot_succeeds_while_temporary_folders_come_and_go(engine, workspace):
    def churn():
        while not ended.is_set():
            write_files(workspace, {".a.tmpdir/deeper/file": bytes(5000)})
            os.replace(workspace / ".a.tmpdir/deeper/file", workspace / "written")
            remove(workspace / ".a.tmpdir")

    lay_out(workspace, EARLIER)
    ended = threading.Event()
    (thread := threading.Thread(target=churn)).start()
    try:
        checkpoints = [await engine.snapshot() for _ in range(8)]
    finally:
        ended.set()
        thread.join()
    for checkpoint in checkpoints:
        lay_out(workspace, LATER)
        await engine.restore(checkpoint)
        assert EARLIER.items() <= state_of(workspace).items()


@pytest.mark.parametrize("limit", [{"maxWorkspaceFiles": 50}, {"maxWorkspaceBytes": 5000}], ids=str)
async def test_a_workspace_past_a_limit_gets_one_notice_and_nothing_is_stored(home, workspace, limit):
    write_files(workspace, {"a": "small"} | {f"downloads/{number}": bytes(100) for number in range(100)})
    async with open_engine(home, workspace, **limit) as engine:
        for _ in range(3):
            async with engine.turn() as checkpoint:
                await engine.tool()
            assert checkpoint.state == "failed"
        (told,) = [event.problem.message for event in engine.events if isinstance(event, Problem)]
        assert next(iter(limit)) in told and "/downloads/" in told
        assert [path for store in stores_in(home) for path in store.glob("objects/*/*")] == []

        write_files(home, {"dsh-takeback/exclude.txt": "/downloads/"})
        async with engine.turn() as checkpoint:
            assert checkpoint.state == "ready" and engine.context.problems.current() == []


@only_on_linux
async def test_the_rest_of_a_workspace_past_a_limit_is_not_even_listed(home, workspace, monkeypatch):
    write_files(workspace, {f"{folder}/{name}": "" for folder in range(30) for name in range(30)})
    listed = []
    async with open_engine(home, workspace, maxWorkspaceFiles=100) as engine:
        for name in ("listdir", "scandir"):
            real = getattr(os, name)
            monkeypatch.setattr(os, name, lambda path, real=real: listed.append(path) or real(path))
        with pytest.raises(Refused, match="maxWorkspaceFiles"):
            await engine.snapshot()
    assert 0 < sum(os.fsdecode(path).startswith(str(workspace)) for path in listed) < 10


async def test_ten_sessions_in_one_folder_share_one_copy(engine, workspace, home):
    write_files(workspace, {str(number): os.urandom(100_000) for number in range(30)})

    async def work(session):
        async with engine.turn(session) as checkpoint:
            assert checkpoint.state == "ready"
            write_files(workspace, {session: session})

    async with anyio.create_task_group() as tasks:
        for number in range(10):
            tasks.start_soon(work, f"session-{number}")
    assert bytes_in(*stores_in(home)) < 1.1 * bytes_in(workspace)


@only_on_linux
def test_large_files_are_streamed(home, workspace):
    def peak_memory(*arguments):
        """Of Python alone, by the kernel's own record."""
        peak = 0
        with cli.start(*arguments) as process:
            while process.poll() is None:
                with open(f"/proc/{process.pid}/status") as status:
                    peak = max([peak, *(int(line.split()[1]) << 10 for line in status if "VmHWM" in line)])
                time.sleep(0.005)
            assert process.returncode == 0, process.stderr.read()
        return peak

    cli = Command(home, workspace)
    at_rest = peak_memory("snapshot")
    for number in range(20 if SCALE > 1 else 2):
        write_files(workspace, {str(number): bytes([number]) * 90_000_000})
    assert peak_memory("snapshot") - at_rest < 64_000_000
    lay_out(workspace, {})
    assert peak_memory("restore", cli.json("list")["items"][-1]["id"], "--yes") - at_rest < 64_000_000
    assert (workspace / "1").read_bytes() == b"\1" * 90_000_000
    for folder in (home, workspace):
        remove(folder)
