"""A database goes back whole or not at all, and SQLite says whether it is sound."""

import os
import threading

import pytest

from dsh_takeback.handlers.core.errors import Stale
from dsh_takeback.handlers.scan import capture
from tests.cases import refused, stores_in
from tests.databases import insert, rows_in
from tests.engine import actions, open_engine, reasons
from tests.folders import git, state_of, write_files
from tests.forked import KILL
from tests.systems import only_on_linux

LARGE = 2000
"""Rows that take more than 2 MB."""


@pytest.mark.parametrize(
    ("rules", "settings", "rows", "goes_back"),
    [
        ("app.db*", {}, LARGE, True),
        ("app.db*", {"maxIgnoredBytes": 1 << 20}, LARGE, False),
        ("app.db*", {}, 10, True),
        ("app.db", {}, LARGE, True),
        ("app.db", {"maxIgnoredBytes": 1 << 20}, LARGE, False),
        ("*-wal\n*-shm", {}, LARGE, True),
        ("", {}, LARGE, True),
        ("", {"maxFileBytes": 1 << 20}, LARGE, False),
        ("", {"baseExcludes": ["app.db"]}, 10, False),
        ("", {"baseExcludes": ["*-wal"]}, 10, False),
    ],
    ids=str,
)
@pytest.mark.parametrize("ending", ["close", "crash"])
async def test_a_database_that_was_open_at_the_checkpoint_is_sound_after_recall_and_undo(
    home, workspace, program, rules, settings, rows, goes_back, ending
):
    write_files(workspace, {".gitignore": rules})
    program().add(rows).close()
    server = program().add(20)
    async with open_engine(home, workspace, **settings) as engine:
        async with engine.turn() as checkpoint:
            getattr(server.add(3000), ending)()
        applied = await engine.apply(preview := await engine.preview(checkpoint.id))
        assert rows_in(workspace / "app.db") == rows + (20 if goes_back else 3020), reasons(preview)
        await engine.undo(applied)
        assert rows_in(workspace / "app.db") == rows + 3020


def test_the_command_line_leaves_an_old_log_out_and_says_why(cli, workspace, program):
    write_files(workspace, {".gitignore": "app.db*"})
    write_files(cli.home, {"dsh-takeback/settings.json": '{"maxIgnoredBytes": 1000000}'})
    program().add(LARGE).close()
    server = program().add(20)
    checkpoint = cli.snapshot()
    server.add(3000).close()
    assert "part of a database that is not all stored  app.db-wal" in cli("restore", checkpoint, "--yes")
    assert rows_in(workspace / "app.db") == LARGE + 3020


@pytest.mark.parametrize("mode", ["wal", "delete"])
async def test_a_database_that_a_program_has_open_is_left_and_the_rest_goes_back(
    engine, workspace, program, mode
):
    server = program(mode=mode).add(5)
    checkpoint = await engine.snapshot()
    server.add(5)
    write_files(workspace, {"code": "new"})
    for choices in ({"paths": ("code", "app.db-wal" if mode == "wal" else "app.db")}, {}):
        preview = await engine.preview(checkpoint, **choices)
        assert (actions(preview), set(reasons(preview).values())) == ({"code": "delete"}, {"in-use"})
    await engine.apply(preview)
    server.add(5).close()
    assert rows_in(workspace / "app.db") == 15
    await engine.restore(checkpoint)
    assert rows_in(workspace / "app.db") == 5


@pytest.mark.parametrize("mode", ["wal", "delete"])
async def test_that_is_also_seen_where_there_are_no_leases(home, caseless, program, mode):
    server = program(caseless / "app.db", mode).add(5)
    async with open_engine(home, caseless) as engine:
        checkpoint = await engine.snapshot()
        server.add(5)
        assert set(reasons(await engine.preview(checkpoint)).values()) == {"in-use"}
        server.close()
        await engine.restore(checkpoint)
    assert rows_in(caseless / "app.db") == 5


async def test_a_database_that_is_opened_after_the_preview_makes_the_plan_stale(engine, workspace, program):
    program(mode="delete").add(5).close()
    checkpoint = await engine.snapshot()
    program(mode="delete").add(5).close()
    preview = await engine.preview(checkpoint)
    program(mode="delete")
    async with refused(workspace, Stale, match="app.db"):
        await engine.apply(preview)


