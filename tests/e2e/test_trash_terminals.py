"""A delete ends a session's terminals, so it needs consent while one runs a command."""

import pytest

from dsh_takeback.plugin.demo.client import eventually
from tests.e2e.hosting import is_running
from tests.other_plugins import recycle
from tests.support.steps import call
from tests.trash import LONG_COMMAND, change, long_command_in, trashed


async def with_shell(dsh, workspace, command):
    """The preset `minimal` gives the agent a shell that outlasts its turn."""
    session = await dsh.new_session(workspace, agentPreset="minimal")
    await session.send("Run it", call("bash", command=command), "It runs.")
    return session


async def test_a_command_in_the_agents_shell_is_ended_only_with_consent(dsh, workspace):
    idle = await with_shell(dsh, workspace, "true")
    busy = await with_shell(dsh, workspace, f"nohup {LONG_COMMAND} >/dev/null 2>&1 &")
    pid = await long_command_in(workspace)
    failed = await change(dsh, "trash/delete", idle.id, busy.id)
    assert list(failed) == [busy.id] and failed[busy.id].startswith("busy: Its terminal")
    assert is_running(pid) and busy.id not in await dsh.archived()
    [terminal] = (await dsh.api("trash/plan", sessionIds=[busy.id]))["terminals"]
    assert terminal["sessionId"] == busy.id
    assert (await dsh.api("trash/delete", sessionIds=[busy.id], closeTerminals=True))["done"] == [busy.id]
    assert not is_running(pid)


@pytest.mark.hosts("0.2.1")
async def test_an_import_ends_no_command(new_dsh, workspace):
    dsh = await new_dsh()
    session = await with_shell(dsh, workspace, f"{LONG_COMMAND} &")
    pid = await long_command_in(workspace)
    recycle(dsh.home, session.id)
    await dsh.api("import/run")

    async def is_called_off():
        return session.id not in await trashed(dsh)

    await eventually(is_called_off, 10)
    assert is_running(pid)
