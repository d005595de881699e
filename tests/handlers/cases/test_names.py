"""A name is not a file: spellings, renames of what was never stored, and mounts."""

import itertools
import os
import subprocess
import time
import unicodedata

import pytest

from dsh_takeback.handlers.recall.hazards.names import folded
from tests.cases import lay_out, restore_and_undo, stores_in
from tests.command import ForkedCommand
from tests.engine import PAST_ONE_TICK, actions, open_engine, reasons, without_budget
from tests.folders import git, state_of, write_files
from tests.forked import KILL, serving
from tests.systems import only_on_linux


def respell(path, name):
    path.rename(path.with_name("third")).rename(path.with_name(name))


@pytest.fixture
async def folding(home, caseless):
    write_files(caseless, {"a.tsx": "a", "é": "e", "src/b": "b", "src/deep/c": "c"})
    async with open_engine(home, caseless, maxIgnoredFiles=0) as engine:
        yield engine


@pytest.mark.parametrize("edited", [False, True])
@pytest.mark.parametrize(
    ("old", "new"), [("a.tsx", "A.tsx"), ("é", "É"), ("src", "Src"), ("src/deep", "DEEP")]
)
async def test_a_name_that_changed_only_in_case_returns(folding, caseless, old, new, edited):
    expected, checkpoint = state_of(caseless), await folding.snapshot()
    respell(caseless / old, new)
    if edited:
        folder = (caseless / old).with_name(new)
        write_files(*(folder, {"b": "edited", "new": ""}) if folder.is_dir() else (caseless, {new: "edited"}))
    await restore_and_undo(folding, checkpoint, expected)


async def test_a_new_spelling_is_seen_although_the_folder_keeps_its_times(folding, caseless):
    time.sleep(2.1)  # Past the tick of this file system's clock.
    expected, checkpoint = state_of(caseless), await folding.snapshot()
    respell(caseless / "a.tsx", "A.tsx")
    await restore_and_undo(folding, checkpoint, expected)


@pytest.mark.parametrize("chosen", ["src/b", "Src/deep/c"])
async def test_both_spellings_go_together_whichever_is_chosen(folding, caseless, chosen):
    expected, checkpoint = state_of(caseless), await folding.snapshot()
    respell(caseless / "src", "Src")
    await restore_and_undo(folding, checkpoint, expected, paths=(chosen,))


async def test_a_folder_is_respelled_with_what_is_not_stored_in_it(folding, caseless):
    write_files(caseless, {"src/deep/node_modules/x": "not stored", "src/data/set": "not stored"})
    write_files(caseless, {".gitignore": "/src/data/"})
    expected, checkpoint = state_of(caseless), await folding.snapshot()
    respell(caseless / "src", "Src")
    await restore_and_undo(folding, checkpoint, expected)


async def test_a_twin_that_is_not_stored_is_in_the_way(home, caseless):
    write_files(caseless, {"a": "small"})
    async with open_engine(home, caseless, maxFileBytes=10) as engine:
        checkpoint = await engine.snapshot()
        respell(caseless / "a", "A")
        write_files(caseless, {"A": "too large to be stored"})
        preview = await restore_and_undo(engine, checkpoint, state_of(caseless))
    assert reasons(preview) == {"a": "in-the-way", "A": "too-large"}


def test_a_kill_at_any_step_of_a_respelling_loses_nothing(server, home, caseless):
    cli = ForkedCommand(server, home, caseless)
    write_files(caseless, {"src/a": "earlier", "src/same": "same", "src/node_modules/x": "not stored"})
    earlier, checkpoint = state_of(caseless), cli.snapshot()
    respell(caseless / "src", "Src")
    respell(caseless / "Src/a", "A")
    write_files(caseless, {"Src/A": "later"})
    later = state_of(caseless)
    for step in itertools.count(1):
        done = cli.run("restore", checkpoint, "--yes", matching=r"\.takeback-", at=step)
        if done.returncode != -KILL:
            break
        cli("list")
        assert state_of(caseless) == later, done.steps[-1]
    assert (done.returncode, state_of(caseless)) == (0, earlier) and step > 6


