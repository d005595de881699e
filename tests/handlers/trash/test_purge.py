import os
import shutil
import subprocess
import sys

import pytest

from dsh_takeback.adapters import notes
from tests.forked import KILLED
from tests.stored_sessions import append, files_under, locked_by_dsh, store_session, titled, traces, turn
from tests.systems import only_on_linux


async def test_purge_removes_the_tree_with_every_generation_and_nothing_else(home):
    log = home.store("root")
    home.store("root", name="session.jsonl.zstd")
    for name in ("session.lock", "session.v4.jsonl.zstd.0a1b2c.tmp", "session.migration.ab12.jsonl.zstd.tmp"):
        log.with_name(name).touch()
    home.subagent("child", of="root"), home.store("fork", parentSession="root"), home.store("other")
    cache = home.path / "storages/session_projcache/sessions"
    cache.mkdir(parents=True)
    for name in ("root.json", "child.json.bak.2026", "other.json"):
        (cache / name).write_text("Words")
    notes.leave(home.app.context.state.root, "root", "Words of root")
    await home.change("trash/delete", "root")
    home.subagent("late", of="child")
    assert await home.change("trash/purge", "root") == {}
    assert (home.on_disk(), await home.trashed()) == ({"fork", "other"}, {})
    assert os.listdir(cache) == ["other.json"]
    assert traces(home.path, "Words of root", "Root", "Words of child") == []
    assert await home.change("trash/purge", "root") == {}
    assert "cannot be restored" in (await home.change("trash/restore", "root"))["root"]


async def test_only_what_is_in_the_trash_is_purged(home):
    home.store("kept"), home.store("back"), home.store("root"), home.subagent("child", of="root")
    await home.change("trash/delete", "back", "root")
    await home.change("trash/restore", "back")
    failed = await home.change("trash/purge", "kept", "back", "child")
    assert set(failed.values()) == {"refused: The session is not in the trash. Delete it first."}
    assert home.on_disk() == {"kept", "back", "root", "child"}


def unknown_file(log, outside):
    log.with_name("notes.txt").write_text("mine")
    return "notes.txt is an unknown file"


def folder_named_as_a_log(log, outside):
    log.with_name("session.jsonl").mkdir()
    return "session.jsonl is an unknown file"


def linked_log(log, outside):
    log.symlink_to(shutil.move(log, outside))
    return f"{log.name} is a link"


def linked_folder(log, outside):
    log.parent.symlink_to(shutil.move(log.parent, outside))
    return f"{log.parent.name} is a link"


def another_header(log, outside):
    shutil.copy(store_session(outside, "/srv/shop", id="somebody"), log)
    return "names another session, somebody"


def another_header_in_an_old_generation(log, outside):
    return another_header(log.with_name("session.jsonl.zstd"), outside)


def second_folder(log, outside):
    shutil.copytree(log.parent, log.parents[2] / "backup" / log.parent.name)
    return "second folder"


@only_on_linux
@pytest.mark.parametrize("member", ["root", "child"])
@pytest.mark.parametrize(
    "spoil",
    [
        unknown_file,
        folder_named_as_a_log,
        linked_log,
        linked_folder,
        another_header,
        another_header_in_an_old_generation,
        second_folder,
    ],
)
async def test_one_doubtful_folder_refuses_its_whole_tree_and_no_other(home, tmp_path, member, spoil):
    logs = {"root": home.store("root"), "child": home.subagent("child", of="root")}
    home.subagent("sibling", of="root")
    other = home.store("other")
    await home.change("trash/delete", "root", "other")
    (outside := tmp_path / "outside").mkdir()
    cause = spoil(logs[member], outside)
    before = files_under(home.path / "sessions") | files_under(outside)
    failed = await home.change("trash/purge", "root", "other")
    assert list(failed) == ["root"] and cause in failed["root"]
    del before[other]
    assert files_under(home.path / "sessions") | files_under(outside) == before
    assert await home.change("trash/restore", "root") == {}


@only_on_linux
async def test_a_linked_project_folder_is_not_entered(home, tmp_path):
    log = home.store("root")
    await home.change("trash/delete", "root")
    log.parents[1].symlink_to(shutil.move(log.parents[1], tmp_path / "outside"))
    assert "is a link" in (await home.change("trash/purge", "root"))["root"]
    assert log.exists()


async def test_a_log_that_another_process_has_locked_refuses_the_tree(home):
    log = home.store("root")
    home.subagent("child", of="root")
    await home.change("trash/delete", "root")
    with locked_by_dsh(log.parent):
        assert "locked by another process" in (await home.change("trash/purge", "root"))["root"]
        assert home.on_disk() == {"root", "child"}
    assert await home.change("trash/purge", "root") == {}


async def test_a_sessions_folder_that_is_away_is_not_taken_for_an_empty_one(home, tmp_path):
    home.store("root")
    await home.change("trash/delete", "root")
    (home.path / "sessions").rename(tmp_path / "away")
    assert "Not every session could be seen" in (await home.change("trash/purge", "root"))["root"]
    (tmp_path / "away").rename(home.path / "sessions")
    assert await home.change("trash/restore", "root") == {}


async def test_a_session_that_was_continued_without_the_plugin_leaves_the_trash(home):
    continued, renamed = home.store("continued"), home.store("renamed")
    await home.change("trash/delete", "continued", "renamed")
    append(continued, turn("I need this after all"))
    append(renamed, [titled("Another name")])
    failed = await home.change("trash/purge", "continued", "renamed")
    assert list(failed) == ["continued"] and "was continued" in failed["continued"]
    assert (home.on_disk(), await home.trashed()) == ({"continued"}, {})


KILLED_PURGE = """
import os, pathlib, signal, sys, anyio
from dsh_takeback.adapters.offline import OfflineHost
from dsh_takeback.plugin.app import open_app

home, steps = pathlib.Path(sys.argv[1]), iter(range(int(sys.argv[2])))

def is_log(path):
    return f"{os.sep}sessions{os.sep}" in str(path)

def count(event, arguments):
    if event in ("os.remove", "os.rmdir") and is_log(arguments[0]) and next(steps, None) is None:
        os.kill(os.getpid(), 9)

async def main():
    async with open_app(home, OfflineHost(home), lambda event: None, resident=False) as app:
        sys.addaudithook(count)
        await app.call("trash/purge", b'{"sessionIds": ["root"]}')

anyio.run(main)
"""


@pytest.mark.parametrize("removals", range(7))
async def test_a_purge_killed_before_any_removal_can_only_be_finished(home, removals):
    for log in (home.store("root"), home.subagent("child", of="root")):
        log.with_name("session.lock").touch()
    old = home.store("root", name="session.jsonl.zstd")
    home.store("fork", parentSession="root")
    await home.change("trash/delete", "root")
    killed = subprocess.run([sys.executable, "-c", KILLED_PURGE, home.path, str(removals)], timeout=60)
    assert killed.returncode == KILLED
    assert not old.exists() or old.with_name("session.v4.jsonl.zstd").exists()
    assert not (await home.trashed())["root"]["restorable"]
    assert "has begun" in (await home.change("trash/restore", "root"))["root"]
    assert await home.change("trash/purge", "root") == {}
    assert home.on_disk() == {"fork"}
