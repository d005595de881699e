import anyio
import pytest

from dsh_takeback.handlers.core.processes import Presence
from tests.command import Command
from tests.stored_sessions import store_session, titled, turn
from tests.systems import only_on_linux
from tests.trash import archive, offline_app, recalled


@pytest.fixture
def cli(tmp_path):
    return Command(tmp_path / "home", tmp_path)


@only_on_linux
def test_a_session_is_deleted_shown_restored_and_purged_with_dsh_stopped(cli):
    events = [*turn("Red \x1b[31m?", "Two\nlines"), titled("[bold]茶\x1b]0;x\x07")]
    log = store_session(cli.home, "/shop", events, id="one")
    assert cli("trash", "list") == "The trash is empty.\n"
    assert cli("trash", "delete", "one") == "Moved 1 session to the trash.\n"
    assert r"/shop      [bold]茶\x1b]0;x\x07" in cli("trash", "list")
    assert cli("trash", "show", "one") == "You\n  Red \\x1b[31m?\n\nAssistant\n  Two\n  lines\n\n"
    assert cli.json("trash", "restore", "one") == {"done": ["one"], "failed": []}
    assert "one: The session is not in the trash" in cli.fails("trash", "purge", "one", "--yes", code=6)
    assert "no session two" in cli.fails("trash", "delete", "two", "one", code=3)
    assert [item["id"] for item in cli.json("trash", "list")["items"]] == ["one"]
    assert "--all" in cli.fails("trash", "purge", "--yes", code=2)
    assert "--yes" in cli.fails("trash", "purge", "--all", code=6)
    assert log.exists()
    assert "next start" in cli("trash", "purge", "--all", "--yes")
    assert not log.parent.exists()


def test_ghosts_are_listed_beside_a_host_and_cleaned_only_without_one(cli):
    store_session(cli.home, "/shop", id="blank")
    assert "Nothing was ever said" in cli("trash", "ghosts")
    host = Presence(cli.home / "dsh-takeback/locks")
    host.announce()
    assert [ghost["kind"] for ghost in cli.json("trash", "ghosts")["items"]] == ["blank"]
    assert "DSH is running" in cli.fails("trash", "ghosts", "--clean", code=6)
    del host
    assert cli("trash", "ghosts", "--clean") == "Moved 1 session to the trash.\n"
    assert cli("trash", "ghosts") == "No ghosts were found.\n"


def test_earlier_versions_are_pointed_out_and_taken_on_request(cli):
    for name in ("original", "fork"):
        store_session(cli.home, "/shop", turn("Hi"), id=name)
    archive(cli.home, "original")

    async def record_recall():
        async with offline_app(cli.home) as app:
            recalled(app, "original", "fork")

    anyio.run(record_recall)
    assert "1 earlier version" in cli("trash", "delete", "fork")
    assert cli("trash", "delete", "fork", "--with-versions") == "Moved 2 sessions to the trash.\n"
    cli("trash", "restore", "fork")
    assert cli("trash", "list") == "The trash is empty.\n"