@only_on_linux
async def test_where_case_matters_two_spellings_are_two_files(engine, workspace):
    write_files(workspace, {"a": "lower"})
    checkpoint = await engine.snapshot()
    (workspace / "a").rename(workspace / "A")
    await engine.restore(checkpoint, paths=("a",))
    assert sorted(os.listdir(workspace)) == ["A", "a"]


def test_both_unicode_forms_of_a_name_are_taken_for_twins():
    assert folded(unicodedata.normalize("NFC", "Café").encode()) == folded("cafe\u0301".encode())
    assert folded(b"cafe") != folded("café".encode())


@pytest.mark.parametrize(
    ("source", "destination"),
    [
        ("data", "datasets"),
        ("data", "new/deep"),
        ("large.bin", "large.txt"),
        ("node_modules", "vendor"),
        ("data/raw/set.csv", "set.csv"),
        ("data/raw", "raw"),
        ("../downloaded.pdf", "downloaded.pdf"),
    ],
)
@without_budget
async def test_what_was_renamed_and_never_stored_is_not_deleted(engine, workspace, source, destination):
    write_files(
        workspace, {".gitignore": "data/\n*.bin", "code": "earlier", "../downloaded.pdf": "only copy"}
    )
    write_files(
        workspace, {"data/raw/set.csv": "1,2", "large.bin": bytes(2 << 20), "node_modules/x": "patched"}
    )
    time.sleep(PAST_ONE_TICK)
    checkpoint = await engine.snapshot()
    os.renames(workspace / source, workspace / destination)
    expected = state_of(workspace)
    write_files(workspace, {"code": "later", "added": "new"})
    preview = await restore_and_undo(engine, checkpoint, expected)
    assert "moved" in reasons(preview).values()


@without_budget
async def test_a_renamed_folder_stays_with_the_edits_that_were_made_in_it(engine, workspace):
    write_files(workspace, {".gitignore": "data/", "data/set.csv": "1,2"})
    checkpoint = await engine.snapshot()
    (workspace / "data").rename(workspace / "datasets")
    write_files(workspace, {"datasets/set.csv": "1,2,3"})
    preview = await engine.preview(checkpoint)
    assert (actions(preview), reasons(preview)) == ({}, {"data": "ignored-folder", "datasets": "moved"})


@without_budget
async def test_a_stored_file_that_was_renamed_and_a_copy_with_an_old_time_are_deleted(engine, workspace):
    write_files(workspace, {".gitignore": "data/", "data/set": "", "same": "1", "edited": "2"})
    time.sleep(PAST_ONE_TICK)
    expected, checkpoint = state_of(workspace), await engine.snapshot()
    (workspace / "same").rename(workspace / "same2")
    (workspace / "edited").rename(workspace / "edited2")
    write_files(workspace, {"edited2": "22", "unpacked": "from an archive"})
    os.utime(workspace / "unpacked", (0, 0))
    await restore_and_undo(engine, checkpoint, expected)


async def test_a_new_folder_that_gets_the_number_of_a_removed_one_is_deleted(engine, workspace):
    write_files(workspace, {".gitignore": "dist/", "dist/app": ""})
    time.sleep(PAST_ONE_TICK)
    checkpoint = await engine.snapshot()
    lay_out(workspace / "dist", {})
    (workspace / "dist").rmdir()
    write_files(workspace, {"new/file": ""})
    assert actions(await engine.preview(checkpoint)) == {"new/file": "delete"}


@pytest.fixture
def mounting(home, workspace):
    """The command line in a mount namespace of its own, and a shell there."""
    with serving(["unshare", "--map-root-user", "--mount"]) as server:
        yield ForkedCommand(server, home, workspace), lambda script: server.shell(f"cd {workspace}; {script}")


def uncovered(plan):
    return {each["path"]: each["reason"] for each in plan["uncovered"]}


@only_on_linux
@pytest.mark.parametrize("mount", ["mount -t tmpfs tmpfs disk", "mount --bind ../elsewhere disk"])
def test_a_disk_that_was_mounted_since_is_neither_stored_nor_touched(mounting, workspace, mount):
    cli, shell = mounting
    write_files(workspace, {"code": "earlier", "../elsewhere/other": ""})
    (workspace / "disk").mkdir()
    checkpoint = cli.snapshot()
    shell(f"{mount}; echo photos > disk/album; echo later > code")
    assert uncovered(cli.json("restore", checkpoint, "--yes")) == {"disk": "mounted"}
    assert b"photos" not in git(*stores_in(cli.home), "cat-file", "--batch-all-objects", "--batch")
    cli.snapshot()
    assert uncovered(cli.json("restore", checkpoint, "--yes")) == {"disk": "mounted"}
    shell("grep -q photos disk/album; grep -q earlier code")


