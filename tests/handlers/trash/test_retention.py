"""How long a session stays in the trash, and in which order, whatever the clock does."""

import time

import anyio
import pytest

from dsh_takeback.handlers.core.ids import DAY_MS, now
from dsh_takeback.handlers.core.trash_records import TrashRecords
from dsh_takeback.handlers.trash.retention import Retention
from tests.other_plugins import recycle


@pytest.fixture
def set_clock(monkeypatch):
    """Sets the wall clock to so many days from the true time."""
    true_time = time.time_ns
    return lambda days: monkeypatch.setattr(time, "time_ns", lambda: true_time() + days * DAY_MS * 1_000_000)


@pytest.fixture
async def retention(home):
    await home.api("settings/update", changes={"trashRetentionDays": 30})
    return lambda: Retention(home.app.context, TrashRecords(home.app.context))


async def test_an_imported_session_has_its_full_time_and_its_true_date(home, retention, set_clock):
    home.store("old")
    recycle(home.path, "old")
    set_clock(400)
    await home.api("import/run")
    item = (await home.trashed())["old"]
    assert item["deletedAt"] == 1_790_000_000_000
    assert item["purgeAt"] == pytest.approx(now() + 30 * DAY_MS, abs=60_000)
    assert retention().expired() == []
    set_clock(431)
    assert retention().expired() == ["old"]


async def test_a_session_deleted_while_the_clock_is_behind_is_listed_first_and_has_its_time(
    home, retention, set_clock
):
    home.store("earlier"), home.store("later")
    await home.change("trash/delete", "earlier")
    set_clock(-3000)
    await home.change("trash/delete", "later")
    set_clock(29)
    assert (list(await home.trashed()), retention().expired()) == (["later", "earlier"], [])
    set_clock(31)
    assert retention().expired() == ["later", "earlier"]


async def test_a_clock_that_jumps_forward_purges_nothing_then_or_after_a_restart(home, retention, set_clock):
    home.store("one")
    await home.change("trash/delete", "one")
    running, purges = retention(), []

    async def purge_expired():
        purges.append(running.expired())

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(running.run, purge_expired)
        await anyio.wait_all_tasks_blocked()
        set_clock(365)
        running.reconsider()
        await anyio.sleep(0.5)
        tasks.cancel_scope.cancel()
    assert purges == retention().expired() == []
    set_clock(365 + 31)
    assert retention().expired() == ["one"]
