"""The commands `gc`, `import` and `doctor`."""

import json
import os

import pytest

from tests.command import Command, ForkedCommand
from tests.folders import state_of, write_files
from tests.forked import serving
from tests.other_plugins import RecallPlugin
from tests.systems import hiding, only_on_linux


@pytest.fixture
def cli(tmp_path, workspace):
    write_files(workspace, {"a": "text\n" * 20_000})
    return Command(tmp_path.resolve() / "home", workspace, HOME=str(tmp_path.resolve()))


def findings(cli, state):
    checks = json.loads(cli.run("doctor", "--json").stdout)["checks"]
    assert all(check["advice"] for check in checks if check["state"] != "ok")
    return {check["name"]: check["detail"]["message"] for check in checks if check["state"] == state}


def test_gc_applies_the_limits_and_says_what_it_freed(cli):
    _, latest = cli.snapshot(), cli.snapshot()
    write_files(cli.home, {"dsh-takeback/settings.json": '{"maxSnapshotsPerWorkspace": 1}'})
    assert "kB. Dropped 1 checkpoint." in cli("gc", "-C", ".")
    assert [item["id"] for item in cli.json("list")["items"]] == [latest]
    write_files(cli.home, {"dsh-takeback/settings.json": "{"})
    assert "settings.json, line 1" in cli.fails("gc", code=1)


def test_import_reports_what_it_took_and_what_it_skipped(cli):
    assert "nothing to import" in cli("import")
    source = RecallPlugin(cli.home, cli.folder)
    source.snapshot("taken")
    source.snapshot("lost")
    source.git("tag", "--delete", "snap-lost")
    assert "Imported 1 checkpoint and 0 deleted sessions." in (said := cli("import"))
    assert "no such snapshot" in said
    (cli.folder / "a").unlink()
    cli("restore", cli.json("list")["items"][0]["id"], "--yes")
    assert (cli.folder / "a").exists()


def test_import_offers_the_exclude_list_and_takes_it_when_told(cli):
    write_files(RecallPlugin(cli.home, cli.folder).top, {"exclude.txt": "secrets/"})
    assert "secrets/" in (said := cli("import")) and "--excludes" in said
    assert cli.json("import")["excludes"] == ["secrets/"]
    assert not (ours := cli.home / "dsh-takeback/exclude.txt").exists()
    write_files(cli.folder, {"secrets/key": "hush"})
    cli.snapshot()
    assert "still in 1 checkpoint" in cli("import", "--excludes")
    assert ours.read_text() == "secrets/\n"


def test_doctor_creates_nothing_and_is_content_with_a_sound_installation(cli, tmp_path):
    assert findings(cli, "warning").keys() - {"space"} == {"host", "profile"}
    assert not cli.home.exists()
    cli("install")
    cli.snapshot("--label", "A private label")
    assert findings(cli, "ok")["profile"] == "Mounted in the profile web"
    assert "Sound stores: 1" in (report := cli("doctor"))
    assert "private" not in report and str(tmp_path.resolve()) not in report


@only_on_linux
def test_git_is_found_off_the_path_and_doctor_works_without_any(cli):
    cli.environment["PATH"] = os.devnull
    cli.snapshot()
    with serving(hiding("git")) as server:
        (without := ForkedCommand(server, cli.home, cli.folder)).environment = cli.environment
        assert "git was not found" in findings(without, "problem")["git"]
        assert "git" in without.fails("doctor", code=1)


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.chmod(0o600)
    path.write_bytes(content)


@pytest.mark.parametrize(
    ("name", "said", "damage"),
    [
        ("stores", "is damaged", lambda state: flip_a_byte(next(state.glob("stores/*/objects/pack/*.pack")))),
        ("stores", "is damaged", lambda state: next(state.glob("stores/*/refs/snapshots/*")).unlink()),
        ("stores", "is missing", lambda state: (state / "stores").rename(state / "away")),
        ("catalog", "not a database", lambda state: (state / "catalog.sqlite").write_text("rubbish" * 200)),
        ("catalog", "newer", lambda state: (state / "format").write_text("99")),
        ("settings", "settings.json, line 2", lambda state: (state / "settings.json").write_text("{\n,}")),
        ("settings", "exclude.txt, line 1", lambda state: (state / "exclude.txt").write_bytes(b"caf\xe9\n")),
        ("settings", "row-settings.json", lambda state: (state / "row-settings.json").write_text("{")),
    ],
)
def test_doctor_names_what_is_broken_and_changes_nothing(cli, name, said, damage):
    def kept():
        # Even a reader of SQLite makes its two companion files.
        return {
            path: entry for path, entry in state_of(cli.home).items() if not path.endswith((b"-wal", b"-shm"))
        }

    cli.snapshot()
    damage(cli.home / "dsh-takeback")
    before = kept()
    problems = findings(cli, "problem")
    assert list(problems) == [name] and said in problems[name]
    assert kept() == before
