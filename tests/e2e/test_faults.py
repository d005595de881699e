"""Whatever happens to the plugin, DSH keeps running and no message is lost."""

import json
import os
import signal
from pathlib import Path

import anyio
import pytest

from dsh_takeback.handlers.core.errors import Busy
from dsh_takeback.plugin.demo.client import CallFailed, eventually
from tests.e2e.hosting import (
    assert_agent_works,
    codes_of,
    files_in,
    is_running,
    plugin_row,
    python_that_first_runs,
    run_cli,
    sidecars_of,
    signal_sidecar,
    until_exists,
)
from tests.support.steps import Pause, bash, write

on_one_host = pytest.mark.hosts("0.2.1")

KILL_AT_FORK = """
import { existsSync, readFileSync, rmSync } from 'node:fs'
export function apply(ctx) {
  ctx.on('session/created', ({ header }) => {
    if (!header.parentSession || !existsSync(PID_FILE)) return
    process.kill(Number(readFileSync(PID_FILE, 'utf8')), 'SIGKILL')
    rmSync(PID_FILE)
  })
}
"""


async def until_tool_is_called(session):
    async def called():
        return any(event["type"] == "tool/call" for event in await session.log())

    await eventually(called)


@pytest.mark.hosts("0.1.5", "0.2.1")
async def test_a_crash_fails_that_checkpoint_and_the_sidecar_comes_back(new_dsh, workspace):
    dsh = await new_dsh()
    session = await dsh.new_session(workspace)
    signal_sidecar(dsh, signal.SIGSTOP)
    pause = Pause()
    lost = await session.start("during the crash", write("a.txt", "A"), pause, "Done.")
    await until_tool_is_called(session)
    assert files_in(workspace) == {}

    signal_sidecar(dsh, signal.SIGKILL)
    await pause.reached()
    assert (await session.checkpoint(lost))["state"] == "failed"
    pause.release()
    await session.idle()

    with pytest.raises(CallFailed, match="409 no-checkpoint"):
        await session.preview(lost)
    await session.recall(await session.send("afterwards", write("b.txt", "B")), scope="files")
    assert sorted(files_in(workspace)) == ["a.txt"]
    fork = dsh.session((await session.recall(lost, scope="conversation"))["sessionId"])
    assert await fork.message_ids() == []
    log = (dsh.state / "takeback.log").read_text()
    assert "sidecar.restarted" in log and session.id not in log and "during the crash" not in log


@pytest.mark.hosts("0.1.5", "0.2.1")
async def test_a_recall_that_crashes_once_its_fork_exists_is_finished(new_dsh, workspace, tmp_path):
    source = KILL_AT_FORK.replace("PID_FILE", json.dumps(str(tmp_path / "pid")))
    dsh = await new_dsh(patches=[plugin_row(tmp_path, "killer", source)])
    session = await dsh.new_session(workspace)
    await session.send("first turn")
    message = await session.send("second turn", write("a.txt", "A"))
    (tmp_path / "pid").write_text(str(*sidecars_of(dsh)))

    with pytest.raises(CallFailed, match="503 unavailable"):
        await session.recall(message)

    async def archived():
        return session.id in await dsh.archived()

    await eventually(archived)
    [fork] = [dsh.session(other) for other in await dsh.sessions() if other != session.id]
    await fork.send("go on")
    assert list((await fork.messages()).values()) == ["first turn", "go on"]
    assert files_in(workspace) == {}


@on_one_host
async def test_the_next_sidecar_knows_which_work_goes_on_and_which_has_ended(new_dsh, workspace):
    async def restore():
        return await run_cli(dsh, workspace, "restore", checkpoint, "--yes")

    async def restored():
        return (await restore()).returncode == 0

    dsh = await new_dsh()
    serving, talking = await dsh.new_session(workspace), await dsh.new_session(workspace)
    message = await serving.send("serve", bash("touch up; sleep 600", background=True))
    checkpoint = (await serving.checkpoint(message))["id"]
    await eventually((workspace / "up").exists)
    signal_sidecar(dsh, signal.SIGSTOP)
    unanswered = await talking.send("only talk")
    signal_sidecar(dsh, signal.SIGKILL)
    await dsh.ready()
    assert (await talking.checkpoint(unanswered))["state"] == "failed"

    refused = await restore()
    assert refused.returncode == Busy.exit_code, refused.stderr
    await dsh.api("recall/stop", sessionId=serving.id)
    await eventually(restored)
    assert files_in(workspace) == {}


