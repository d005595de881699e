"""On the real hosts: an edit during an approval, and the end of a job that a recall left running."""

import re

import anyio
import pytest

from dsh_takeback.plugin.demo.client import eventually
from tests.e2e.chat import show, texts_in, titled_session
from tests.e2e.hosting import until_exists
from tests.folders import write_files
from tests.support.steps import bash, call


@pytest.mark.parametrize("answer", ["Allow", "Reject|Deny"])
async def test_edits_while_a_command_awaits_approval_are_kept(dsh, workspace, open_page, answer):
    write_files(workspace, {"code": "1", "gone": "1"})
    session = await titled_session(dsh, workspace)
    await session.send("say hello")
    chat = await show(await open_page(dsh), session)
    await session.command("/permission workspace-write")
    wider = {"sandbox_permissions": "danger-full-access", "justification": "It is needed."}
    message = await session.start("work", call("bash", command="touch made", description="Make it", **wider))
    button = chat.page.get_by_role("button", name=re.compile(answer)).first
    await button.wait_for()
    await anyio.sleep(1)  # No person is quicker.
    write_files(workspace, {"code": "2", "mine": "2"})
    (workspace / "gone").unlink()
    await button.click()
    await session.idle()
    assert (workspace / "made").exists() == (answer == "Allow")
    await session.recall(message, keepOthers="auto")
    assert texts_in(workspace) == {"code": "2", "mine": "2"}


async def test_the_end_of_a_job_does_not_set_a_recalled_agent_to_work(new_dsh, workspace, tmp_path, model):
    dsh = await new_dsh()
    session = await dsh.new_session(workspace)
    await session.send("say hello")
    build = call("bash", command=until_exists(tmp_path / "end"), description="Build", run_in_background=True)
    message = await session.send("work", build, bash("touch wrong"), "Waiting.", bash("touch wrong-again"))
    recalled = await session.recall(message, keepOthers="auto", leaveJobs=True)
    (tmp_path / "end").touch()

    async def is_told():
        return "woken" in str(await dsh.api("status"))

    await eventually(is_told)
    assert texts_in(workspace) == {}
    await dsh.session(recalled["sessionId"]).send("go on")
    assert "still runs in the background" in str(model.requests[-1])
    await session.send("I want it after all", bash("touch wanted"))
    assert texts_in(workspace) == {"wanted": ""}


@pytest.mark.hosts("0.1.2", "0.2.1")
async def test_the_history_of_a_fork_counts_only_the_steps_that_it_holds(dsh, workspace):
    session = await dsh.new_session(workspace)
    message = await session.send("work", bash("touch a"), bash("touch b"), bash("touch c"))
    steps = (await dsh.api("steps/list", sessionId=session.id, messageId=message))["items"]
    plan = await dsh.api("recall/preview", sessionId=session.id, stepId=steps[1]["id"], scope="both")
    fork_id = (await dsh.api("recall/apply", planId=plan["planId"]))["sessionId"]
    for session_id, count in ((fork_id, 1), (session.id, 3)):
        first = (await dsh.api("history/list", sessionId=session_id))["items"][0]
        assert (first["steps"], first["changed"]) == (count, count)
