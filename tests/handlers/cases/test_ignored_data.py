"""What git ignores: stored within a budget unless it can be rebuilt, and watched where it is not stored."""

import os
import shutil
import subprocess

import anyio
import pytest

from dsh_takeback.handlers.core.events import Problem
from dsh_takeback.handlers.scan import weighing
from tests.cases import restore_and_undo
from tests.databases import rows_in
from tests.engine import PAST_ONE_TICK, actions, open_engine, reasons, told, without_budget
from tests.folders import git, state_of, write_files
from tests.systems import only_on_linux

MIB = 1 << 20
RULES = ".env\ninstance/\n.vscode/\ndata/\nnode_modules/\ndist/\n__pycache__/\n*.bin\n"
KEPT = {
    ".env": "KEY=1",
    "instance/app.cfg": "secret",
    ".vscode/settings.json": "{}",
    "data/raw/set.csv": "1,2",
    "weights.bin": bytes(2 * MIB),
}
REBUILT = {"node_modules/left-pad/index.js": "", "dist/app.js": "", "src/__pycache__/a.pyc": ""}


@pytest.fixture
async def project(workspace):
    tracked = {".gitignore": RULES, "src/a.py": "a", "package.json": "{}", "package-lock.json": "{}"}
    write_files(workspace, tracked)
    git(workspace, "init")
    git(workspace, "add", ".")
    write_files(workspace, KEPT | REBUILT)
    await anyio.sleep(PAST_ONE_TICK)


def files_of(workspace):
    return {path: each for path, each in state_of(workspace).items() if not path.startswith(b".git/")}


def shown_rows(preview):
    return {each.path: each.since for each in preview.uncovered if not each.routine}


async def agent(engine, script):
    async with engine.turn() as checkpoint:
        subprocess.run(script, shell=True, cwd=engine.folder, check=True)
    return checkpoint.id


async def left_out(engine):
    async with engine.workspace.lock() as locked:
        return {os.fsdecode(path) for path in (await locked.snapshot()).manifest.left_out}


@pytest.mark.parametrize("keep_others", [False, "auto"])
async def test_after_git_clean_all_returns_but_what_can_be_rebuilt(engine, workspace, project, keep_others):
    earlier = files_of(workspace)
    async with engine.turn() as checkpoint:
        git(workspace, "clean", "-fdx")
    cleaned, preview = files_of(workspace), await engine.preview(checkpoint.id, keep_others=keep_others)
    applied = await engine.apply(preview)
    assert set(actions(preview)) == set(KEPT)
    rebuilt = (b"node_modules", b"dist", b"src/__pycache__")
    assert files_of(workspace) == {
        path: each for path, each in earlier.items() if not path.startswith(rebuilt)
    }
    assert shown_rows(preview) == {"dist": "deleted", "node_modules": "deleted"}
    assert (
        told(preview)
        == told(applied)
        == [
            "Deleted, and has to be built or installed again: dist, node_modules",
            "Installed packages do not go back. To bring them in line, run: npm ci",
        ]
    )
    await engine.undo(applied)
    assert files_of(workspace) == cleaned


async def test_only_the_agents_changes_to_data_go_back_unless_others_are_named(engine, workspace, project):
    async with engine.turn() as checkpoint:
        write_files(workspace, {"data/raw/set.csv": "spoilt", "data/made/by-agent": ""})
    write_files(workspace, {"instance/app.cfg": "mine", "data/fetched/by-hand": ""})
    preview = await engine.preview(checkpoint.id)
    assert actions(preview) == {"data/raw/set.csv": "modify", "data/made/by-agent": "delete"}
    assert {each.path: each.since for each in preview.uncovered if each.pickable} == {
        "instance/app.cfg": "changed",
        "data/fetched/by-hand": "added",
    }
    assert told(preview) == []
    await engine.restore(checkpoint.id, paths=("instance/app.cfg",))
    assert (workspace / "instance/app.cfg").read_text() == "secret"


async def test_data_that_the_person_deleted_stays_deleted_by_the_dialogs_default(engine, workspace, project):
    async with engine.turn() as checkpoint:
        write_files(workspace, {"src/a.py": "b"})
    shutil.rmtree(workspace / "data")
    preview = await engine.preview(checkpoint.id, keep_others="auto")
    assert (actions(preview), told(preview)) == ({"src/a.py": "modify"}, [])


