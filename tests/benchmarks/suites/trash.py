"""The session trash"""

import json
import random
from collections import defaultdict

import anyio
from anyio.to_thread import run_sync
from playwright.async_api import expect

from dsh_takeback.adapters.logs import lines
from tests.benchmarks.figures import OURS, Times, at_most, at_most_times, faster
from tests.benchmarks.processes import MB, peak_memory, quiet, sidecar
from tests.browser import chromium, log_in, new_page
from tests.stored_sessions import append, store_session, titled, turn
from tests.trash import change, ghosts, offline_app, open_trash, trashed

SCROLL = """async list => {
  const gaps = []
  for (let last = await new Promise(requestAnimationFrame); gaps.length < 120; ) {
    list.scrollTop = gaps.length * 100
    const now = await new Promise(requestAnimationFrame)
    gaps.push(now - last)
    last = now
  }
  return gaps
}"""


async def run(bench):
    few, many = bench.pick((500, 5000), quick=(20, 200))
    await growth(bench, few, many)
    async with bench.dsh().running() as dsh:
        await preview(bench, dsh, bench.pick(100, quick=5))
        await page_and_batches(bench, dsh, many)


def store_many(home, count):
    return [
        store_session(
            home, f"/projects/p{number % 20}", [*turn("Hello"), titled(f"Talk {number}")]
        ).parent.name
        for number in range(count)
    ]


def store_long(home, megabytes):
    log, chance = store_session(home, "/projects/long"), random.Random(1)
    while log.stat().st_size < megabytes * MB:
        append(
            log, [event for _ in range(500) for event in turn(*(chance.randbytes(900).hex() for _ in "qa"))]
        )
    append(log, turn("The last question", "The last answer"))
    return log


def decode_all(log):
    return sum(1 for line in lines.forwards(log) if json.loads(line))


async def preview(bench, dsh, megabytes):
    # Slow work goes to a thread: a blocked loop would miss the host closing an idle connection.
    log = await run_sync(store_long, dsh.home, megabytes)
    process, times = sidecar(dsh), Times()
    await quiet(process)
    before = process.memory_info().rss / MB
    with peak_memory(process) as peak:
        for _ in range(bench.rounds):
            with times():
                answer = await dsh.api("trash/preview", sessionId=log.parent.name)
            assert answer["messages"][-1]["text"] == "The last answer"
            await anyio.sleep(0.02)
    for _ in range(bench.rounds):
        with times("decoding all"):
            assert await run_sync(decode_all, log) > 500
    case = f"{megabytes} MB log"
    bench.record("preview, over HTTP", case, times, target=faster(50, than="decoding all"))
    bench.record("preview, extra memory", case, peak.own - before, unit="MB", target=at_most(30))
    log.unlink()
    log.parent.rmdir()


async def growth(bench, few, many):
    """Each round has a new process's caches, so every log is read."""
    homes = {count: bench.path("home") for count in (few, many)}
    ids = {count: store_many(home, count) for count, home in homes.items()}
    names, measured = {few: f"{few:,} sessions", many: OURS}, defaultdict(Times)

    async def measure(operation, expected):
        for count in [count for _ in range(bench.rounds) for count in bench.shuffled(homes)]:
            async with offline_app(homes[count]) as app:
                with measured[operation](names[count]):
                    answer = await app.call(operation, b"{}")
                assert len(answer.items) == expected(count)

    for home in homes.values():
        store_session(home, "/projects/p0")
    await measure("ghosts/scan", lambda count: 1)
    for count, home in homes.items():
        async with offline_app(home) as app:
            await app.call("trash/delete", json.dumps({"sessionIds": ids[count]}).encode())
    await measure("trash/list", lambda count: count)
    for operation, times in measured.items():
        bench.record(operation, f"{many:,} sessions", times, target=at_most_times(many / few, names[few]))


async def slow_frame(trash):
    gaps = sorted(await trash.locator(".tb-list").evaluate(SCROLL))
    return gaps[len(gaps) * 95 // 100]


async def page_and_batches(bench, dsh, count):
    ids, case, times = await run_sync(store_many, dsh.home, count), f"{count:,} sessions", defaultdict(Times)
    with times["delete all"]():
        assert await change(dsh, "trash/delete", *ids) == {}
    async with chromium() as browser:
        page = await new_page(browser)
        (folder := bench.path()).mkdir()
        await dsh.new_session(folder)
        await log_in(page, dsh)
        trash = await open_trash(page)
        await expect(trash).to_contain_text(f"{count:,} sessions")
        frames = {OURS: await slow_frame(trash)}
        bench.record("page, rows drawn", case, await trash.get_by_role("listitem").count(), unit="rows")
        await trash.get_by_role("searchbox").fill("/projects/p7")
        await expect(trash).to_contain_text(f"{count // 20} sessions")
        frames[few := f"{count // 20} rows"] = await slow_frame(trash)
        bench.record("page, 95th percentile frame of a scroll", case, frames, target=at_most_times(1.5, few))
        with times["page, search"]():
            await trash.get_by_role("searchbox").fill(f"Talk {count - 1}")
            await expect(trash).to_contain_text("1 session ")
    with times["purge all"]():
        assert await change(dsh, "trash/purge", *ids) == {}
    assert await trashed(dsh) == await ghosts(dsh) == {}
    for measure, taken in times.items():
        bench.record(measure, case, taken)
