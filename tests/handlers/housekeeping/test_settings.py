"""The settings file and the exclude list, through the page's operations and as editors save them."""

import json

import msgspec
import pytest

from dsh_takeback.handlers.core.errors import BadRequest, Refused, Stale
from dsh_takeback.handlers.core.ids import DAY_MS
from dsh_takeback.handlers.core.trash_records import TrashRecords
from dsh_takeback.plugin.row_settings import record_row_settings
from tests.command import Command
from tests.engine import actions
from tests.folders import write_files
from tests.housekeeping import KB, open_keeper
from tests.stored_sessions import store_session, titled, turn
from tests.systems import only_on_linux

SAVED_AS = {
    "clean": lambda text: text.encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "CRLF and blank lines": lambda text: text.replace("\n", "\r\n\r\n").encode(),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
}


async def test_a_change_applies_at_once_and_only_changes_are_written(keeper):
    assert (await keeper.set(maxFileBytes=5))["values"]["maxFileBytes"] == 5
    assert json.loads(keeper.context.state.settings.read_text()) == {"maxFileBytes": 5}
    checkpoint = await keeper.snapshot()
    write_files(keeper.folder, {"small": "1", "large": "123456"})
    assert actions(await keeper.preview(checkpoint)) == {"small": "delete"}


@pytest.mark.parametrize(
    ("field", "value", "reason"),
    [
        ("maxFileBytes", 0, "a whole number from 1 to"),
        ("retentionDays", -1, "a whole number from 0 to"),
        ("retentionDays", True, "a whole number"),
        ("gcHours", 1.5, "a whole number"),
        ("gateTimeoutMs", "5", "a whole number from 1 to 3600000"),
        ("refillDraft", "no", "true or false"),
        ("baseExcludes", "dist/", "a list of patterns"),
        ("storeRoot", "relative", "an absolute path"),
        ("storeRoot", "/a\0b", "an absolute path"),
        ("storeRoot", "/dev/null/below", "cannot be written to"),
        ("retentionDay", 1, "is not a setting"),
    ],
)
async def test_a_bad_value_is_refused_with_field_and_reason_and_nothing_changes(keeper, field, value, reason):
    before = await keeper.set(gcSnaps=7)
    with pytest.raises(BadRequest, match=f"{field}.*{reason}"):
        await keeper.set(gcSnaps=8, **{field: value})
    assert await keeper.call("settings/get") == before


@pytest.mark.parametrize("saved_as", SAVED_AS)
async def test_files_as_editors_save_them_give_the_same_result(keeper, saved_as):
    state, save = keeper.context.state, SAVED_AS[saved_as]
    state.settings.write_bytes(save('{\n"baseExcludes": ["构建/"]\n}\n'))
    state.excludes.write_bytes(save("*.log\n缓存/\n"))
    checkpoint = await keeper.snapshot()
    write_files(keeper.folder, dict.fromkeys(["a.log", "缓存/a", "构建/a", "kept"], "x"))
    assert actions(await keeper.preview(checkpoint)) == {"kept": "delete"}


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (b'{\n"gcSnaps": 1\n"gcHours": 2}', 3),
        (b'{\n\n"gcSnaps": -1}', 3),
        (b'{\n"gcSnap": 1}', 2),
        (b'{"gcSnaps": 1,\n"gcSnaps": 2}', 2),
        (b'\xef\xbb\xbf{\n"storeRoot": "/caf\xe9"}', 2),
        (b"[]", 1),
    ],
)
async def test_a_broken_file_is_named_with_its_line_and_never_overwritten(keeper, content, line):
    await keeper.set(gcSnaps=7)
    keeper.context.state.settings.write_bytes(content)
    answer = await keeper.call("settings/get")
    assert f"settings.json, line {line}:" in answer["broken"]["message"]
    assert answer["values"]["gcSnaps"] == 7
    with pytest.raises(Refused):
        await keeper.set(gcHours=1)
    assert keeper.context.state.settings.read_bytes() == content
    keeper.context.state.settings.write_text("{}")
    assert (await keeper.call("settings/get"))["broken"] is None
    assert keeper.context.problems.current() == []