async def test_data_that_was_renamed_gets_its_name_back(engine, workspace, project):
    earlier = state_of(workspace)
    async with engine.turn() as checkpoint:
        (workspace / "data").rename(workspace / "datasets")
    await restore_and_undo(engine, checkpoint.id, earlier)


async def test_nothing_is_said_of_what_has_not_changed(engine, workspace, project):
    checkpoint = await engine.snapshot()
    await anyio.sleep(PAST_ONE_TICK)
    write_files(workspace, {"src/__pycache__/b.pyc": "", "tests/__pycache__/c.pyc": ""})
    preview = await engine.preview(checkpoint)
    assert (actions(preview), shown_rows(preview), told(preview)) == ({}, {}, [])
    assert {each.path: each.since for each in preview.uncovered}["dist"] == "same"


@only_on_linux
@without_budget
@pytest.mark.parametrize(
    ("script", "path", "since"),
    [
        ("rm -r data", "data", "deleted"),
        ("rm data/raw/set.csv", "data", "changed"),
        ("echo 3 >> data/raw/set.csv", "data", "changed"),
        ("cp -p src/a.py data/raw/set.csv", "data", "changed"),
        ("rm -r data; mkdir data", "data", "changed"),
        ("rm weights.bin", "weights.bin", "deleted"),
        ("truncate -s 0 weights.bin", "weights.bin", "changed"),
        ("rm -r data; sed -i /data/d .gitignore", "data", "deleted"),
    ],
)
async def test_a_change_to_what_is_not_stored_is_told_as_lost(
    engine, workspace, project, script, path, since
):
    async with engine.turn() as checkpoint:
        await anyio.sleep(PAST_ONE_TICK)
        subprocess.run(script, shell=True, cwd=workspace, check=True)
    preview = await engine.preview(checkpoint.id)
    assert shown_rows(preview) == {path: since}
    sentence = f"{since.title()}, and cannot come back because it was not stored: {path}"
    assert told(preview) == told(await engine.apply(preview)) == [sentence]


@without_budget
async def test_what_was_only_renamed_or_is_new_is_not_lost(engine, workspace, project):
    async with engine.turn() as checkpoint:
        await anyio.sleep(PAST_ONE_TICK)
        (workspace / "data").rename(workspace / "datasets")
        write_files(workspace, {"new.bin": bytes(2 * MIB), "dist/app.js": "built again"})
    preview = await engine.preview(checkpoint.id)
    assert "lost" not in [warning.code for warning in preview.warnings]
    assert {"new.bin": "added", "dist": "changed"}.items() <= shown_rows(preview).items()


def test_the_command_line_says_what_is_lost_before_and_after(cli, workspace):
    write_files(workspace, {".gitignore": RULES, "data/set": "1", "a": "1", "src/__pycache__/a.pyc": ""})
    write_files(cli.home, {"dsh-takeback/settings.json": '{"maxIgnoredFiles": 0}'})
    checkpoint = cli.snapshot()
    assert "data" not in cli("diff", checkpoint) + cli("restore", checkpoint, "--dry-run")
    shutil.rmtree(workspace / "data")
    lost = "Deleted, and cannot come back because it was not stored: data"
    for done in (cli.run("restore", checkpoint, "--dry-run"), cli.run("diff", checkpoint)):
        printed = done.stdout + done.stderr
        assert lost in printed and "Nothing to change" not in printed and "__pycache__" not in printed
    write_files(workspace, {"a": "2"})
    done = cli.run("restore", checkpoint, "--yes")
    assert (done.stdout + done.stderr).count(lost) == 2


def folders(**sizes):
    return {".gitignore": "/*/"} | {f"{name}/file": bytes(size) for name, size in sizes.items()}


@pytest.mark.settings(maxIgnoredBytes=1000)
async def test_the_smallest_folders_come_first_and_none_flips(engine, workspace):
    write_files(workspace, folders(a=600, b=300, c=350))
    assert await left_out(engine) == {"a"}
    write_files(workspace, folders(b=900, d=100))
    assert await left_out(engine) == {"a", "d"}
    write_files(workspace, folders(a=10, b=500))
    assert await left_out(engine) == {"a", "d"}


