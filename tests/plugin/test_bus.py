import anyio
import pytest

from dsh_takeback.adapters.events import SessionDeleted, WorkEnded, WorkStarted
from dsh_takeback.handlers.core.events import CheckpointsChanged
from dsh_takeback.handlers.core.problems import Problems
from dsh_takeback.plugin.bus import SUBSCRIBER_BACKLOG, Bus


@pytest.fixture
def bus():
    return Bus()


async def test_handlers_start_in_order_and_neither_a_slow_nor_a_failing_one_stops_the_rest(bus):
    started, release = [], anyio.Event()

    async def failing(event):
        raise RuntimeError

    async def slow_on_the_first(event):
        started.append(type(event))
        if isinstance(event, WorkStarted):
            await release.wait()

    first = bus.post(WorkStarted("s", "/w"))
    bus.publish(SessionDeleted("s", "/w"))
    last = bus.post(WorkEnded("s", "/w"))
    with anyio.fail_after(30):
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(bus.run, [failing, slow_on_the_first], Problems(bus.publish))
            await last.wait()
            assert started == [WorkStarted, SessionDeleted, WorkEnded]
            assert not first.is_set()
            release.set()
            await first.wait()
            tasks.cancel_scope.cancel()


async def test_only_a_subscriber_that_falls_behind_is_ended(bus):
    received = 0
    with anyio.fail_after(30), bus.subscribe() as attentive:
        with bus.subscribe():
            for _ in range(SUBSCRIBER_BACKLOG + 1):
                bus.publish(CheckpointsChanged())
                received += attentive.receive_nowait() == CheckpointsChanged()
            await anyio.sleep_forever()
        bus.publish(CheckpointsChanged())
        assert await attentive.receive() == CheckpointsChanged()
    assert received == SUBSCRIBER_BACKLOG + 1