async def test_to_choose_one_file_of_a_database_chooses_all(engine, workspace, program):
    program().add(5).crash()
    checkpoint = await engine.snapshot()
    program().add(LARGE).close()
    preview = await engine.preview(checkpoint, paths=("app.db-wal",))
    assert actions(preview) == {"app.db": "modify", "app.db-wal": "restore", "app.db-shm": "restore"}


async def test_rows_that_the_person_added_to_the_log_keep_the_whole_database(engine, workspace, program):
    program().add(5).close()
    async with engine.turn() as checkpoint:
        program().add(LARGE).close()
    program().add(7).crash()
    preview = await engine.preview(checkpoint.id, keep_others=True)
    assert (actions(preview), reasons(preview)["app.db"]) == ({}, "conflict")


async def test_an_undo_takes_along_a_log_that_the_recall_did_not_write(engine, workspace, program):
    program().add(5).close()
    checkpoint = await engine.snapshot()
    program().add(LARGE).close()
    applied = await engine.restore(checkpoint)
    program().add(7).crash()
    async with refused(workspace, Stale):
        await engine.undo(applied)
    await engine.restore(operation_id=applied.operation_id)
    assert rows_in(workspace / "app.db") == LARGE + 5


async def test_a_transaction_that_was_under_way_returns_with_its_journal(engine, workspace, program):
    write_files(workspace, {".gitignore": "*-journal"})
    server = program("Cookies", "delete").add(100)
    server.run(f"PRAGMA cache_size = 2; BEGIN; {insert(300)}")
    checkpoint = await engine.snapshot()
    server.crash()
    program("Cookies", "delete").add(50).close()
    await engine.restore(checkpoint, paths=("Cookies",))
    assert rows_in(workspace / "Cookies") == 100


async def test_a_database_that_changed_between_the_reading_of_its_files_is_not_put_back(
    engine, workspace, program, monkeypatch
):
    def write_before_the_log_is_read(location, *arguments, read=capture.capture_file):
        if location.endswith(b"-wal"):
            server.run(f"{insert(500)} PRAGMA wal_checkpoint(TRUNCATE); {insert(1)}")
        return read(location, *arguments)

    server = program().add(5)
    with monkeypatch.context() as patched:
        patched.setattr(capture, "capture_file", write_before_the_log_is_read)
        torn = await engine.snapshot()
    whole, rows = await engine.snapshot(), rows_in(workspace / "app.db")
    server.add(5).close()
    preview = await engine.preview(torn)
    assert (actions(preview), reasons(preview)["app.db"]) == ({}, "unstable")
    await engine.restore(whole)
    assert rows_in(workspace / "app.db") == rows


@pytest.mark.parametrize("mode", ["wal", "delete"])
async def test_every_checkpoint_beside_a_busy_writer_leaves_a_sound_database(
    engine, workspace, program, mode
):
    def write():
        while not ended.wait(0.002):
            server.add(3)

    server, ended = program(mode=mode).add(500), threading.Event()
    server.run("PRAGMA wal_autocheckpoint = 20")
    (writer := threading.Thread(target=write)).start()
    checkpoints = [await engine.snapshot() for _ in range(10)]
    ended.set()
    writer.join()
    server.close()
    for checkpoint in checkpoints:
        await engine.restore(checkpoint)
        assert rows_in(workspace / "app.db") >= 500


def test_the_log_of_an_excluded_database_is_not_stored(cli, workspace, program):
    write_files(cli.home, {"dsh-takeback/exclude.txt": "*.db"})
    program().run("INSERT INTO rows (data) VALUES ('a private row')")
    cli.snapshot()
    assert b"a private row" not in git(*stores_in(cli.home), "cat-file", "--batch-all-objects", "--batch")


def test_recovery_leaves_a_database_that_has_been_used_since_the_crash(cli, workspace, program):
    program().add(5).close()
    checkpoint = cli.snapshot()
    program().add(LARGE).close()
    program().add(5).crash()
    killed = cli.run("restore", checkpoint, "--yes", matching="os.remove.*-old-", at=1)
    assert killed.returncode == -KILL
    program().add(1).close()
    assert "app.db" in cli.run("list").stderr
    assert (rows_in(workspace / "app.db"), os.listdir(workspace)) == (6, ["app.db"])


