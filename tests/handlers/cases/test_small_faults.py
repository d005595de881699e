"""A fault costs only what it really breaks."""

import os
import signal
import subprocess

import anyio
import psutil
import pytest

from dsh_takeback.adapters.notice import HostError
from dsh_takeback.adapters.system import programs
from dsh_takeback.handlers.core.errors import NoCheckpoint, Unavailable
from dsh_takeback.handlers.scan import cache
from tests.cases import EARLIER, LATER, git_that_first_runs, lay_out, restore_and_undo, stores_in
from tests.command import PROGRAM
from tests.engine import Engine, actions, open_engine, reasons
from tests.folders import git, state_of, write_files
from tests.systems import only_on_linux

MENDABLE = {
    "no generation": lambda store: (store / "generation").unlink(),
    "no HEAD": lambda store: (store / "HEAD").unlink(),
    "config": lambda store: (store / "config").write_text("[[["),
    "description": lambda store: (store / "takeback.json").write_bytes(b"\xff"),
    "no description": lambda store: (store / "takeback.json").unlink(),
}


@pytest.mark.parametrize("damage", MENDABLE)
def test_a_store_whose_snapshots_are_whole_is_mended_in_place(cli, workspace, damage):
    lay_out(workspace, EARLIER)
    checkpoint = cli.snapshot()
    MENDABLE[damage](*stores_in(cli.home))
    lay_out(workspace, LATER)
    assert cli.run("snapshot").stderr == ""
    cli("restore", checkpoint, "--yes")
    assert state_of(workspace) == EARLIER and not list(cli.home.rglob("*.damaged-*"))


@only_on_linux
@pytest.mark.parametrize("fault", ["missing", "not executable"])
async def test_a_git_that_cannot_start_for_one_message_costs_that_checkpoint(
    home, workspace, tmp_path, monkeypatch, fault
):
    monkeypatch.setenv("PATH", git_that_first_runs(tmp_path / "bin", "").partition(os.pathsep)[0])
    monkeypatch.setattr(programs, "_GIT_ELSEWHERE", ())
    lay_out(workspace, EARLIER)
    async with open_engine(home, workspace) as engine:
        checkpoint = await engine.snapshot()
        # As after a clean-up, when the cache is checked with git first.
        (await engine.workspace.find_store()).raise_generation()
        script = (program := tmp_path / "bin/git").read_text()
        program.unlink() if fault == "missing" else program.chmod(0o600)
        with pytest.raises(Unavailable, match="git"):
            await engine.snapshot()
        program.write_text(script)
        program.chmod(0o755)
        lay_out(workspace, LATER)
        await restore_and_undo(engine, checkpoint, EARLIER)


@pytest.mark.parametrize("packed", [False, True])
async def test_damage_costs_only_the_checkpoints_that_it_touches(engine, workspace, home, packed):
    versions, checkpoints = [os.urandom(5000) for _ in range(3)], []
    for content in versions:
        write_files(workspace, {"a": content, "shared": "by all"})
        checkpoints.append(await engine.snapshot())
    if packed:
        await engine.compact()
    for pack in home.glob("dsh-takeback/stores/*/objects/pack/*.pack"):
        pack.chmod(0o600)
        pack.write_bytes(pack.read_bytes().replace(versions[1][100:200], bytes(100)))

    await engine.snapshot()

    with pytest.raises(NoCheckpoint, match="damaged"):
        await engine.preview(checkpoints[1])
    await engine.compact()
    for number in (0, 2):
        await engine.restore(checkpoints[number])
        assert (workspace / "a").read_bytes() == versions[number]
    git(*stores_in(home), "fsck")
    (aside,) = home.glob("dsh-takeback/stores/*.damaged-*")
    assert len(git(aside, "for-each-ref").splitlines()) == 3


@pytest.mark.parametrize("limit", [{"maxWorkspaceFiles": 50}, {"maxWorkspaceBytes": 5000}], ids=str)
@pytest.mark.parametrize("hint", [False, True])
async def test_past_a_limit_what_was_stored_still_goes_back(home, workspace, limit, hint):
    write_files(workspace, {"src/edited": "earlier", "src/deleted": "earlier"})
    async with open_engine(home, workspace, hint=hint, **limit) as engine:
        async with engine.turn() as checkpoint:
            write_files(workspace, {f"src/downloads/{number}": bytes(100) for number in range(100)})
            write_files(workspace, {"src/edited": "later", "small/added": "new"})
            (workspace / "src/deleted").unlink()
        assert actions(await engine.preview(checkpoint.id, paths=("src/edited",))) == {"src/edited": "modify"}
        before, preview = state_of(workspace), await engine.preview(checkpoint.id)
        assert actions(preview) == {"src/edited": "modify", "src/deleted": "restore", "small/added": "delete"}
        assert reasons(preview) == {"src/downloads": "over-limit"}
        applied = await engine.apply(preview)
        assert (workspace / "src/edited").read_text() == "earlier"
        await engine.undo(applied)
        assert state_of(workspace) == before


