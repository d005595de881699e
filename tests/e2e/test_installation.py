"""Each way of installing, from a copy of the checkout, ends in a real recall."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import anyio
import psutil
import pytest

from dsh_takeback.adapters.profile import PACKAGE_FOLDER
from dsh_takeback.plugin.demo.client import eventually
from tests.support.steps import bash

BUILD_SECONDS = 240
# The host's scratch home would hide pip's settings and its cache.
AS_A_USER = {
    "DSH_TAKEBACK_PYTHON": None,
    "PATH": f"{PACKAGE_FOLDER / 'node_modules/.bin'}{os.pathsep}{os.environ['PATH']}",
    "XDG_CONFIG_HOME": os.environ.get("XDG_CONFIG_HOME", str(Path.home() / ".config")),
    "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache")),
}

pytestmark = pytest.mark.timeout(600)


def run(*command, cwd=None, env=None):
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="session")
def source(tmp_path_factory):
    """The working tree, uncommitted work included, as a repository of its own."""
    copy = tmp_path_factory.mktemp("source")
    for name in run("git", "ls-files", "-zco", "--exclude-standard", cwd=PACKAGE_FOLDER).split("\0"):
        if (PACKAGE_FOLDER / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(PACKAGE_FOLDER / name, copy / name)
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "--all"], ["commit", "--message", "Source"]):
        run(*git, *arguments, cwd=copy)
    return copy


@pytest.fixture(scope="session")
def tarball(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tarball")
    run("npm", "pack", "--pack-destination", folder, cwd=source)
    return next(folder.glob("*.tgz"))


@pytest.fixture(scope="session")
def wheel(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    shutil.copytree(source, folder / "source")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, folder / "source")
    shutil.rmtree(folder / "source")
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="session")
def installed_command(wheel):
    venv = wheel.with_name("venv")
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    run(sys.executable, "-m", "pip", "--python", venv / "bin/python", "install", "--no-compile", wheel)
    return venv / "bin/dsh-takeback"


async def recall_works(dsh, workspace, open_page):
    await dsh.ready(BUILD_SECONDS)
    (workspace / "kept.txt").write_bytes(b"before\r\n")
    session = await dsh.new_session(workspace)
    message_id = await session.send("tidy up", bash("rm kept.txt; echo new > added.txt"))
    assert files_in(workspace) == {"added.txt"}
    await session.recall(message_id)
    assert {path.name: path.read_bytes() for path in workspace.iterdir()} == {"kept.txt": b"before\r\n"}

    page = await open_page(dsh, before=lambda page: page.add_init_script(NOTE_STATUS_CALL))
    await page.wait_for_function("globalThis.askedForStatus")


NOTE_STATUS_CALL = """
new PerformanceObserver(list => {
  globalThis.askedForStatus ||= list.getEntries().some(entry => entry.name.endsWith('/takeback/status'))
}).observe({ type: 'resource' })
"""


async def only_the_store_remains(dsh, workspace, command):
    await dsh.start()
    assert len(await dsh.sessions()) >= 2
    async with dsh.http.post(f"{dsh.origin}/api/takeback/status", json={}) as response:
        assert response.status == 404
    listed = run(command, "list", "--json", "-C", workspace, env=dsh.environment)
    assert "ready" in [item["state"] for item in json.loads(listed)["items"]]


def test_the_wheel_and_the_tarball_each_carry_all_that_runs(source, wheel, tarball):
    needed = {"package.json", "cordis.patch.yml"} | {
        name
        for name in files_in(source)
        if name.startswith(("adapters/", "handlers/", "plugin/"))
        and not name.startswith(("plugin/client/src/", "plugin/client/build.mjs"))
    }
    with zipfile.ZipFile(wheel) as archive:
        in_wheel = {
            name.removeprefix("dsh_takeback/") for name in archive.namelist() if ".dist-info/" not in name
        }
    with tarfile.open(tarball) as archive:
        in_tarball = {name.removeprefix("package/") for name in archive.getnames()}
    assert in_wheel == needed
    assert needed | {"pyproject.toml", "README.md", "LICENSE"} <= in_tarball


@pytest.mark.hosts("0.1.2", "0.2.1")
async def test_install_from_a_wheel_recalls_and_uninstall_keeps_the_store(
    new_dsh, workspace, installed_command, open_page
):
    dsh = await new_dsh(start=False, plugin=None, env={"DSH_TAKEBACK_PYTHON": None})
    run(installed_command, "install", env=dsh.environment)
    await dsh.start()
    await recall_works(dsh, workspace, open_page)
    assert not (dsh.state / "python").exists()

    await dsh.stop()
    run(installed_command, "uninstall", env=dsh.environment)
    await only_the_store_remains(dsh, workspace, installed_command)


@pytest.mark.hosts("0.1.5", "0.2.1")
async def test_the_profile_follows_an_upgrade_and_dsh_starts_when_the_installation_is_gone(
    new_dsh, wheel, tmp_path, open_page
):
    site = tmp_path / "site packages"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    dsh = await new_dsh(start=False, plugin=None)
    # The namespace package takes each part from the first folder on the path that has it.
    install = "from dsh_takeback.plugin.cli import main; main()"
    run(sys.executable, "-c", install, "install", env=dsh.environment | {"PYTHONPATH": str(site)})

    with (site / "dsh_takeback/plugin/client/client.js").open("a") as client:
        client.write("globalThis.upgraded = true;")
    await dsh.start()
    await dsh.ready()
    await (await open_page(dsh)).wait_for_function("globalThis.upgraded")

    await dsh.stop()
    shutil.rmtree(site)
    await dsh.start()
    await open_page(dsh)
    assert "run `dsh-takeback install` again" in dsh.output


@pytest.mark.hosts("0.2.1")
@pytest.mark.parametrize("way", ["git", "link", "tarball"])
async def test_dsh_plugin_add_builds_an_environment_and_remove_keeps_the_store(
    way, new_dsh, workspace, source, tarball, open_page
):
    dsh = await new_dsh(start=False, plugin=None, env=AS_A_USER)
    spec = {"git": f"git+{source.as_uri()}", "link": f"link:{source}", "tarball": str(tarball)}[way]
    added = await dsh.run("plugin", "--profile", "web", "add", spec)
    assert added.returncode == 0, added
    package = (dsh.home / "profiles/web/node_modules/dsh-takeback").resolve()
    files_before = files_in(package)

    await dsh.start()
    await eventually(lambda: has_problem(dsh, "installing"))
    await recall_works(dsh, workspace, open_page)
    assert files_in(package) == files_before

    await dsh.stop()
    assert (await dsh.run("plugin", "--profile", "web", "remove", "dsh-takeback")).returncode == 0
    await only_the_store_remains(dsh, workspace, next(dsh.state.glob("python/*/venv/bin/dsh-takeback")))


async def has_problem(dsh, code):
    return code in [problem["code"] for problem in (await dsh.api("status"))["problems"]]


def find_python(package, state, **environment):
    """Starts `findPython` in a Node of its own, which prints its notices and then its result."""
    script = """
        const { findPython } = await import(process.argv[1]), alive = setInterval(() => {}, 1000)
        const onProgress = notice => console.log(notice.code)
        const found = findPython({ stateDir: process.argv[2], onProgress })
        console.log(await found.catch(error => error.notice.code))
        clearInterval(alive)
    """
    module = (package / "plugin/shim/python.js").as_uri()
    command = [shutil.which("node"), "--input-type=module", "--eval", script, module, state]
    environment = os.environ | {"DSH_TAKEBACK_PYTHON": ""} | environment
    return psutil.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)


def printed(process):
    return process.communicate()[0].splitlines()


async def test_the_environment_outlives_a_killed_build_is_reused_and_follows_the_package(source, tmp_path):
    package, state = shutil.copytree(source, tmp_path / "package"), tmp_path / "state"
    doomed = find_python(package, state)
    await eventually(lambda: list(state.glob("python/*/venv/pyvenv.cfg")))
    os.killpg(doomed.children()[0].pid, 9)
    assert printed(doomed) == ["installing", "python-setup"]

    rivals = [find_python(package, state) for _ in range(2)]
    first, second = [await anyio.to_thread.run_sync(printed, rival) for rival in rivals]
    python = first[-1]
    assert first == second == ["installing", python]
    assert next(state.glob("python/*/build.log")).read_text().count("Successfully installed") == 1
    assert printed(find_python(package, state)) == [python]

    (package / "plugin/upgraded.py").write_text("print('new code')")
    assert printed(find_python(package, state)) == ["installing", python]
    assert run(python, "-I", "-m", "dsh_takeback.plugin.upgraded") == "new code\n"


def test_without_python_or_without_packages_the_notice_says_which(source, tmp_path):
    assert printed(find_python(source, tmp_path, PATH=str(tmp_path))) == ["no-python"]
    no_index = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(tmp_path)}
    assert printed(find_python(source, tmp_path, **no_index)) == ["installing", "python-setup"]
    assert list(tmp_path.glob("python/*/built")) == []