async def test_a_whole_number_may_be_written_with_a_point_or_an_exponent(keeper):
    keeper.context.state.settings.write_text('{"retentionDays": 90.0, "maxStoreBytes": 2e9}')
    values = (await keeper.call("settings/get"))["values"]
    assert (values["retentionDays"], values["maxStoreBytes"]) == (90, 2_000_000_000)


async def test_a_broken_exclude_list_is_named_with_its_line_and_never_overwritten(keeper):
    keeper.context.state.excludes.write_bytes(content := b"one\ncaf\xe9\n")
    assert "exclude.txt, line 2:" in (await keeper.call("settings/get"))["excludesBroken"]["message"]
    for operation, request in {"excludes/write": {"text": "new"}, "excludes/add": {"fileId": "61"}}.items():
        with pytest.raises(Refused):
            await keeper.call(operation, **request)
    assert keeper.context.state.excludes.read_bytes() == content


@pytest.mark.parametrize("pattern", ["[z-a]", "[", "a\\", "[[:nope:]]", "**/**/**", "!"])
async def test_an_odd_pattern_stops_no_checkpoint(keeper, pattern):
    await keeper.call("excludes/write", text=pattern)
    assert (await keeper.message()).state == "ready"


async def test_an_exclude_list_that_changed_meanwhile_is_not_replaced(keeper):
    keeper.context.state.excludes.write_text("by hand\n")
    with pytest.raises(Stale):
        await keeper.call("excludes/write", text="mine", previous="")
    assert (await keeper.call("excludes/write", text="mine", previous="by hand\n"))["excludes"] == "mine"


async def test_the_row_wins_and_the_page_cannot_pretend_otherwise(home, workspace):
    async with open_keeper(home, workspace, gcSnaps=3) as keeper:
        keeper.context.state.settings.write_text('{"gcSnaps": 9}')
        answer = await keeper.call("settings/get")
        assert (answer["values"]["gcSnaps"], answer["overridden"]) == (3, ["gcSnaps"])
        with pytest.raises(Refused, match=r"cordis\.patch\.yml"):
            await keeper.set(gcSnaps=4)


@only_on_linux
async def test_a_settings_file_that_is_a_link_stays_one(keeper, tmp_path):
    (dotfile := tmp_path / "dotfile.json").write_text("{}")
    keeper.context.state.settings.symlink_to(dotfile)
    await keeper.set(gcSnaps=4)
    assert json.loads(dotfile.read_text()) == {"gcSnaps": 4}


async def test_the_last_good_settings_outlast_a_typo_and_a_restart(home, workspace, tmp_path):
    write_files(workspace, {"private/key": "my secret", "large": "far too large", "a": "1"})
    async with open_keeper(home, workspace) as keeper:
        await keeper.set(baseExcludes=["private/"], maxFileBytes=10, storeRoot=str(tmp_path / "disk"))
        await keeper.set(snapshotEnabled=False)
        path = keeper.context.state.settings
    path.write_text(path.read_text().replace(",", "", 1))
    async with open_keeper(home, workspace) as keeper:
        assert (await keeper.message(b"x")).state == "failed"
        checkpoint = await keeper.snapshot()
        assert keeper.store.is_relative_to(tmp_path / "disk")
        assert not keeper.holds(b"my secret") and not keeper.holds(b"far too large")
        write_files(workspace, {"private/key": "changed", "a": "2"})
        assert actions(await keeper.preview(checkpoint)) == {"a": "modify"}