@only_on_linux
async def test_a_second_process_that_hangs_is_ended_and_replaced(home, workspace, monkeypatch):
    monkeypatch.setattr(cache, "_WORTH_A_SECOND_CORE", 0)
    # Enough folders for the second process to get a share.
    write_files(workspace, {f"{number}/file": "" for number in range(1000)})
    others = set(psutil.Process().children())
    async with open_engine(home, workspace, hint=True) as engine:
        await engine.snapshot()
        [hung] = set(psutil.Process().children()) - others
        hung.send_signal(signal.SIGSTOP)
        with anyio.fail_after(30):
            while hung.is_running():
                checkpoint = await engine.snapshot()
        write_files(workspace, {"7/file": "later"})
        assert actions(await engine.preview(checkpoint)) == {"7/file": "modify"}
        await engine.snapshot()
        assert len(set(psutil.Process().children()) - others) == 1


async def test_a_git_failure_while_attributing_is_not_remembered(home, workspace, tmp_path, monkeypatch):
    broken = tmp_path / "broken"
    script = f'case "$*" in *diff-tree*) [ -e {broken} ] && exit 1; esac'
    monkeypatch.setenv("PATH", git_that_first_runs(tmp_path / "bin", script))
    async with open_engine(home, workspace) as engine:
        broken.touch()
        async with engine.turn() as checkpoint:
            write_files(workspace, {"a": "agent"})
        broken.unlink()
        assert [change.by for change in (await engine.preview(checkpoint.id)).changes] == ["agent"]


async def test_a_host_that_refuses_to_finish_a_crashed_recall_stops_no_checkpoint(
    engine, workspace, monkeypatch
):
    async def refuse(*_):
        raise HostError("refused", "No.")

    checkpoint = await engine.snapshot()
    write_files(workspace, {"a": "added"})
    applied = await engine.restore(checkpoint)
    crashed = {"state": "switching", "scope": "both", "session_id": "one", "message_id": "m"}
    engine.context.catalog.operations.update({"id": applied.operation_id}, **crashed)
    monkeypatch.setattr(engine.context.host, "version", "0.2.1")
    monkeypatch.setattr(engine.context.host, "find_fork", refuse)

    await engine.snapshot()

    assert "refused to finish" in engine.context.problems.current()[0].message
    await engine.undo(applied)
    assert (workspace / "a").read_text() == "added"


@only_on_linux
async def test_many_workspaces_share_a_few_inotify_instances(home, tmp_path):
    def instances():
        return sum(
            "inotify" in os.path.realpath(f"/proc/self/fd/{name}") for name in os.listdir("/proc/self/fd")
        )

    before, taken = instances(), {}
    async with open_engine(home, tmp_path) as first:
        for number in range(20):
            write_files(folder := tmp_path / f"project{number}", {"a": "earlier"})
            engine = Engine(first.app, folder, [])
            engine.workspace._locked.use_hint = True
            taken[engine] = await engine.snapshot()
        for engine, checkpoint in taken.items():
            write_files(engine.folder, {"a": "later"})
            assert actions(await engine.preview(checkpoint)) == {"a": "modify"}
            assert instances() - before <= 8


@only_on_linux
@pytest.mark.parametrize("is_known", [True, False], ids=["known", "new"])
def test_a_snapshot_of_an_outer_workspace_waits_for_the_recall_of_an_inner_one(
    cli, workspace, tmp_path, is_known
):
    (inner := workspace / "inner").mkdir()
    lay_out(inner, EARLIER)
    checkpoint = cli.snapshot("-C", inner)
    if is_known:
        cli.snapshot()
    lay_out(inner, LATER)
    outer = f"{PROGRAM} snapshot -C {workspace} --label outer"
    action = f"({outer}; touch {tmp_path}/ended) > /dev/null & sleep 3"
    cli("restore", checkpoint, "--yes", "-C", inner, matching="os.rename.*/edited", at=1, action=action)
    subprocess.run(f"while [ ! -e {tmp_path}/ended ]; do sleep 0.05; done", shell=True, timeout=60)

    lay_out(inner, {})
    cli("restore", cli.json("list")["items"][-1]["id"], "--yes")
    assert state_of(inner) == EARLIER


def test_what_a_killed_recall_left_in_an_inner_workspace_is_not_stored_by_the_outer(cli, workspace):
    (inner := workspace / "inner").mkdir()
    cli.snapshot()
    lay_out(inner, EARLIER)
    checkpoint = cli.snapshot("-C", inner)
    lay_out(inner, LATER)
    cli.run("restore", checkpoint, "--yes", "-C", inner, matching="os.rename.*/edited", at=1)
    outer = cli.snapshot()
    cli("list", "-C", inner)
    cli("restore", outer, "--yes")
    assert not any(b".takeback" in path for path in state_of(workspace))
