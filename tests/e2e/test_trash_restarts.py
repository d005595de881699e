"""The trash across restarts, kills, other hosts and builds that lack a call."""

import json

import msgspec
import pytest

from dsh_takeback.adapters.sessions.protocol import Placement
from dsh_takeback.adapters.sessions.records import read_records
from dsh_takeback.handlers.core.ids import DAY_MS, now
from dsh_takeback.handlers.core.trash_records import TrashEntry, TrashRecords
from dsh_takeback.plugin.demo.client import CallFailed, eventually
from tests.stored_sessions import traces
from tests.support.launcher import Dsh
from tests.support.steps import write
from tests.trash import change, folder_of, ghosts, offline_app, talk, trashed


async def offline(app, operation, session):
    return (await app.call(operation, json.dumps({"sessionIds": [session.id]}).encode())).failed


async def test_a_start_keeps_the_trash_hidden_and_finishes_what_was_left(new_dsh, workspace):
    dsh = await new_dsh()
    kept, deleted, restored, purged, killed, imported = [await talk(dsh, workspace) for _ in range(6)]
    await change(dsh, "trash/delete", kept.id, restored.id, purged.id, killed.id)
    async with offline_app(dsh.home) as app:
        with pytest.raises(Exception, match="DSH is running"):
            await offline(app, "trash/purge", purged)
    await dsh.stop()

    records = dsh.home / "storages/workspace.json"
    stored = json.loads(records.read_bytes())
    next(iter(stored["tables"]["workspaces"].values()))["sessionIds"].remove(imported.id)
    records.write_text(json.dumps(stored))
    async with offline_app(dsh.home) as app:
        for operation, session in {"delete": deleted, "restore": restored, "purge": purged}.items():
            assert await offline(app, f"trash/{operation}", session) == []
        trash = TrashRecords(app.context)
        await trash.adopt(app.context.host.sessions, [TrashEntry(imported.id, now(), Placement())])
        trash.put([trash.get(killed.id).now("purging")])
        next(folder_of(dsh, killed.id).glob("*.zstd")).unlink()

    await dsh.start(ready=False)
    assert (await dsh.sessions()).keys() == {restored.id}
    with pytest.raises(CallFailed, match="not-found"):
        await kept.start("Anybody there?")
    await dsh.ready()

    async def settled():
        return await dsh.archived() == {kept.id, deleted.id, imported.id} == (await trashed(dsh)).keys()

    await eventually(settled)
    assert await change(dsh, "trash/restore", kept.id, deleted.id, imported.id) == {}
    assert traces(dsh.home, purged.id, killed.id) == []
    assert await dsh.archived() == set()
    assert read_records(dsh.home).grouped == {kept.id, deleted.id, restored.id, imported.id}
    await kept.send("Back again", "Welcome.")


@pytest.mark.hosts("0.2.1")
async def test_with_a_lost_catalog_the_trash_shows_as_archived(new_dsh, workspace):
    dsh = await new_dsh()
    session = await talk(dsh, workspace)
    await change(dsh, "trash/delete", session.id)
    await dsh.stop()
    for file in dsh.state.glob("catalog.sqlite*"):
        file.unlink()
    await dsh.start()
    assert session.id in await eventually(dsh.sessions)
    assert (await dsh.archived(), await trashed(dsh)) == ({session.id}, {})


@pytest.mark.hosts("0.2.1")
async def test_retention_purges_each_session_when_it_is_due_and_none_while_the_settings_are_broken(
    new_dsh, workspace
):
    dsh = await new_dsh()
    old, soon, fresh = [await talk(dsh, workspace) for _ in range(3)]
    await change(dsh, "trash/delete", old.id, soon.id, fresh.id)

    async def deleted(session, ago):
        async with offline_app(dsh.home) as app:
            trash = TrashRecords(app.context)
            trash.put([msgspec.structs.replace(trash.get(session.id), deleted_at=now() - ago)])

    await deleted(old, 8 * DAY_MS)
    (dsh.state / "settings.json").write_text('{"trashRetentionDays": 7,')
    assert [item["purgeAt"] for item in (await trashed(dsh)).values()] == [None] * 3
    await deleted(soon, 7 * DAY_MS - 2000)
    (dsh.state / "settings.json").write_text('{"trashRetentionDays": 7}')
    item = (await trashed(dsh))[fresh.id]
    assert item["purgeAt"] == item["deletedAt"] + 7 * DAY_MS
    await eventually(lambda: not folder_of(dsh, old.id) and not folder_of(dsh, soon.id))
    assert await change(dsh, "trash/restore", fresh.id) == {}


