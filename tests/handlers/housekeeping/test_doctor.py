"""What the doctor says of failures. The command's tests cover a broken installation."""

import uuid

from dsh_takeback.adapters.notice import notice
from tests.folders import write_files
from tests.systems import only_on_linux


async def findings(keeper, name):
    return [check for check in (await keeper.call("doctor/run"))["checks"] if check["name"] == name]


async def test_failed_checkpoints_are_counted_and_dropped_ones_are_no_failure(keeper):
    await keeper.set(maxSnapshotsPerWorkspace=1)
    for _ in range(2):
        await keeper.message()
    await keeper.clean()
    assert [check["state"] for check in await findings(keeper, "failures")] == ["ok"]
    write_files(keeper.folder, {"second": "file"})
    await keeper.set(maxWorkspaceFiles=1)
    for _ in range(2):
        await keeper.message()
    counted = (await findings(keeper, "failures"))[-1]
    assert "failed this week: 2" in counted["detail"]["message"] and counted["advice"]


async def test_a_session_id_in_a_failure_stays_out_of_the_report(keeper):
    log = f"sessions/session-{uuid.uuid4()}/log"
    keeper.context.problems.report("log", notice("failed", "{path}: {cause}", path=log, cause="I/O error"))
    assert "sessions/session-<id>/log: I/O error" in (await keeper.call("doctor/run"))["text"]


@only_on_linux
async def test_only_real_damage_is_set_aside_and_named(keeper):
    await keeper.message()
    (keeper.store / "generation").unlink()
    await keeper.message()
    assert [check["state"] for check in await findings(keeper, "stores")] == ["ok"]
    for pack in keeper.packs():
        pack.unlink()
    await keeper.message()
    sound, aside = await findings(keeper, "stores")
    assert (sound["state"], aside["state"]) == ("ok", "warning")
    assert "storage manager" in aside["advice"]["message"]
