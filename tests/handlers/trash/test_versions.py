"""A conversation's earlier versions, which recalls have archived."""

import pytest

from tests.stored_sessions import locked_by_dsh
from tests.trash import archive, recalled


@pytest.fixture
def home(home):
    for name in ("first", "second", "third", "stranger"):
        home.store(name)
    recalled(home.app, "first", "second"), recalled(home.app, "second", "third")
    archive(home.path, "first", "second", "stranger")
    return home


async def offered(home, *session_ids):
    return {version["id"] for version in (await home.api("trash/plan", sessionIds=session_ids))["versions"]}


async def delete(home, *session_ids):
    return await home.api("trash/delete", sessionIds=session_ids, withVersions=True)


async def test_versions_go_with_their_conversation_and_come_back_with_it(home):
    assert await offered(home, "third") == {"first", "second"}
    assert sorted((await delete(home, "third"))["done"]) == ["first", "second", "third"]
    listed = {id: item["versionOf"] for id, item in (await home.trashed()).items()}
    assert listed == {"first": "third", "second": "third", "third": None}
    assert await home.change("trash/restore", "third") == {}
    assert await home.trashed() == {}
    await delete(home, "third")
    outcome = await home.api("trash/purge", sessionIds=list(await home.trashed()))
    assert (home.on_disk(), outcome.get("warnings")) == ({"stranger"}, None)


async def test_by_default_they_stay_and_the_purge_says_so(home):
    await home.change("trash/delete", "third")
    [warning] = (await home.api("trash/purge", sessionIds=["third"]))["warnings"]
    assert (warning["code"], warning["values"]["count"]) == ("versions-stay", "2")
    assert home.on_disk() == {"first", "second", "stranger"}


async def test_a_version_that_is_shown_or_was_deleted_by_itself_is_left_as_it_is(home):
    archive(home.path, "first")
    assert await offered(home, "third") == {"first"}
    await home.change("trash/delete", "first")
    assert (await delete(home, "third"))["done"] == ["third"]
    await home.change("trash/restore", "third")
    assert list(await home.trashed()) == ["first"]


async def test_deleting_one_old_version_of_a_living_conversation_takes_no_other(home):
    assert (await delete(home, "second"))["done"] == ["second"]
    assert "warnings" not in await home.api("trash/purge", sessionIds=["second"])


async def test_a_conversation_that_is_archived_as_a_whole_takes_its_versions(home):
    archive(home.path, "first", "second", "third")
    assert await offered(home, "third") == {"first", "second"}
    assert await offered(home, "third", "second") == {"first"}


async def test_versions_stay_if_their_conversation_is_refused(home):
    [folder] = home.path.glob("sessions/*/third")
    with locked_by_dsh(folder):
        assert (await delete(home, "third"))["done"] == []
    assert await home.trashed() == {}
