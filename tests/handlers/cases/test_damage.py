"""A damaged store, a lost catalog, a newer format, and a git that hangs or fails."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest

from dsh_takeback.handlers.core.errors import NoCheckpoint, TakebackError
from tests.cases import (
    EARLIER,
    LATER,
    bytes_in,
    git_that_first_runs,
    lay_out,
    refused,
    restore_and_undo,
    stores_in,
)
from tests.engine import open_engine
from tests.folders import state_of, write_files
from tests.systems import only_on_linux


def overwrite(path, offset, content):
    path.chmod(0o600)
    with open(path, "r+b") as file:
        file.seek(offset)
        file.write(content)


CATALOG_DAMAGE = {
    "removed": lambda path: path.unlink(),
    "emptied": lambda path: path.write_bytes(b""),
    "garbage": lambda path: path.write_bytes(b"garbage" * 1000),
    "cut short": lambda path: os.truncate(path, 6000),
}
STORE_DAMAGE = {
    "packs cut short": lambda store: [os.truncate(path, 20) for path in store.glob("objects/pack/*.pack")],
    "packs overwritten": lambda store: [overwrite(path, 12, bytes(200)) for path in store.glob("*/*/*.pack")],
    "indexes overwritten": lambda store: [overwrite(path, 0, bytes(200)) for path in store.glob("*/*/*.idx")],
    "no objects": lambda store: shutil.rmtree(store / "objects"),
    "no refs": lambda store: shutil.rmtree(store / "refs"),
    "emptied": lambda store: (shutil.rmtree(store), store.mkdir()),
    "a file": lambda store: (shutil.rmtree(store), store.write_text("")),
}


@pytest.mark.parametrize("damage", CATALOG_DAMAGE)
def test_the_checkpoints_of_a_lost_catalog_are_rebuilt_from_git(cli, workspace, damage):
    lay_out(workspace, EARLIER)
    checkpoint = cli.snapshot("--label", "before  the\nbreak \u2028 文件")
    lay_out(workspace, LATER)
    cli("restore", checkpoint, "--yes")
    listed = cli.json("list", "--all")
    CATALOG_DAMAGE[damage](cli.home / "dsh-takeback/catalog.sqlite")

    assert cli.json("list", "--all") == listed
    cli("gc")
    for item, state in zip(reversed(listed["items"]), [LATER, EARLIER], strict=True):
        cli("restore", item["id"], "--yes")
        assert state_of(workspace) == state


@only_on_linux
async def test_damage_to_any_one_page_of_the_catalog_costs_one_failure_at_most(home, workspace):
    async def use(engine):
        await engine.snapshot()
        return {each.id for each in await engine.recall.checkpoints.of_workspace(engine.workspace)}

    async with open_engine(home, workspace) as engine:
        taken = {await engine.snapshot("long " * 40) for _ in range(20)}
    shutil.copytree(home, whole := home.with_name("whole"))
    for offset in range(4096, (whole / "dsh-takeback/catalog.sqlite").stat().st_size, 4096):
        shutil.rmtree(home)
        shutil.copytree(whole, home)
        overwrite(home / "dsh-takeback/catalog.sqlite", offset, b"\xff" * 4096)
        async with open_engine(home, workspace) as engine:
            with suppress(sqlite3.DatabaseError):
                await use(engine)
            assert taken < await use(engine), offset


@only_on_linux
async def test_a_rebuilt_catalog_has_the_messages_but_nothing_that_was_dropped(engine, workspace, home):
    lay_out(workspace, EARLIER)
    async with engine.turn() as kept:
        lay_out(workspace, LATER)
    await engine.drop(await engine.snapshot())
    (home / "dsh-takeback/catalog.sqlite").unlink()

    rebuilt = await engine.recall.checkpoints.of_workspace(engine.workspace)

    assert [(each.id, each.message_id) for each in rebuilt] == [(kept.id, kept.message_id)]
    await restore_and_undo(engine, kept.id, EARLIER)


@pytest.mark.parametrize("damage", STORE_DAMAGE)
def test_a_corrupt_store_is_set_aside_and_reported_while_the_others_work(cli, workspace, tmp_path, damage):
    lay_out(workspace, EARLIER)
    lost = cli.snapshot()
    (store,) = stores_in(cli.home)
    write_files(other := tmp_path / "other", {"a": "earlier"})
    elsewhere = cli.snapshot("-C", other)
    STORE_DAMAGE[damage](store)

    done = cli.run("snapshot")

    assert done.returncode == 0 and "set aside" in done.stderr, done.stderr
    assert len(list(store.parent.glob("*.damaged-*"))) == 1
    lay_out(workspace, LATER)
    assert "damaged" in cli.fails("restore", lost, "--yes", code=3) and state_of(workspace) == LATER
    cli("restore", cli.json("list")["items"][-1]["id"], "--yes")
    assert state_of(workspace) == EARLIER
    (other / "a").unlink()
    cli("restore", elsewhere, "--yes", "-C", other)
    assert (other / "a").read_text() == "earlier"


@pytest.mark.parametrize("rotten", [b"earlier bytes", b"present bytes"])
async def test_rot_that_leaves_no_trace_changes_no_file_and_does_not_spread(engine, workspace, home, rotten):
    write_files(workspace, {"a": "earlier bytes"})
    checkpoint = await engine.snapshot()
    write_files(workspace, {"a": "present bytes"})
    await engine.snapshot()
    for pack in home.glob("dsh-takeback/stores/*/objects/pack/*.pack"):
        if (offset := pack.read_bytes().find(rotten)) > 0:
            status = pack.stat()
            overwrite(pack, offset, b"X")
            os.utime(pack, ns=(status.st_atime_ns, status.st_mtime_ns))

    async with refused(workspace, TakebackError):
        await engine.restore(checkpoint)

    write_files(workspace, {"a": rotten})
    expected, again = state_of(workspace), await engine.snapshot()
    lay_out(workspace, {})
    await restore_and_undo(engine, again, expected)


@pytest.mark.parametrize("content", [b"", b"\xc1garbage", b"\x80"])
def test_a_damaged_stat_cache_costs_only_time(cli, workspace, content):
    lay_out(workspace, EARLIER)
    checkpoint = cli.snapshot()
    lay_out(workspace, LATER)
    cli.snapshot()
    (stores_in(cli.home)[0] / "stat-cache").write_bytes(content)
    cli("restore", checkpoint, "--yes")
    assert state_of(workspace) == EARLIER


@pytest.mark.parametrize("part", ["state folder", "catalog"])
def test_a_newer_format_is_refused_and_untouched(cli, workspace, part):
    checkpoint = cli.snapshot()
    write_files(workspace, {"a": "added"})
    if part == "catalog":
        with closing(sqlite3.connect(cli.home / "dsh-takeback/catalog.sqlite")) as catalog:
            catalog.execute("PRAGMA user_version = 3")
    else:
        (cli.home / "dsh-takeback/format").write_text("3\n")
    before = state_of(workspace.parent)
    for command in (["snapshot"], ["list"], ["restore", checkpoint, "--yes"], ["gc"]):
        assert "Upgrade dsh-takeback" in cli.fails(*command, code=7)
    assert state_of(workspace.parent) == before


@only_on_linux
def test_a_store_on_an_unplugged_disk_is_waited_for(cli, workspace, tmp_path):
    write_files(cli.home, {"dsh-takeback/settings.json": f'{{"storeRoot": "{tmp_path}/disk"}}'})
    lay_out(workspace, EARLIER)
    checkpoint = cli.snapshot()
    (tmp_path / "disk").rename(tmp_path / "unplugged")
    assert "connected" in cli.fails("snapshot", code=7)
    (tmp_path / "unplugged").rename(tmp_path / "disk")
    lay_out(workspace, LATER)
    cli("restore", checkpoint, "--yes")
    assert state_of(workspace) == EARLIER


@only_on_linux
async def test_a_git_that_hangs_once_costs_one_checkpoint(home, workspace, tmp_path, monkeypatch):
    pid = tmp_path / "pid"
    script = f'case "$*" in *fast-import*) [ -e {pid} ] || {{ echo $$ > {pid}; exec sleep 600; }} esac'
    monkeypatch.setenv("PATH", git_that_first_runs(tmp_path / "bin", script))
    lay_out(workspace, EARLIER)
    async with open_engine(home, workspace, gateTimeoutMs=3000) as engine:
        async with engine.turn() as hung:
            await engine.tool()
        assert hung.state == "failed" and not psutil.pid_exists(int(pid.read_text()))
        async with engine.turn() as following:
            lay_out(workspace, LATER)
        await restore_and_undo(engine, following.id, EARLIER)


@only_on_linux
@pytest.mark.parametrize("fault", ["exit 1", "echo fatal: no memory >&2; exit 128", "kill -9 $$"])
async def test_a_git_that_fails_for_a_while_does_not_condemn_the_store(
    home, workspace, tmp_path, monkeypatch, fault
):
    broken = tmp_path / "broken"
    monkeypatch.setenv("PATH", git_that_first_runs(tmp_path / "bin", f"if [ -e {broken} ]; then {fault}; fi"))
    lay_out(workspace, EARLIER)
    async with open_engine(home, workspace) as engine:
        checkpoint = await engine.snapshot()
        lay_out(workspace, LATER)
        broken.touch()
        with pytest.raises(TakebackError):
            await engine.snapshot()
        broken.unlink()
        await restore_and_undo(engine, checkpoint, EARLIER)


@only_on_linux
async def test_snapshots_that_keep_failing_back_off_and_leave_nothing(home, workspace, tmp_path, monkeypatch):
    tries, real = tmp_path / "tries", shutil.which("git")
    script = f'case "$*" in *fast-import*) [ -e {tries} ] && {{ echo >> {tries}; {real} "$@"; exit 1; }} esac'
    monkeypatch.setenv("PATH", git_that_first_runs(tmp_path / "bin", script))
    async with open_engine(home, workspace) as engine:
        await engine.snapshot()
        size = bytes_in(objects := stores_in(home)[0] / "objects")
        tries.touch()
        for _ in range(12):
            write_files(workspace, {"a": os.urandom(100_000)})
            async with engine.turn() as failed:
                await engine.tool()
            async with refused(workspace, NoCheckpoint):
                await engine.restore(failed.id)
        assert len(tries.read_text()) < 12 and bytes_in(objects) == size


@only_on_linux
def test_the_documented_way_to_a_file_with_plain_git_works(cli, workspace):
    write_files(workspace, {"src/main.py": "wanted\r\n"})
    cli.snapshot()
    lay_out(workspace, {})
    cli("gc")
    page = (Path(__file__).parents[3] / "docs/store.md").read_text()
    recipe = page.partition("```sh\n")[2].partition("```")[0]
    subprocess.run(["sh", "-ec", recipe], cwd=workspace, env=cli.environment, check=True)
    assert (workspace / "main.py.recovered").read_bytes() == b"wanted\r\n"
