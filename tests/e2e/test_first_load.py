"""After `dsh plugin add`: finding a Python, setting up its environment, and the agent meanwhile."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import anyio
import psutil
import pytest
from playwright.async_api import expect

from dsh_takeback.plugin.demo.client import eventually
from tests.e2e.chat import show, texts_in, titled_session
from tests.e2e.installing import AS_A_USER, BUILD_SECONDS, run
from tests.support.steps import read, write
from tests.systems import hiding, only_on_linux

pytestmark = [pytest.mark.timeout(600), only_on_linux]
PYTHON = Path(sys.executable).resolve()
OFFLINE = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": os.devnull}


def find_python(package, home, *, alone=False, **environment):
    """Starts `findPython` in a Node of its own, which prints what it hears and then its result.

    `alone`, it has none of the system's Pythons, and `home` for the user's folder too.
    """
    script = """
        const { findPython } = await import(process.argv[1]), alive = setInterval(() => {}, 1000)
        let heard = 0
        const onProgress = () => heard++ || console.log('installing')
        const found = findPython({ home: process.argv[2], stateDir: process.argv[2], onProgress })
        console.log(await found.catch(error => `${error.notice.code}: ${error.notice.message}`))
        clearInterval(alive)
    """
    module = (package / "plugin/shim/python.js").as_uri()
    command = [shutil.which("node"), "--input-type=module", "--eval", script, module, home]
    if alone:
        command = [*hiding("python3", "python3.*", "python", "uv"), *command]
        environment = {"PATH": str(home / "bin"), "HOME": str(home)} | environment
    environment = os.environ | AS_A_USER | {"DSH_TAKEBACK_PYTHON": ""} | environment
    return psutil.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)


def printed(process):
    return process.communicate()[0].splitlines()


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


async def test_the_environment_outlives_a_kill_and_follows_the_package_with_no_network(source, tmp_path):
    package, home = shutil.copytree(source, tmp_path / "package"), tmp_path / "home"
    doomed = find_python(package, home)
    await eventually(lambda: (home / "python/progress").exists())
    await anyio.sleep(0.3)
    os.killpg(doomed.children()[0].pid, 9)
    assert [line.partition(":")[0] for line in printed(doomed)] == ["installing", "python-setup"]

    rivals = [find_python(package, home) for _ in range(2)]
    first, second = [await anyio.to_thread.run_sync(printed, rival) for rival in rivals]
    python = first[-1]
    assert first == second == ["installing", python]
    assert next(home.glob("python/*/build.log")).read_text().count("Successfully installed aio") == 1
    assert printed(find_python(package, home, alone=True)) == [python]

    (package / "plugin/upgraded.py").write_text("print('new code')")
    assert printed(find_python(package, home, **OFFLINE)) == [python]
    assert run(python, "-I", "-m", "dsh_takeback.plugin.upgraded") == "new code\n"

    [libraries], package = home.glob("python/libraries-*"), package.rename(tmp_path / "new place")
    [moved] = printed(find_python(package, home, **OFFLINE))
    assert run(Path(moved).with_name("dsh-takeback"), "--version").startswith("dsh-takeback 0.")
    assert not Path(python).parents[2].exists()

    (package / "pyproject.toml").write_text('[project]\ndependencies = ["msgspec", "rich"]\n')
    assert printed(find_python(package, home, **OFFLINE))[-1].startswith("python-setup")
    assert printed(find_python(package, home)) == ["installing", moved]
    assert not libraries.exists() and len(list(home.glob("python/libraries-*"))) == 1


@pytest.mark.parametrize("place", ["DSH_PRIMARY_RUNTIME", "DSH_BUNDLED_PRIMARY_RUNTIME", "pyenv", "uv"])
def test_a_python_is_found_off_the_path_and_an_old_one_is_passed_over(source, tmp_path, place):
    package, runtime = shutil.copytree(source, tmp_path / "package"), tmp_path / "runtime"
    (package / "pyproject.toml").write_text('[project]\ndependencies = ["mdurl", "rich"]\n')
    as_old = "import sys; sys.version_info = (3, 9); exec(sys.argv[1])"
    script(tmp_path / "bin/python3", f'exec {PYTHON} -c "{as_old}" "$3"')
    script(chosen := tmp_path / "chosen/python3", f'echo >> {tmp_path}/asked; exec {PYTHON} "$@"')
    link, target = {
        "pyenv": (tmp_path / ".pyenv/versions/3.12.1/bin/python3", chosen),
        "uv": (tmp_path / ".local/bin/uv", Path(sys.executable).with_name("uv")),
    }.get(place, (runtime / "dependencies/python/bin/python3", chosen))
    link.parent.mkdir(parents=True)
    link.symlink_to(target)
    # In place of the download, which would need the internet.
    found_by_uv = {"UV_PYTHON_SEARCH_PATH": str(chosen.parent), "UV_PYTHON_DOWNLOADS": "never"}
    python = printed(find_python(package, tmp_path, alone=True, **{place: str(runtime)}, **found_by_uv))[-1]
    assert run(python, "-I", "-c", "import mdurl, rich, dsh_takeback.plugin; print('ready')") == "ready\n"
    assert (tmp_path / "asked").exists()


def test_without_any_python_the_notice_gives_a_command(source, tmp_path):
    [said] = printed(find_python(source, tmp_path, alone=True))
    assert said.startswith("no-python: Python 3.12") and said.endswith("uv/install.sh | sh")


@pytest.mark.hosts("0.2.1")
async def test_writing_tools_wait_for_the_installation_and_the_first_message_can_be_recalled(
    new_dsh, workspace, tmp_path, open_page
):
    # DSH's own Python is the only one. Its installer waits for the test, as on a slow network.
    (programs := tmp_path / "bin").mkdir()
    (programs / "git").symlink_to(shutil.which("git"))
    environment = AS_A_USER | {"PATH": str(programs), "PIP_CONSTRAINT": str(slow := tmp_path / "slow")}
    dsh = await new_dsh(start=False, env=environment, config={"gateTimeoutMs": 2000})
    script(
        dsh.home / "dsh-runtimes/dsh-primary-runtime/dependencies/python/bin/python3", f'exec {PYTHON} "$@"'
    )
    os.mkfifo(slow)
    waiting = slow.open("r+b", buffering=0)
    await dsh.start(ready=False)
    (workspace / "a.txt").write_text("earlier")
    session = await titled_session(dsh, workspace)
    await session.send("only look", read("a.txt"), "Seen.")
    chat = await show(await open_page(dsh), session)
    await expect(chat.toasts).to_contain_text("is installing")

    await session.start("never mind", write("cancelled.txt", "C"))
    await expect(chat.toasts).to_contain_text("still installing")
    await session.cancel()
    await session.idle()
    await session.start("change it", write("a.txt", "later"), write("b.txt", "B"))
    await anyio.sleep(5)
    assert texts_in(workspace) == {"a.txt": "earlier"}

    slow.unlink()
    slow.touch()
    waiting.close()
    await dsh.ready(BUILD_SECONDS)
    await session.idle()
    assert texts_in(workspace) == {"a.txt": "later", "b.txt": "B"}
    await expect(chat.toasts).to_have_count(0)
    await chat.preview("change it")
    await chat.apply()
    assert texts_in(workspace) == {"a.txt": "earlier"}


def test_an_installation_that_has_stalled_lets_tools_go_and_says_so(source):
    script = """
        const shim = name => import(`${process.argv[1]}/${name}.js`)
        const supervisor = new (await shim('supervisor')).Supervisor()
        const gate = new (await shim('gate')).Gate(supervisor), message = { type: 'MessageSent' }
        supervisor.progressAt = performance.now() - 59_500
        gate.send(message)
        await gate.gate({ type: 'ToolAboutToRun', tool: 'bash' })
        console.log(JSON.stringify(message))
    """
    said = run("node", "--input-type=module", "--eval", script, (source / "plugin/shim").as_uri())
    assert json.loads(said)["late"] == "installing"
