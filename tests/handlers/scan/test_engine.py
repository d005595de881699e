"""The stat cache, the hint and the store."""

import mmap
import os
import shutil

import anyio
import psutil
import pytest

from dsh_takeback.handlers.core.errors import Stale
from dsh_takeback.handlers.scan import cache, mounts, watch
from dsh_takeback.handlers.scan.stat_scan import Scan
from dsh_takeback.handlers.workspaces import workspace as idling
from dsh_takeback.plugin.demo.client import eventually
from tests.engine import PAST_ONE_TICK, actions, open_engine
from tests.folders import git, state_of, write_files
from tests.systems import only_on_linux


@only_on_linux
@pytest.mark.parametrize("folder", ["", "wide/"])
async def test_a_very_wide_folder_is_stored_exactly(engine, workspace, folder):
    write_files(workspace, {f"{folder}file{number}": str(number) for number in range(3100)})
    write_files(workspace, {f"{folder}inner/deep": "1", f'{folder}odd\n"name': "2"})
    (workspace / f"{folder}file7").chmod(0o755)
    (workspace / f"{folder}link").symlink_to("file7")
    before, checkpoint = state_of(workspace), await engine.snapshot()
    store = await engine.workspace.find_store()
    assert git(store.path, "count-objects").startswith(b"0 objects")
    assert git(store.path, "fsck", "--no-dangling") == b""
    shutil.rmtree(workspace / f"{folder}inner")
    for number in range(3050):
        (workspace / f"{folder}file{number}").unlink()
    await engine.restore(checkpoint)
    assert state_of(workspace) == before


@pytest.fixture
async def watching(tmp_path, workspace):
    assert mounts.is_local(bytes(workspace))
    async with open_engine(tmp_path / "home", workspace, hint=True) as engine:
        yield engine


@pytest.fixture
async def unheard(watching, tmp_path, workspace):
    """A way into the workspace's file `in/a` of which inotify tells nothing."""
    write_files(workspace, {"in/a": "old", "b": "old"})
    os.link(workspace / "in/a", tmp_path / "outside")
    await anyio.sleep(PAST_ONE_TICK)
    return tmp_path / "outside"


@only_on_linux
async def test_a_checkpoint_holds_what_the_hint_missed(watching, unheard, workspace):
    await watching.snapshot()
    unheard.write_text("new")
    checkpoint = await watching.snapshot()
    write_files(workspace, {"in/a": "later"})
    await watching.restore(checkpoint)
    assert (workspace / "in/a").read_text() == "new"


@only_on_linux
async def test_a_plan_that_lacks_what_the_hint_missed_is_stale(watching, unheard, workspace):
    checkpoint = await watching.snapshot()
    unheard.write_text("new")
    write_files(workspace, {"b": "new"})
    preview = await watching.preview(checkpoint)
    assert actions(preview) == {"b": "modify"}
    with pytest.raises(Stale):
        await watching.apply(preview)
    assert actions(await watching.preview(checkpoint)) == {"in/a": "modify", "b": "modify"}


@only_on_linux
async def test_past_the_watch_limit_the_scan_takes_over(watching, workspace, monkeypatch):
    monkeypatch.setattr(watch, "watch_allowance", lambda: 2)
    write_files(workspace, {f"{number}/file": "old" for number in range(5)})
    checkpoint = await watching.snapshot()
    write_files(workspace, {"4/file": "new"})
    assert actions(await watching.preview(checkpoint)) == {"4/file": "modify"}


def test_only_local_file_systems_are_watched():
    assert not mounts.is_local(b"/proc/self")
    assert not mounts.is_local(b"/")


async def test_a_second_write_through_a_memory_map_is_seen_once_the_file_has_settled(
    tmp_path, workspace, monkeypatch
):
    write_files(workspace, {"mapped": "0000"})
    async with open_engine(tmp_path / "home", workspace) as engine:
        with open(workspace / "mapped", "r+b") as file, mmap.mmap(file.fileno(), 0) as memory:
            memory[:] = b"1111"
            await anyio.sleep(PAST_ONE_TICK)
            checkpoint = await engine.snapshot()
            memory[:] = b"2222"
            monkeypatch.setattr(cache, "SETTLING_NS", 0)
            assert actions(await engine.preview(checkpoint, paths=("mapped",))) == {"mapped": "modify"}


@only_on_linux
async def test_an_idle_workspace_gives_back_its_watches_and_is_right_afterwards(watching, workspace):
    def inotify_instances():
        links = (os.path.realpath(f"/proc/self/fd/{name}") for name in os.listdir("/proc/self/fd"))
        return sum("inotify" in link for link in links)

    write_files(workspace, {"a": "old"})
    checkpoint, held = await watching.snapshot(), inotify_instances()
    await watching.workspace.close()
    assert inotify_instances() == held - 1
    write_files(workspace, {"a": "new"})
    assert actions(await watching.preview(checkpoint)) == {"a": "modify"}


@only_on_linux
async def test_the_second_core_finds_what_the_hint_missed_and_may_die(
    watching, unheard, workspace, monkeypatch
):
    monkeypatch.setattr(cache, "_WORTH_A_SECOND_CORE", 0)
    others = set(psutil.Process().children())
    await watching.snapshot()
    [helper] = set(psutil.Process().children()) - others
    # This process takes no share, so that only the second one can find it.
    work = Scan.work
    monkeypatch.setattr(Scan, "work", lambda scan, *cores: work(scan, *cores) if cores else anyio.sleep(0))
    for content in ("while it lives", "after it died"):
        unheard.write_text(content)
        written = helper.io_counters().write_count if content == "while it lives" else None
        checkpoint = await watching.snapshot()
        if written is not None:
            assert helper.io_counters().write_count > written
        write_files(workspace, {"in/a": "later"})
        await watching.restore(checkpoint)
        assert (workspace / "in/a").read_text() == content
        unheard.unlink()
        os.link(workspace / "in/a", unheard)
        await anyio.sleep(PAST_ONE_TICK)
        await watching.snapshot()
        await watching.snapshot()
        if written is not None:
            helper.kill()
    await watching.workspace.close()
    assert set(psutil.Process().children()) == others


async def test_a_resident_engine_settles_saves_and_lets_go_of_an_idle_workspace(
    tmp_path, workspace, monkeypatch
):
    write_files(workspace, {"mapped": "0000"})
    async with open_engine(tmp_path / "home", workspace, resident=True) as engine:
        with open(workspace / "mapped", "r+b") as file, mmap.mmap(file.fileno(), 0) as memory:
            memory[:] = b"1111"
            await anyio.sleep(PAST_ONE_TICK)
            checkpoint = await engine.snapshot()
            memory[:] = b"2222"
            assert engine.workspace.is_warm
            monkeypatch.setattr(cache, "SETTLING_NS", 0)
            monkeypatch.setattr(idling, "SETTLE_AFTER_SECONDS", 0)
            monkeypatch.setattr(idling, "RELEASE_AFTER_SECONDS", 0)
            await engine.snapshot()
            await eventually(lambda: not engine.workspace.is_warm)
            assert ((await engine.workspace.find_store()).path / "stat-cache").exists()
            assert actions(await engine.preview(checkpoint, paths=("mapped",))) == {"mapped": "modify"}
