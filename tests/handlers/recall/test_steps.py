"""The checkpoints of steps, and whose each change is."""

import os

import anyio
import pytest

from dsh_takeback.adapters import notes
from dsh_takeback.adapters.events import StepStarted, ToolEnded
from dsh_takeback.handlers.core.errors import NoCheckpoint, Stale
from dsh_takeback.handlers.core.ids import now
from tests.engine import PAST_ONE_TICK, actions, open_engine, reasons
from tests.folders import state_of, write_files
from tests.handlers.recall.test_choices import attribution, numbered
from tests.housekeeping import KB, bytes_in, open_keeper
from tests.systems import only_on_linux


@pytest.fixture(params=[True, False], ids=["hint", "scan"])
async def engine(request, tmp_path, workspace):
    async with open_engine(tmp_path / "home", workspace, hint=request.param) as engine:
        yield engine


async def write_in_step(engine, contents, **fields):
    async with engine.step(**fields) as step_id:
        write_files(engine.folder, contents)
    return step_id


async def test_every_step_gives_back_the_exact_state_before_it(engine, workspace):
    write_files(workspace, {".gitignore": "dist/\n", "dist/app.js": "built"})
    await anyio.sleep(PAST_ONE_TICK)
    states = {}
    async with engine.turn(shell=False):
        for number, path in enumerate(["a", "new/deep/b", None, "dist/app.js", "a", "dist/app.js", None]):
            before = state_of(workspace)
            states[await write_in_step(engine, {path or "shell": str(number)}, writes=path)] = before
    for step_id, state in states.items():
        applied = await engine.apply(await engine.preview_step(step_id, keep_others=True))
        assert state_of(workspace) == state
        await engine.undo(applied)


@pytest.mark.parametrize("named", ["code", None])
async def test_an_edit_while_the_model_thinks_is_kept_although_a_tool_then_writes_the_file(
    engine, workspace, named
):
    write_files(workspace, {"code": numbered()})
    async with engine.turn(shell=False) as checkpoint:
        write_files(workspace, {"code": numbered(line25="hand"), "sub/notes": "hand"})
        await write_in_step(engine, {"code": numbered(line2="agent", line25="hand")}, writes=named)
    assert attribution(await engine.preview(checkpoint.id)) == {"code": "mixed", "sub/notes": "outside"}
    await engine.restore(checkpoint.id, keep_others="auto")
    assert (workspace / "code").read_text() == numbered(line25="hand")


async def test_a_tool_that_names_a_file_is_not_blamed_for_others(engine):
    async with engine.turn(shell=False) as checkpoint:
        await write_in_step(engine, {"named": "1", "beside": "2"}, writes="named")
        await write_in_step(engine, {"meanwhile": "3"}, effect="reads")
    expected = {"named": "agent", "beside": "outside", "meanwhile": "outside"}
    assert attribution(await engine.preview(checkpoint.id)) == expected


async def test_an_edit_between_a_commands_end_and_the_snapshot_is_not_its_doing(engine, workspace):
    async with engine.turn(shell=False) as checkpoint:
        call = await engine.tool()
        write_files(workspace, {"made": "1"})
        await engine.tell(ToolEnded, time=now(), **call)
        await anyio.sleep(PAST_ONE_TICK)
        write_files(workspace, {"mine": "2"})
        await engine.tell(StepStarted)
    assert attribution(await engine.preview(checkpoint.id)) == {"made": "agent", "mine": "outside"}


async def test_an_edit_while_a_command_awaits_approval_is_not_its_doing(engine, workspace):
    async with engine.turn(shell=False) as checkpoint:
        call = await engine.tool(step_id="step")
        write_files(workspace, {"mine": "1"})
        await engine.tool(**call)
        write_files(workspace, {"made": "2"})
    assert attribution(await engine.preview(checkpoint.id)) == {"made": "agent", "mine": "outside"}


async def test_a_tool_that_passed_unseen_makes_its_changes_unknown_and_not_the_persons(engine, workspace):
    async with engine.turn(shell=False) as checkpoint:
        write_files(workspace, {"whose": "?"})
        await engine.tell(ToolEnded, call_id="unseen", time=now())
    preview = await engine.preview(checkpoint.id, keep_others="auto")
    assert (attribution(preview), preview.keep_others) == ({"whose": "unknown"}, False)


async def test_one_step_or_turn_goes_back_by_itself_and_an_overlap_stays(engine, workspace):
    write_files(workspace, {"code": numbered()})
    async with engine.turn(shell=False) as first:
        await write_in_step(engine, {"code": numbered(line2="one")})
        second = await write_in_step(engine, {"code": numbered(line2="one", line15="two"), "both": "2"})
    async with engine.turn():
        write_files(
            workspace, {"code": numbered(line2="one", line15="two", line28="3"), "both": "3", "later": ""}
        )
    preview = await engine.preview_step(second, only=True)
    assert (preview.scope, reasons(preview)) == ("files", {"both": "conflict", "later": "kept"})
    await engine.apply(preview)
    assert (workspace / "code").read_text() == numbered(line2="one", line28="3")
    await engine.restore(first.id, only=True)
    assert (workspace / "code").read_text() == numbered(line28="3")