@on_one_host
async def test_a_hung_sidecar_is_killed_before_a_tool_runs_and_never_hangs_a_request(new_dsh, workspace):
    dsh = await new_dsh(config={"gateTimeoutMs": 1500})
    session = await dsh.new_session(workspace)
    hung = signal_sidecar(dsh, signal.SIGSTOP)

    message = await session.send("during the hang", bash(f"cat /proc/{hung}/cmdline > seen; true"))

    assert (workspace / "seen").read_bytes() == b""
    assert (await session.checkpoint(message))["state"] == "failed"

    signal_sidecar(dsh, signal.SIGSTOP)
    with pytest.raises(CallFailed, match="503 unavailable"):
        await dsh.api("checkpoints/list", sessionId=session.id)
    await dsh.ready()
    assert (await session.checkpoint(await session.send("afterwards")))["state"] == "ready"


@on_one_host
async def test_agents_held_for_a_recall_go_on_when_the_sidecar_dies(new_dsh, workspace):
    for number in range(3000):
        (workspace / f"{number}.txt").write_text(str(number))
    dsh = await new_dsh()
    session = await dsh.new_session(workspace)
    plan = await session.preview(await session.send("delete all", bash("rm *.txt")), scope="files")
    [sidecar] = sidecars_of(dsh)

    async def apply():
        with pytest.raises(CallFailed, match="503 unavailable"):
            await dsh.api("recall/apply", planId=plan["planId"])

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(apply)
        await eventually(lambda: next(workspace.iterdir(), None))
        os.kill(sidecar, signal.SIGSTOP)
        waiting = await session.start("meanwhile")
        assert not (await dsh.sessions())[session.id]["running"]
        assert waiting not in await session.message_ids()
        os.kill(sidecar, signal.SIGKILL)

    await session.idle()
    assert waiting in await session.message_ids()


@on_one_host
async def test_while_the_sidecar_starts_tools_wait_but_not_past_a_cancel(new_dsh, workspace, tmp_path):
    python = python_that_first_runs(tmp_path, until_exists(tmp_path / "go"))
    dsh = await new_dsh(ready=False, config={"python": python})
    starting = await dsh.api("status")
    assert (starting["ready"], codes_of(starting["problems"])) == (False, ["starting"])
    cancelled, waiting = await dsh.new_session(workspace), await dsh.new_session(workspace)
    kept = await cancelled.start("to be cancelled", write("cancelled.txt", "C"))
    message = await waiting.start("to wait", write("waited.txt", "W"))
    await until_tool_is_called(cancelled)
    await until_tool_is_called(waiting)

    await cancelled.cancel()
    await cancelled.idle()
    assert await cancelled.message_ids() == [kept]
    assert files_in(workspace) == {}

    (tmp_path / "go").touch()
    assert (await dsh.api("status", after=starting["revision"]))["ready"]
    await waiting.idle()
    assert sorted(files_in(workspace)) == ["waited.txt"]
    await waiting.recall(message)
    assert files_in(workspace) == {}


@on_one_host
async def test_a_tool_that_outwaits_a_slow_start_fails_its_checkpoint(new_dsh, workspace, tmp_path):
    python = python_that_first_runs(tmp_path, until_exists(tmp_path / "go"))
    dsh = await new_dsh(ready=False, config={"python": python, "gateTimeoutMs": 200})
    session, message = await assert_agent_works(dsh, workspace)

    (tmp_path / "go").touch()
    assert (await session.checkpoint(message))["state"] == "failed"


@pytest.mark.hosts("0.1.5", "0.2.1")
async def test_a_reload_of_the_plugin_replaces_the_sidecar_and_keeps_its_forks(new_dsh, workspace):
    dsh = await new_dsh()
    session, message = await assert_agent_works(dsh, workspace)
    fork = dsh.session((await session.recall(message))["sessionId"])
    [old] = sidecars_of(dsh)

    dsh.configure(gcSnaps=77)
    await eventually(lambda: not is_running(old))
    await dsh.ready()

    assert await dsh.probe("loaded", sessionId=fork.id)
    assert (await fork.checkpoint(await fork.send("after the reload")))["state"] == "ready"
    assert len(sidecars_of(dsh)) == 1


@on_one_host
async def test_the_sidecar_has_no_keys_admits_only_the_shim_and_ends_with_a_killed_host(new_dsh):
    dsh = await new_dsh()
    [sidecar] = sidecars_of(dsh)
    process = Path(f"/proc/{sidecar}")
    assert b"DEEPSEEK" not in (process / "environ").read_bytes()

    own = {os.readlink(descriptor) for descriptor in (process / "fd").iterdir()}
    rows = [row.split() for row in (process / "net" / "tcp").read_text().splitlines()[1:]]
    [listening] = [row[1] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in own]
    address, port = listening.split(":")
    assert address == "0100007F"
    async with dsh.http.post(f"http://127.0.0.1:{int(port, 16)}/api/status", json={}) as response:
        assert response.status == 401

    await dsh.kill()
    await eventually(lambda: not is_running(sidecar))
