"""Where the plugin cannot run, or not in full, it says why and the agent works as usual."""

import json
import re

import pytest

from dsh_takeback.adapters.profile import PACKAGE_FOLDER
from dsh_takeback.plugin.demo.client import CallFailed
from tests.e2e.hosting import (
    assert_agent_works,
    codes_of,
    files_in,
    plugin_row,
    problems_of,
    python_that_first_runs,
    python_without_git,
    sidecars_of,
)

on_one_host = pytest.mark.hosts("0.2.1")

WITHOUT_CALL = """
export const inject = ['SERVICE']
export const apply = ctx => void (ctx.SERVICE[Symbol.for('cordis.original')].MEMBER = undefined)
"""
AS_ANOTHER_VERSION = """
import * as shim from SHIM
export function apply(ctx) {
  const get = name => (name === 'profileContext' ? { installAnchor: MANIFEST } : ctx.get(name))
  shim.apply(ctx.extend({ get }), undefined)
}
"""


@on_one_host
async def test_without_git_status_says_what_to_install(new_dsh, workspace, tmp_path):
    dsh = await new_dsh(ready=False, config={"python": python_without_git(tmp_path)})

    [problem] = await problems_of(dsh)
    assert re.fullmatch("git was not found.* sudo .+ git", problem["message"])
    assert not (await dsh.api("status"))["ready"]
    await assert_agent_works(dsh, workspace)


@pytest.mark.hosts("0.1.5", "0.2.1")
async def test_without_python_the_agent_works_and_status_says_why(new_dsh, workspace, tmp_path):
    dsh = await new_dsh(ready=False, config={"python": str(tmp_path / "no-python")})

    assert codes_of(await problems_of(dsh)) == ["no-python"]
    session, _ = await assert_agent_works(dsh, workspace)
    with pytest.raises(CallFailed, match="503 unavailable: Python"):
        await dsh.api("checkpoints/list", sessionId=session.id)
    assert (await session.command("/checkpoint"))["kind"] == "error"


@on_one_host
async def test_a_python_that_cannot_run_the_sidecar_is_given_up(new_dsh, workspace, tmp_path):
    dsh = await new_dsh(
        ready=False, config={"python": python_that_first_runs(tmp_path, "echo broken >&2; exit 1")}
    )

    [problem] = await problems_of(dsh)
    assert (problem["code"], problem["values"]) == ("sidecar-failed", {"cause": "broken"})
    await assert_agent_works(dsh, workspace)


@on_one_host
async def test_a_store_of_a_newer_format_is_refused_once_and_untouched(new_dsh, workspace, tmp_path):
    python = python_that_first_runs(tmp_path, f"echo start >> {tmp_path / 'starts'}")
    dsh = await new_dsh(start=False, config={"python": python})
    dsh.state.mkdir()
    (dsh.state / "format").write_text("999\n")
    await dsh.start(ready=False)

    [problem] = await problems_of(dsh)
    assert "format 999" in problem["message"]
    await assert_agent_works(dsh, workspace)
    assert sorted(files_in(dsh.state)) == ["format"]
    assert (tmp_path / "starts").read_text() == "start\n"


@on_one_host
async def test_an_unsupported_host_gets_one_notice_and_nothing_is_touched(new_dsh, workspace, tmp_path):
    (manifest := tmp_path / "package.json").write_text('{"version": "0.3.0-rc.1"}')
    shim = (PACKAGE_FOLDER / "plugin" / "shim" / "index.js").as_uri()
    source = AS_ANOTHER_VERSION.replace("SHIM", json.dumps(shim)).replace(
        "MANIFEST", json.dumps(str(manifest))
    )
    (folder := tmp_path / "newer").mkdir()
    dsh = await new_dsh(plugin=None, patches=[plugin_row(folder, "newer", source)])

    assert codes_of(await problems_of(dsh)) == ["unsupported-host"]
    await assert_agent_works(dsh, workspace)
    assert not dsh.state.exists() and not sidecars_of(dsh)


@pytest.mark.hosts("0.1.2", "0.2.1")
async def test_a_missing_host_call_turns_off_only_its_feature(new_dsh, host_version, workspace, tmp_path):
    call = (
        "sessionController.fork"
        if host_version == "0.2.1"
        else "sessionController.agents.selectForNextRequest"
    )
    source = WITHOUT_CALL.replace("SERVICE", call.partition(".")[0]).replace("MEMBER", call.partition(".")[2])
    dsh = await new_dsh(patches=[plugin_row(tmp_path, "without", source)])

    [problem] = await problems_of(dsh)
    assert (problem["code"], problem["values"]) == ("missing-call", {"call": call})
    session, message = await assert_agent_works(dsh, workspace)
    if host_version == "0.2.1":
        with pytest.raises(CallFailed, match=f"503 unavailable: .*{call}"):
            await session.recall(message)
        assert sorted(files_in(workspace)) == ["usual.txt"]
        await session.recall(message, scope="files")
    else:
        [warning] = (await session.recall(message))["warnings"]
        assert (warning["code"], call in warning["message"]) == ("settings", True)
    assert files_in(workspace) == {}
    assert (await dsh.api("trash/delete", sessionIds=[session.id]))["done"] == [session.id]
