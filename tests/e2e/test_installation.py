"""Each way of installing, from a copy of the checkout, ends in a real recall."""

import json
import shutil
import sys
import tarfile
import zipfile

import pytest

from dsh_takeback.plugin.demo.client import eventually
from tests.e2e.installing import AS_A_USER, BUILD_SECONDS, files_in, run
from tests.support.steps import bash
from tests.systems import only_on_linux

pytestmark = [pytest.mark.timeout(600), only_on_linux]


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
@pytest.mark.parametrize(
    "way", ["git", *(pytest.param(each, marks=pytest.mark.long) for each in ("link", "tarball"))]
)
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