@pytest.mark.parametrize("rules", ["", "*.log"])
async def test_a_log_that_a_job_appends_to_makes_a_plan_stale_only_if_it_is_chosen(engine, workspace, rules):
    def append():
        with (workspace / "server.log").open("a") as log:
            log.write("request\n")

    write_files(workspace, {".gitignore": rules})
    async with engine.turn(shell=False, job=True) as checkpoint:
        for name in "ab":
            async with engine.step():
                write_files(workspace, {name: "agent"})
                append()
            append()
    chosen = await engine.preview(checkpoint.id, paths=("server.log",))
    assert attribution(chosen) == {"server.log": "job"}
    append()
    with pytest.raises(Stale, match=r"server\.log"):
        await engine.apply(chosen)
    for choices in [{"keep_others": "auto"}, {"skip": ("server.log",)}, *[{}] * bool(rules)]:
        preview = await engine.preview(checkpoint.id, **choices)
        assert actions(preview) == {"a": "delete", "b": "delete"}
        append()
        await engine.undo(await engine.apply(preview))


async def test_a_large_file_that_changes_at_every_step_is_not_stored_each_time(engine, workspace, tmp_path):
    size = 2 << 20
    write_files(workspace, {"big": (original := os.urandom(size))})
    async with engine.turn(shell=False) as checkpoint:
        steps = [await write_in_step(engine, {"big": os.urandom(size), "n": str(n)}) for n in range(10)]
        rested = (workspace / "big").read_bytes()
        steps += [await write_in_step(engine, {"n": name}) for name in "xy"]
        await write_in_step(engine, {"big": os.urandom(size)})
        await write_in_step(engine, {"big": os.urandom(size)})
    assert bytes_in(tmp_path / "home") < 6 * size
    preview = await engine.preview_step(steps[5])
    assert (actions(preview), reasons(preview)) == ({"n": "modify"}, {"big": "changed-often"})
    await engine.apply(await engine.preview_step(steps[-1], keep_others=True))
    assert (workspace / "big").read_bytes() == rested
    await engine.restore(checkpoint.id, keep_others=True)
    assert (workspace / "big").read_bytes() == original


async def test_a_step_that_a_tool_overtook_says_so_and_names_the_one_before(tmp_path, workspace):
    async with open_keeper(tmp_path / "home", workspace) as engine, engine.turn(shell=False):
        first = await engine.tool(step_id="first", opens_step=True)
        del first["opens_step"]
        await engine.tell(ToolEnded, time=now(), **first)
        await engine.set(gateTimeoutMs=1)
        async with anyio.create_task_group() as tasks, engine.workspace.lock():
            tasks.start_soon(engine.tell, StepStarted)
            await anyio.wait_all_tasks_blocked()
            await engine.tool(step_id="second", opens_step=True)
        with pytest.raises(NoCheckpoint, match=r"A tool had to run.*is first"):
            await engine.preview_step("second", fallback_id="first")


async def test_under_the_limit_steps_go_first_and_it_stays_known_who_changed_what(tmp_path, workspace):
    async with open_keeper(tmp_path / "home", workspace) as keeper:
        checkpoints, steps = [], []
        for turn in range(3):
            async with keeper.turn(shell=False) as checkpoint:
                checkpoints.append(checkpoint.id)
                steps += [await write_in_step(keeper, {"data": os.urandom(100 * KB)}) for _ in range(6)]
            write_files(workspace, {f"mine{turn}": "hand"})
        await keeper.set(maxStoreBytes=900 * KB)
        await keeper.clean()
        assert (keeper.ready(), bytes_in(keeper.store) < 900 * KB) == (checkpoints, True)
        with pytest.raises(NoCheckpoint, match="dropped"):
            await keeper.preview_step(steps[1])
        await keeper.restore(checkpoints[0], keep_others=True)
        assert sorted(path.name for path in workspace.iterdir()) == ["mine0", "mine1", "mine2"]


async def test_steps_go_with_their_message(tmp_path, workspace):
    async with open_keeper(tmp_path / "home", workspace) as keeper:
        async with keeper.turn(shell=False) as checkpoint:
            for content in (b"half-way secret", b"done"):
                await write_in_step(keeper, {"a": content})
        await keeper.snapshot()
        assert keeper.holds(b"half-way secret")
        await keeper.drop(checkpoint.id)
        await keeper.compact()
        assert (keeper.holds(b"half-way secret"), keeper.context.catalog.steps.all()) == (False, [])


@only_on_linux
async def test_a_folders_mode_and_a_file_in_it_can_be_skipped_apart(engine, workspace):
    write_files(workspace, {"folder/a": "1"})
    checkpoint = await engine.snapshot()
    write_files(workspace, {"folder/a": "2", "new/b": "", "new/c": ""})
    (workspace / "folder").chmod(0o700)
    assert set(actions(await engine.preview(checkpoint, skip=("folder/a", "new/b")))) == {"folder", "new/c"}
    assert set(actions(await engine.preview(checkpoint, paths=("folder",), skip=("folder",)))) == {"folder/a"}


async def test_the_model_hears_the_net_change_of_several_recalls(engine, workspace):
    def note():
        return notes.unread(engine.context.state.root, "one").text

    async with engine.turn() as checkpoint:
        write_files(workspace, {"first.txt": "1", "second.txt": "2"})
    one = await engine.restore(checkpoint.id, paths=("first.txt",))
    two = await engine.restore(checkpoint.id)
    assert "first.txt, second.txt" in note()
    await engine.undo(two)
    assert "first.txt" in note() and "second.txt" not in note()
    await engine.undo(one)
    assert note() == ""
