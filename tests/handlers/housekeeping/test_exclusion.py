"""What is excluded leaves the stores: at once if no checkpoint has it, and otherwise on request."""

import itertools
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from dsh_takeback.adapters.events import SessionOpened
from dsh_takeback.handlers.core.errors import Stale
from tests.engine import actions, reasons
from tests.folders import write_files
from tests.forked import KILLED
from tests.housekeeping import open_keeper
from tests.traces import files_holding


async def remove(keeper):
    return await keeper.call("excludes/remove", version=(await keeper.call("excludes/held"))["version"])


async def history(keeper):
    """Two turns, a recall and a named checkpoint, with three versions of a secret."""
    write_files(keeper.folder, {"secrets/payroll": "hush 1", "a": "first"})
    async with keeper.turn() as first:
        write_files(keeper.folder, {"secrets/payroll": "hush 2", "a": "second"})
    async with keeper.turn():
        write_files(keeper.folder, {"secrets/payroll": "hush 3", "a": "third"})
    (keeper.folder / "secrets/payroll").chmod(0o600)
    applied = await keeper.restore(first.id)
    await keeper.snapshot("Named")
    await keeper.call("excludes/write", text="secrets/")
    return first, applied


@pytest.mark.parametrize(
    ("operation", "fields"),
    [
        ("excludes/write", {"text": "key"}),
        ("excludes/add", {"fileId": b"key".hex()}),
        ("settings/update", {"changes": {"baseExcludes": ["key"]}}),
    ],
)
async def test_the_snapshot_of_an_opened_session_gives_up_what_is_then_excluded(keeper, operation, fields):
    write_files(keeper.folder, {"key": "hush", "a": "kept"})
    await keeper.recall.handle(SessionOpened("one", str(keeper.folder)))
    assert keeper.holds(b"hush")
    await keeper.call(operation, **fields)
    assert keeper.workspace.next_base, "The next message would have to read every file."
    await keeper.message()
    assert keeper.holds(b"kept") and not keeper.holds(b"hush")


async def test_what_only_the_end_of_a_turn_holds_goes_unasked_and_a_checkpoint_keeps_its_own(keeper):
    write_files(keeper.folder, {"secrets/old": "checkpointed"})
    async with keeper.turn() as checkpoint:
        write_files(keeper.folder, {"secrets/new": "hush", "a": "added"})
    await keeper.call("excludes/write", text="secrets/")
    assert keeper.holds(b"checkpointed") and not keeper.holds(b"hush")
    assert [(each.path, each.by) for each in (await keeper.preview(checkpoint.id)).changes] == [
        ("a", "agent")
    ]


async def test_removal_says_what_goes_and_leaves_no_trace_of_it(keeper, home):
    first, applied = await history(keeper)
    [held] = (await keeper.call("excludes/held"))["items"]
    assert (held["checkpoints"], held["files"], held["paths"]) == (4, 1, ["secrets"])
    ready = keeper.ready()
    assert (await remove(keeper))["failed"] == []
    assert keeper.ready() == ready and (await keeper.call("excludes/held"))["items"] == []
    assert not keeper.holds(b"hush") and not keeper.holds(b"payroll")
    assert files_holding(home, b"payroll") == []
    await keeper.undo(applied)
    assert (keeper.folder / "a").read_text() == "third"
    # The path was not covered, which is not the same as absent.
    await keeper.call("excludes/write", text="")
    preview = await keeper.preview(first.id)
    assert (actions(preview), reasons(preview)) == ({"a": "modify"}, {"secrets": "excluded"})
    assert preview.changes[0].by == "agent"


async def test_a_lost_catalog_is_rebuilt_after_a_removal(home, workspace):
    async with open_keeper(home, workspace) as keeper:
        first, _ = await history(keeper)
        await remove(keeper)
        before = [(each, keeper.row(each).label, keeper.row(each).kind) for each in keeper.ready()]
    keeper.context.state.catalog.unlink()
    async with open_keeper(home, workspace) as keeper:
        await keeper.call("storage/list")
        assert [(each, keeper.row(each).label, keeper.row(each).kind) for each in keeper.ready()] == before
        write_files(workspace, {"a": "later"})
        assert (await keeper.files_at(first))["a"] == b"first"


async def test_nothing_is_removed_by_a_list_that_the_person_was_not_shown(keeper):
    await history(keeper)
    held = await keeper.call("excludes/held")
    keeper.context.state.excludes.write_text("*")
    with pytest.raises(Stale):
        await keeper.call("excludes/remove", version=held["version"])
    assert keeper.holds(b"hush 1") and keeper.holds(b"second")


async def test_running_work_keeps_its_checkpoint_whole_and_that_is_said(keeper):
    await history(keeper)
    write_files(keeper.folder, {"key": "in use"})
    async with keeper.turn():
        await keeper.call("excludes/write", text="secrets/\nkey")
        [failure] = (await remove(keeper))["failed"]
        assert failure["code"] == "busy" and keeper.holds(b"in use") and not keeper.holds(b"hush")
    assert (await remove(keeper))["failed"] == [] and not keeper.holds(b"in use")


async def test_an_unfinished_recall_keeps_all_that_it_may_need(keeper):
    _, applied = await history(keeper)
    keeper.context.catalog.operations.update({"id": applied.operation_id}, state="switching")
    [failure] = (await remove(keeper))["failed"]
    assert failure["code"] == "busy" and keeper.holds(b"hush 3")


KILLED_REMOVAL = """
import anyio, itertools, os, pathlib, signal, sys
from tests.housekeeping import open_keeper

async def main(home, folder, step):
    async with open_keeper(pathlib.Path(home), pathlib.Path(folder)) as keeper:
        version, steps = (await keeper.call("excludes/held"))["version"], itertools.count(1)
        def kill_at_step(event, arguments):
            if event in ("os.rename", "subprocess.Popen") and next(steps) == int(step):
                os.kill(os.getpid(), 9)
        sys.addaudithook(kill_at_step)
        await keeper.call("excludes/remove", version=version)

anyio.run(main, *sys.argv[1:])
"""


async def test_a_killed_removal_harms_no_checkpoint_and_the_next_finishes_it(home, workspace):
    async with open_keeper(home, workspace) as keeper:
        write_files(workspace, {"key": "hush", "a": "first"})
        first = await keeper.snapshot()
        write_files(workspace, {"a": "second"})
        await keeper.snapshot()
        await keeper.call("excludes/write", text="key")
    start = shutil.copytree(home, home.with_name("start"))
    for step in itertools.count(1):
        shutil.rmtree(home)
        shutil.copytree(start, home)
        command = [sys.executable, "-c", KILLED_REMOVAL, home, workspace, str(step)]
        if (code := subprocess.run(command, cwd=Path(__file__).parents[3]).returncode) != KILLED:
            assert code == 0 and step > 8
            return
        async with open_keeper(home, workspace) as keeper:
            assert (await remove(keeper))["failed"] == [] and not keeper.holds(b"hush")
            write_files(workspace, {"a": "later"})
            assert await keeper.files_at(first) == {"key": b"hush", "a": b"first"}