@only_on_linux
def test_a_disk_is_covered_while_it_stays_and_left_once_it_is_gone_or_another(mounting, workspace):
    cli, shell = mounting
    shell("mkdir disk; mount -t tmpfs tmpfs disk; echo earlier > disk/a")
    checkpoint = cli.snapshot()
    shell("echo later > disk/a")
    cli("restore", checkpoint, "--yes")
    shell("grep -q earlier disk/a; umount disk")
    for _ in range(2):
        plan = cli.json("restore", checkpoint, "--yes")
        assert (plan["changes"], uncovered(plan)) == ([], {"disk": "mounted"})
        shell("mount -t tmpfs tmpfs disk; touch disk/b")


@only_on_linux
@pytest.mark.parametrize("mounted_first", [True, False])
def test_a_file_that_is_mounted_is_left_and_the_rest_goes_back(mounting, workspace, mounted_first):
    cli, shell = mounting
    write_files(workspace, {"config": "earlier", "code": "earlier", "../outer": "outer"})
    shell("mount --bind ../outer config" if mounted_first else "true")
    checkpoint = cli.snapshot()
    shell("mount --bind ../outer config; echo later | tee config > code")
    assert uncovered(cli.json("restore", checkpoint, "--yes")) == {"config": "mounted"}
    assert (workspace / "code").read_text() == "earlier"


async def after(engine, script):
    """A checkpoint of a project with ignored data, and its state, before the script has run."""
    files = {
        ".gitignore": "data/",
        "data/a.csv": "only copy",
        "in.csv": "stored",
        "src/a.py": "a",
        "src/b.py": "b",
    }
    write_files(engine.folder, files | {"src/data/model": "weights"})
    time.sleep(PAST_ONE_TICK)
    earlier, checkpoint = state_of(engine.folder), await engine.snapshot()
    subprocess.run(script, shell=True, cwd=engine.folder, check=True)
    return checkpoint, earlier


@only_on_linux
@without_budget
async def test_what_was_moved_in_and_then_edited_stays(engine, workspace):
    checkpoint, _ = await after(engine, "mv data/a.csv . && echo more >> a.csv && rm in.csv")
    preview = await engine.preview(checkpoint)
    assert (actions(preview), reasons(preview)["a.csv"]) == ({"in.csv": "restore"}, "moved")
    assert [each.path for each in preview.uncovered if each.pickable] == ["a.csv"]
    assert actions(await engine.preview(checkpoint, paths=("a.csv",))) == {"a.csv": "delete"}


@only_on_linux
@pytest.mark.parametrize(
    "script",
    [
        "sed -i.bak s/a/x/ src/*.py",
        "mkdir old && mv src/*.py old && cp old/* src",
        "mv src/a.py renamed.py && echo more >> renamed.py",
        "mv in.csv in.csv.1 && echo more >> in.csv.1 && echo new > in.csv",
        "mv src/a.py other.ts && echo more >> other.ts",
        "mv src/a.py src/other.py && echo more >> src/other.py && echo 'import other' > src/a.py",
        "cp src/a.py kept.py && mv src/a.py other.py && echo anew > other.py",
        "cp -p data/a.csv src/a.py",
    ],
)
@without_budget
async def test_a_stored_file_under_another_name_is_not_taken_for_a_last_copy(engine, script):
    assert (await restore_and_undo(engine, *await after(engine, script))).warnings == []


@only_on_linux
@pytest.mark.parametrize(
    ("script", "told"),
    [("mv data/a.csv in.csv", "in.csv seems to have been moved here"), ("mv src lib", "is now at lib/data")],
)
@without_budget
async def test_the_plan_says_where_a_last_copy_is_replaced_or_left_behind(engine, script, told):
    preview = await engine.preview((await after(engine, script))[0])
    assert [told in each.message for each in preview.warnings if each.code != "lost"] == [True]
    assert "src/data" not in reasons(preview) or "in.csv" in script
