"""What a purge cannot remove at once is said, and goes later."""

import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from dsh_takeback.plugin.demo.client import eventually
from tests.forked import KILLED
from tests.housekeeping import open_keeper
from tests.stored_sessions import store_session, titled, traces, turn

SECRET = b"the secret of the soup"


@pytest.fixture
async def keeper(tmp_path, workspace):
    async with open_keeper(tmp_path / "home", workspace) as keeper:
        keeper.home = tmp_path / "home"
        for session, content in (("soup", SECRET), ("other", b"something else")):
            checkpoint = await keeper.message(content, session=session)
            events = [*turn("Hi", message_id=checkpoint.message_id), titled(f"Title of {session}")]
            store_session(keeper.home, workspace, events, id=session)
        yield keeper


async def purge(keeper, session_id):
    """The codes of its warnings."""
    await keeper.call("trash/delete", sessionIds=[session_id])
    outcome = await keeper.call("trash/purge", sessionIds=[session_id])
    assert outcome["done"] == [session_id]
    return [warning["code"] for warning in outcome.get("warnings", ())]


def problems(keeper):
    return [problem.code for problem in keeper.context.problems.current()]


@pytest.mark.parametrize("cure", ["purged", "repaired"])
async def test_contents_that_an_unreadable_log_may_need_are_named_and_go_later(keeper, cure):
    log = store_session(keeper.home, keeper.folder, turn("Hello"), id="damaged")
    sound = log.read_bytes()
    log.write_bytes(b"not zstd")
    assert await purge(keeper, "soup") == problems(keeper) == ["checkpoints-stay"]
    assert keeper.holds(SECRET)
    if cure == "purged":
        assert await purge(keeper, "damaged") == []
    else:
        log.write_bytes(sound)
        await keeper.clean()
    assert not keeper.holds(SECRET) and problems(keeper) == []


async def test_they_stay_for_good_if_that_log_turns_out_to_hold_them(keeper):
    [original] = keeper.home.glob("sessions/*/soup/*")
    message_id = keeper.row(keeper.ready()[0]).message_id
    fork = store_session(keeper.home, keeper.folder, turn("Hi", message_id=message_id), id="fork")
    sound = fork.read_bytes()
    fork.write_bytes(b"not zstd")
    assert await purge(keeper, "soup") == ["checkpoints-stay"]
    fork.write_bytes(sound)
    await keeper.clean()
    assert keeper.holds(SECRET) and problems(keeper) == [] and not original.exists()


async def test_a_store_that_cannot_be_packed_is_named_and_the_next_purge_packs_it(keeper, monkeypatch):
    with monkeypatch.context() as full_disk:
        usage = shutil.disk_usage(keeper.home)._replace(free=0)
        full_disk.setattr(shutil, "disk_usage", lambda path: usage)
        assert await purge(keeper, "soup") == ["contents-stay"]
    assert keeper.holds(SECRET)
    store_session(keeper.home, keeper.folder, turn("Hello"), id="unrelated")
    assert await purge(keeper, "unrelated") == problems(keeper) == []
    assert not keeper.holds(SECRET)


async def test_a_reader_of_the_catalog_delays_the_scrub_but_not_the_purge(keeper):
    await keeper.call("trash/delete", sessionIds=["soup"])
    with closing(sqlite3.connect(keeper.context.state.catalog, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM trash").fetchall()
        began = time.monotonic()
        assert await purge(keeper, "soup") == problems(keeper) == ["catalog-unscrubbed"]
        assert time.monotonic() - began < 8
    await keeper.clean()
    assert problems(keeper) == traces(keeper.home, "Title of soup") == []


async def test_a_damaged_catalog_that_names_the_session_is_pointed_out(keeper):
    catalog = keeper.context.state.catalog
    catalog.with_name(f"{catalog.name}.damaged-1").write_bytes(b"\0soup\0Title of soup")
    assert await purge(keeper, "soup") == ["damaged-catalog-stays"]
    assert await purge(keeper, "other") == []


KILLED_BEFORE = """
import os, pathlib, signal, sys, anyio
from dsh_takeback.adapters.offline import OfflineHost
from dsh_takeback.handlers.core.catalog import Catalog
from dsh_takeback.handlers.workspaces import forgetting
from dsh_takeback.plugin.app import open_app

home, step = pathlib.Path(sys.argv[1]), sys.argv[2]
scrub = Catalog.scrub

def die(*arguments):
    os.kill(os.getpid(), 9)

if step == "packing":
    forgetting.compact = die
else:
    def is_titled(catalog):
        return catalog.execute("SELECT 1 FROM trash WHERE instr(record, CAST('Title' AS BLOB))").fetchone()
    Catalog.scrub = lambda catalog: scrub(catalog) if is_titled(catalog) else die()

async def main():
    async with open_app(home, OfflineHost(home), lambda event: None, resident=False) as app:
        await app.call("trash/purge", b'{"sessionIds": ["soup"]}')

anyio.run(main)
"""


@pytest.mark.parametrize("step", ["packing", "the last scrub"])
async def test_the_next_start_finishes_a_purge_that_was_killed_before(keeper, step):
    await keeper.call("trash/delete", sessionIds=["soup"])
    killed = subprocess.run([sys.executable, "-c", KILLED_BEFORE, keeper.home, step], timeout=60)
    assert killed.returncode == KILLED
    await keeper.app.trash.start()

    def is_gone():
        return not keeper.holds(SECRET) and not (step != "packing" and traces(keeper.home, "Title of soup"))

    await eventually(is_gone, 10)