async def test_a_file_that_is_only_named_like_a_journal_stands_alone(home, workspace):
    write_files(workspace, {"travel-journal": "earlier", "travel": "excluded"})
    async with open_engine(home, workspace, baseExcludes=["travel"]) as engine:
        checkpoint = await engine.snapshot()
        write_files(workspace, {"travel-journal": "later"})
        assert actions(await engine.preview(checkpoint)) == {"travel-journal": "modify"}


FOLDER = {"db/PG_VERSION": "16", "db/base/1/table": "earlier", "db/pg_wal/0001": "earlier"}


async def test_the_folder_of_a_database_goes_back_whole_whatever_is_chosen(engine, workspace):
    write_files(workspace, FOLDER | {".gitignore": "0001"})
    expected, checkpoint = state_of(workspace), await engine.snapshot()
    write_files(workspace, {"db/base/1/table": "later", "db/pg_wal/0001": "later", "db/pg_wal/0002": "new"})
    await engine.restore(checkpoint, paths=("db/base/1/table",))
    assert state_of(workspace) == expected


@pytest.mark.parametrize("why", ["incomplete", "in-use"])
async def test_the_folder_of_a_database_is_left_whole(home, workspace, why):
    write_files(workspace, FOLDER | {"db/base/1/index": bytes(200 if why == "incomplete" else 1)})
    async with open_engine(home, workspace, maxFileBytes=100) as engine:
        checkpoint = await engine.snapshot()
        write_files(workspace, {"db/base/1/table": "later", "db/pg_wal/0002": "new", "code": "new"})
        with open(workspace / ("db/PG_VERSION" if why == "in-use" else "code")):
            preview = await engine.preview(checkpoint)
    assert (actions(preview), reasons(preview)["db"]) == ({"code": "delete"}, why)


@only_on_linux
@pytest.mark.parametrize(("place", "goes_back"), [("wal", True), ("build/wal", False), ("../wal", False)])
async def test_a_part_that_is_linked_into_a_databases_folder_belongs_to_it(
    engine, workspace, place, goes_back
):
    write_files(workspace, FOLDER | {".gitignore": "build/\nlog/", f"{place}/1": "earlier", "db/log/x": ""})
    (workspace / "db/more").symlink_to(workspace / place)
    earlier, checkpoint = state_of(workspace), await engine.snapshot()
    write_files(workspace, {"db/base/1/table": "later", f"{place}/1": "later"})
    later = state_of(workspace)
    await engine.restore(checkpoint, paths=("db",))
    assert state_of(workspace) == (earlier if goes_back else later)


async def test_source_beside_a_database_is_no_part_of_it(engine, workspace):
    parts = ("be/chroma.sqlite3", "be/0a1b2c3d-0000-1111-2222-333344445555/index.bin")
    write_files(workspace, dict.fromkeys([*parts, "be/a.py", "be/b.py", "be/__pycache__/a.pyc"], "earlier"))
    write_files(workspace, {".gitignore": "__pycache__/"})
    checkpoint = await engine.snapshot()
    write_files(workspace, dict.fromkeys([*parts, "be/a.py", "be/b.py"], "later"))
    assert set(actions(await engine.preview(checkpoint, paths=("be/a.py",)))) == {"be/a.py"}
    assert set(actions(await engine.preview(checkpoint, paths=parts[:1]))) == set(parts)
    with open(workspace / parts[0]):
        assert set(actions(await engine.preview(checkpoint))) == {"be/a.py", "be/b.py"}


async def test_a_database_in_use_is_named_before_the_recall_and_by_the_undo(engine, workspace, program):
    program().add(5).close()
    checkpoint, server = await engine.snapshot(), program().add(5)
    preview = await engine.preview(checkpoint)
    assert [each.values["paths"] for each in preview.warnings if each.code == "database-in-use"] == ["app.db"]
    assert reasons(preview)["app.db"] == "in-use"
    server.close()
    applied = await engine.restore(checkpoint)
    with open(workspace / "app.db"):
        async with refused(workspace, Stale, "A program has app.db open"):
            await engine.undo(applied)