@pytest.mark.parametrize("settings", [{"maxIgnoredBytes": 1000}, {"maxIgnoredFiles": 10}])
async def test_a_folder_that_grows_past_the_budget_keeps_what_it_had(home, workspace, settings):
    write_files(workspace, folders(logs=100))
    async with open_engine(home, workspace, **settings) as engine:
        await engine.snapshot()
        write_files(workspace, {f"logs/{n // 4}/{n}": bytes(100) for n in range(32)})
        out = await left_out(engine)
        assert 4 < len(out) < 8 and await left_out(engine) == out
        async with engine.turn() as checkpoint:
            shutil.rmtree(workspace / "logs")
        preview = await engine.preview(checkpoint.id)
        assert "logs/file" in actions(preview) and set(shown_rows(preview)) == out


@only_on_linux
@pytest.mark.parametrize("restarts", [False, True])
async def test_a_folder_over_the_budget_is_not_walked_again(home, workspace, monkeypatch, restarts):
    write_files(workspace, {".gitignore": "data/"} | {f"data/{n}/file": "" for n in range(50)})
    listed, listing = [], weighing.storable_in

    def counting(root, policy, folder, **options):
        listed.append(folder)
        return listing(root, policy, folder, **options)

    monkeypatch.setattr(weighing, "storable_in", counting)
    for run in range(1 + restarts):
        async with open_engine(home, workspace, maxIgnoredFiles=20) as engine:
            for number in range(3):
                write_files(workspace, {f"code{run}{number}": "", f"data/new{run}{number}": ""})
                assert await left_out(engine) == {"data"}
    assert listed.count(b"data") == 1 and len(listed) < 20


async def test_a_lower_or_higher_budget_applies_to_the_next_snapshot(home, workspace):
    write_files(workspace, folders(a=600, b=300))
    for budget, expected in [(1000, set()), (500, {"a"}), (0, {"a", "b"}), (1000, set())]:
        async with open_engine(home, workspace, maxIgnoredBytes=budget) as engine:
            assert await left_out(engine) == expected


@pytest.mark.settings(maxWorkspaceFiles=10, maxWorkspaceBytes=1000)
async def test_ignored_data_does_not_count_towards_the_workspaces_limits(engine, workspace):
    write_files(workspace, {".gitignore": "data/"} | {f"data/{n}": bytes(100) for n in range(30)})
    for _ in range(2):
        assert await left_out(engine) == set()
        write_files(workspace, {"data/more": bytes(2000)})


async def test_a_build_folder_is_stored_unless_git_ignores_it(engine, workspace):
    files = ["build/script.sh", "dist/app.js", "data/dist/x", "data/env/pyvenv.cfg", "data/env/lib/y"]
    files += ["data/coverage/1.bed", "data/obj/x", "media/target/y"]
    write_files(workspace, dict.fromkeys(files, "") | {".gitignore": "/dist/\ndata/\nmedia/*\nobj/"})
    assert await left_out(engine) == {"dist", "data/obj", "data/env"}


@pytest.mark.settings(maxIgnoredBytes=1000)
async def test_data_that_is_named_like_build_output_needs_room_too(engine, workspace):
    write_files(workspace, {".gitignore": "data/", "data/small": "1", "data/target/large": bytes(2000)})
    assert await left_out(engine) == {"data/target"}


@only_on_linux
@pytest.mark.settings(maxIgnoredFiles=20)
async def test_many_new_files_do_not_push_out_those_that_are_stored(engine, workspace):
    write_files(workspace, {".gitignore": "data/", "data/labels": "only copy"})
    await agent(engine, "cd data; seq 30 | xargs touch")
    await engine.restore(await agent(engine, "rm -r data"), keep_others="auto")
    assert (workspace / "data/labels").read_text() == "only copy"


@only_on_linux
async def test_a_file_returns_that_was_deleted_after_it_had_left_coverage(engine, workspace):
    write_files(workspace, {"build/release.sh": "stored", ".gitignore": ""})
    earlier, checkpoint = state_of(workspace), await agent(engine, "echo build/ > .gitignore")
    await agent(engine, "rm -r build")
    await restore_and_undo(engine, checkpoint, earlier, keep_others="auto")