@pytest.mark.parametrize(
    "typo",
    ['{"baseExcludes": ["private/"],}', '{"baseExclude": ["private/"]}', '{"snapshotEnabled": false,}'],
)
async def test_checkpoints_and_recalls_stop_if_the_edit_that_broke_the_file_may_keep_more_out(keeper, typo):
    checkpoint = await keeper.snapshot()
    write_files(keeper.folder, {"private/key": "my secret"})
    keeper.context.state.settings.write_text(typo)
    for attempt in (keeper.snapshot, lambda: keeper.preview(checkpoint)):
        with pytest.raises(Refused, match=r"settings\.json, line 1"):
            await attempt()
    assert not keeper.holds(b"my secret")
    assert (await keeper.call("excludes/write", text="*.log"))["excludesBroken"] is None
    keeper.context.state.settings.write_text("{}")
    assert (await keeper.message()).state == "ready"


async def test_checkpoints_stop_if_the_file_has_never_been_read_whole(home, workspace):
    write_files(home, {"dsh-takeback/settings.json": '{"maxFileBytes": 5,'})
    async with open_keeper(home, workspace) as keeper:
        assert "settings.json, line 1" in (await keeper.message()).reason.message


@pytest.mark.parametrize(
    "row", [{"baseExcludes": "private/"}, {"baseExclude": ["private/"]}, {"snapshotEnabled": "no"}]
)
async def test_a_row_that_fails_to_say_what_to_keep_out_stops_checkpoints(home, workspace, row):
    async with open_keeper(home, workspace, **row) as keeper:
        assert "cordis.patch.yml" in (await keeper.message()).reason.message
        record_row_settings(keeper.context.state, keeper.context.settings.overrides)
    assert "cordis.patch.yml" in Command(home, workspace).fails("snapshot", code=6)


async def test_a_bad_limit_in_the_row_stops_no_checkpoint_and_lets_no_other_limit_in(home, workspace):
    write_files(home, {"dsh-takeback/settings.json": '{"maxSnapshotsPerWorkspace": 1}'})
    async with open_keeper(home, workspace, maxSnapshotsPerWorkspace="100") as keeper:
        await keeper.message()
        await keeper.message()
        await keeper.clean()
        assert len(keeper.ready()) == 2


@pytest.mark.parametrize("changes", [{"retentionDays": 3}, {"maxSnapshotsPerWorkspace": 1}])
async def test_a_preview_names_the_checkpoints_that_a_limit_then_drops(keeper, changes):
    await keeper.set(retentionDays=30)
    for days in (20, 10, 0):
        keeper.age(await keeper.message(), days)
    keeper.age(await keeper.snapshot("Protected"), 20)
    losses = await keeper.call("settings/preview", changes=changes)
    assert losses["workspaces"] == [{"path": str(keeper.folder), "checkpoints": 2}] and losses["deletes"]
    assert (await keeper.clean())["dropped"] == 0
    await keeper.set(**changes)
    assert (await keeper.clean())["dropped"] == 2


async def test_a_preview_names_the_sessions_that_would_be_purged(keeper, home):
    for name in ("old", "recent"):
        store_session(home, keeper.folder, [titled(name), *turn("Hello")], id=f"session-{name}")
    await keeper.call("trash/delete", sessionIds=["session-old", "session-recent"])
    old = (trash := TrashRecords(keeper.context)).get("session-old")
    trash.put([msgspec.structs.replace(old, deleted_at=old.deleted_at - 10 * DAY_MS)])
    assert (await keeper.call("settings/preview", changes={"trashRetentionDays": 3}))["sessions"] == ["old"]
    assert not (await keeper.call("settings/preview", changes={"trashRetentionDays": 30}))["deletes"]


async def test_a_preview_says_by_how_much_the_stores_would_be_too_large(keeper):
    for _ in range(3):
        await keeper.message()
    losses = await keeper.call("settings/preview", changes={"maxStoreBytes": 200 * KB})
    assert losses["deletes"] and 100 * KB < losses["excessBytes"] < 120 * KB
    for harmless in ({"maxStoreBytes": 0}, {"maxStoreBytes": 400 * KB}, {"gcSnaps": 1}):
        assert not (await keeper.call("settings/preview", changes=harmless))["deletes"]
    with pytest.raises(BadRequest):
        await keeper.call("settings/preview", changes={"retentionDays": "3"})