@pytest.mark.hosts("0.1.2", "0.2.1")
async def test_a_second_host_hides_the_trash_too_and_keeps_what_it_has_open(new_dsh, workspace, model):
    first = await new_dsh()
    session = await talk(first, workspace)
    await change(first, "trash/delete", session.id)
    async with Dsh(first.runtime, first.root, model).running() as second:
        assert session.id not in await second.sessions()
        assert await change(first, "trash/restore", session.id) == {}
        assert session.id in await second.sessions()
        await second.session(session.id).rename("Open in the second")
        failed = await change(first, "trash/delete", session.id)
        if first.version == "0.1.2":
            # It takes no lock, so only the step that cannot be taken back is refused.
            failed = await change(first, "trash/purge", session.id)
        assert "nother DSH process" in failed[session.id]
        assert folder_of(first, session.id)

    async def purged():
        await change(first, "trash/delete", session.id)
        return not await change(first, "trash/purge", session.id)

    await eventually(purged)


@pytest.mark.hosts("0.1.5", "0.2.1")
async def test_a_build_without_the_cache_call_loses_only_the_purge(new_dsh, workspace, tmp_path):
    (older := tmp_path / "older.mjs").write_text(
        """export const inject = ['sessionProjectionCache']
        export function apply(ctx) {
          const cache = ctx.sessionProjectionCache[Symbol.for('cordis.original')]
          for (const name of Object.getOwnPropertyNames(Object.getPrototypeOf(cache))) {
            const method = cache[name], renamed = { __proto__: cache, requireTable: () => cache.table }
            if (name === 'requireTable') cache[name] = undefined
            else if (name !== 'constructor') cache[name] = method.bind(renamed)
          }
        }"""
    )
    dsh = await new_dsh(patches=[{"insert": [{"id": "older", "name": str(older)}]}])
    session = await dsh.new_session(workspace)
    message = await session.send("Write", write("a.txt", "a"), "Done.")
    assert await change(dsh, "trash/delete", session.id) == {}
    assert (
        "unavailable: This build of DSH lacks" in (await change(dsh, "trash/purge", session.id))[session.id]
    )
    assert "sessionProjectionCache.requireTable" in str((await dsh.api("status"))["problems"])
    assert await change(dsh, "trash/restore", session.id) == {}
    await session.recall(message)
    assert not (workspace / "a.txt").exists()


@pytest.mark.hosts("0.2.1")
async def test_logs_that_a_profile_keeps_elsewhere_are_purged_only_through_it(new_dsh, workspace, tmp_path):
    elsewhere = tmp_path / "logs"
    dsh = await new_dsh(patches=[{"id": "session-persistence-jsonl", "config": {"root": str(elsewhere)}}])
    (dsh.home / "sessions").mkdir(exist_ok=True)
    kept, session = await talk(dsh, workspace), await talk(dsh, workspace)
    assert await ghosts(dsh) == await change(dsh, "trash/delete", session.id) == {}
    await dsh.stop()
    async with offline_app(dsh.home) as app:
        assert "its own DSH profile" in (await offline(app, "trash/purge", session))[0].message
    await dsh.start()
    assert await change(dsh, "trash/purge", session.id) == {}
    assert [folder.name for folder in elsewhere.glob("*/*")] == [kept.id]


@pytest.mark.hosts("0.1.2")
async def test_a_session_imported_beside_a_running_host_is_unloaded_and_restorable(new_dsh, workspace):
    dsh = await new_dsh()
    session = await talk(dsh, workspace)
    members = [{"id": session.id, "logDir": str(folder_of(dsh, session.id)), "cwd": str(workspace)}]
    recycled = {"id": session.id, "cwd": str(workspace), "deletedAt": now(), "members": members}
    index = {"unit": {"name": "dsh-session-recycle", "version": 2}, "sessions": {session.id: recycled}}
    (dsh.home / "dsh-session-recycle").mkdir()
    (dsh.home / "dsh-session-recycle/index.json").write_text(json.dumps(index))
    await dsh.api("import/run")
    assert session.id not in await dsh.sessions()
    assert await eventually(dsh.archived) == {session.id}
    assert await change(dsh, "trash/restore", session.id) == {}
    await session.send("Back again", "Welcome.")
