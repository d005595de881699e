"""`dsh-takeback install` and `uninstall`, as far as they can be seen on disk."""

import json
import os
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

import pytest

from dsh_takeback.adapters.profile import PACKAGE_FOLDER, dsh_home
from tests.systems import only_on_linux

COMMAND = Path(sysconfig.get_path("scripts")) / "dsh-takeback"
WITH_ANOTHER_PLUGIN = {
    "name": "我的",
    "dependencies": {"other": "1.0.0"},
    "dsh": {"profile": {"bundles": ["@deepseek-ai/dsh-base", "other"]}},
}


@pytest.fixture
def home(tmp_path):
    return tmp_path / "dsh home"


def run(home, *arguments):
    environment = os.environ | {"DSH_HOME": str(home)}
    return subprocess.run([COMMAND, *arguments], env=environment, capture_output=True, text=True)


def leads_here(package):
    return (package / "installation.url").read_text() == f"{PACKAGE_FOLDER.as_uri()}/"


def saved_manifest(home, content):
    manifest = home / "profiles/web/package.json"
    manifest.parent.mkdir(parents=True)
    manifest.write_bytes(content)
    return manifest


def test_install_creates_a_missing_profile_and_records_this_interpreter(home):
    assert run(home, "install", "--profile", "headless").returncode == 0
    profile = home / "profiles/headless"
    bundles = json.loads((profile / "package.json").read_bytes())["dsh"]["profile"]["bundles"]
    assert bundles == ["@deepseek-ai/dsh-base", "@deepseek-ai/dsh-headless", "dsh-takeback"]
    assert leads_here(profile / "node_modules/dsh-takeback")
    recorded = json.loads((home / "dsh-takeback/interpreters.json").read_bytes())
    assert Path(recorded[str(PACKAGE_FOLDER)]).parent == Path(sys.executable).parent


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_repeated_installs_and_uninstalls_leave_the_rest_of_the_profile_as_it_was(home, encoding, newline):
    text = json.dumps(WITH_ANOTHER_PLUGIN, indent=2, ensure_ascii=False).replace("\n", newline)
    manifest = saved_manifest(home, text.encode(encoding))
    assert [run(home, "install").returncode for _ in range(2)] == [0, 0]
    assert json.loads(manifest.read_bytes())["dsh"]["profile"]["bundles"][1:] == ["other", "dsh-takeback"]
    assert [json.loads(run(home, "uninstall", "--json").stdout)["removed"] for _ in range(2)] == [True, False]
    assert json.loads(manifest.read_bytes()) == WITH_ANOTHER_PLUGIN
    assert sorted(path.name for path in manifest.parent.rglob("*")) == ["node_modules", "package.json"]


def test_install_replaces_the_copy_that_pnpm_unpacked(home):
    copy = saved_manifest(home, json.dumps(WITH_ANOTHER_PLUGIN).encode()).parent / "node_modules/dsh-takeback"
    (copy / "plugin").mkdir(parents=True)
    assert run(home, "install").returncode == 0
    assert leads_here(copy)


@pytest.mark.parametrize("command", ["install", "uninstall"])
@pytest.mark.parametrize("content", [b"{", b"[]", b'{"dsh": {"profile": {"bundles": 3}}}'])
def test_a_broken_profile_is_named_and_left_alone(home, command, content):
    manifest = saved_manifest(home, content)
    done = run(home, command)
    assert done.returncode != 0
    assert str(manifest) in done.stderr and done.stderr.count("\n") == 1
    assert manifest.read_bytes() == content
    assert list(manifest.parent.iterdir()) == [manifest]


@pytest.mark.parametrize("name", ["../web", "", "misspelt"])
def test_an_unknown_profile_is_refused_and_nothing_is_written(home, name):
    done = run(home, "install", "--profile", name)
    assert done.returncode != 0
    assert f"“{name}”" in done.stderr
    assert not home.exists()


@pytest.mark.parametrize(("value", "folder"), [(" ", ".dsh"), ("~/elsewhere", "elsewhere")])
def test_the_home_is_found_as_dsh_finds_it(monkeypatch, value, folder):
    monkeypatch.setenv("DSH_HOME", value)
    assert dsh_home() == Path.home() / folder


@only_on_linux
def test_both_manifests_have_the_same_version():
    python = tomllib.loads((PACKAGE_FOLDER / "pyproject.toml").read_text())["project"]
    assert json.loads((PACKAGE_FOLDER / "package.json").read_text())["version"] == python["version"]