@only_on_linux
@pytest.mark.settings(maxFileBytes=5000, maxIgnoredFiles=10)
@pytest.mark.parametrize(
    ("script", "copy"),
    [
        ("gzip big.csv", "big.csv.gz"),
        ("tar czf x.tgz data; rm -r data", "x.tgz"),
        ("cp -r data x; rm -r data", "x/1"),
    ],
)
async def test_what_may_be_the_last_copy_of_lost_data_stays(engine, workspace, script, copy):
    write_files(
        workspace, {".gitignore": "data/", "big.csv": bytes(9000)} | {f"data/{n}": "" for n in range(100)}
    )
    preview = await engine.preview(await agent(engine, f"{script}; touch new.py"), keep_others="auto")
    assert (actions(preview), reasons(preview)[copy]) == ({"new.py": "delete"}, "moved")


@only_on_linux
@pytest.mark.parametrize("ending", ["close", "crash"])
async def test_a_deleted_database_returns_with_the_persons_rows(engine, workspace, program, ending):
    write_files(workspace, {".gitignore": "instance/", "instance/.keep": ""})
    program("instance/a.db").add(1).close()
    async with engine.turn() as checkpoint:
        program("instance/a.db").add(2).close()
    getattr(program("instance/a.db").add(4), ending)()
    await agent(engine, "rm -r instance")
    applied = await engine.restore(checkpoint.id, keep_others="auto")
    assert rows_in(workspace / "instance/a.db") == 7
    await engine.restore(operation_id=applied.operation_id)
    assert not (workspace / "instance/a.db").exists()


async def test_to_name_an_ignored_folder_takes_back_what_is_in_it(engine, workspace, project):
    checkpoint = await engine.snapshot()
    write_files(workspace, {"data/raw/set.csv": "", "instance/app.cfg": ""})
    assert actions(await engine.preview(checkpoint, paths=("data",))) == {"data/raw/set.csv": "modify"}


async def test_an_absolute_pattern_holds_in_its_workspace(home, workspace):
    write_files(workspace, {"data/secret": "", "other/data/file": ""})
    async with open_engine(home, workspace, baseExcludes=[f"{workspace}/data/"]) as engine:
        assert await left_out(engine) == {"data"}


@pytest.mark.parametrize("config", [None, "[core]\n\texcludesFile = ~/mine\n"])
async def test_the_global_ignore_file_counts(engine, workspace, tmp_path, monkeypatch, config):
    monkeypatch.setenv("HOME", str(user := tmp_path / "user"))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    write_files(
        user, {".gitconfig": config or "", "mine" if config else ".config/git/ignore": "dist/\n.idea/"}
    )
    git(workspace, "init")
    write_files(workspace, {"dist/app.js": "", ".idea/workspace.xml": "1"})
    checkpoint = await engine.snapshot()
    write_files(workspace, {".idea/workspace.xml": "2"})
    assert reasons(await engine.preview(checkpoint)) == {
        "dist": "ignored-folder",
        ".idea/workspace.xml": "ignored",
    }


async def test_one_notice_tells_of_data_over_the_budget(home, workspace):
    write_files(workspace, folders(large=2000, small=10))
    notices = []
    for _ in range(2):
        async with open_engine(home, workspace, maxIgnoredBytes=1000) as engine:
            for _ in range(2):
                async with engine.turn():
                    pass
        notices += [event.problem for event in engine.events if isinstance(event, Problem)]
    assert [(each.code, each.values["paths"]) for each in notices] == [("over-budget", "large")]


@pytest.mark.settings(maxFileBytes=10)
async def test_a_file_that_is_only_named_like_a_cache_is_missed(engine, workspace):
    write_files(workspace, {"bin/coverage": bytes(20)})
    checkpoint = await engine.snapshot()
    (workspace / "bin/coverage").unlink()
    assert shown_rows(await engine.preview(checkpoint)) == {"bin/coverage": "deleted"}


@only_on_linux
async def test_a_file_becomes_a_folder_while_new_data_comes_in_beside_it(engine, workspace):
    write_files(workspace, {".gitignore": "data/", "notes": "a file"})
    await engine.snapshot()
    (workspace / "notes").unlink()
    write_files(workspace, {"notes/inner": "only copy", "data/set": ""})
    earlier = state_of(workspace)
    await restore_and_undo(engine, await agent(engine, "rm -r notes"), earlier)
