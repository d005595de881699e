"""The real DSH for Windows: from `dsh plugin add` to a recall, and the demo."""

import os
import re
import shutil
import subprocess
import sys
import tarfile
from contextlib import suppress
from pathlib import Path

import aiohttp
import anyio
import psutil
import pytest

from dsh_takeback.adapters.profile import PACKAGE_FOLDER
from dsh_takeback.plugin.demo.client import eventually
from tests.e2e.installing import BUILD_SECONDS
from tests.folders import git
from tests.support.client import ProbingClient
from tests.support.steps import bash, edit, read, write
from tests.systems import only_on_windows

pytestmark = [only_on_windows, pytest.mark.hosts("0.2.1"), pytest.mark.timeout(600)]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


async def test_a_recall_its_undo_and_the_trash(dsh, tmp_path):
    (folder := tmp_path / "我的 project").mkdir()
    for name in ("build.bat", "说明.txt"):
        (folder / name).write_bytes(b"echo one\r\n")
    before, session = contents(folder), await dsh.new_session(folder)
    await session.send("hello", "Hello.")
    steps = read("build.bat"), edit("build.bat", "one", "two"), bash("rm 说明.txt; 'new' > run.cmd")
    message = await session.send("change it", *steps)
    after = contents(folder)
    assert after == {"build.bat": b"echo two\r\n", "run.cmd": b"new\r\n"}

    applied = await session.recall(message, keepOthers=True)
    fork = dsh.session(applied["sessionId"])
    assert (contents(folder), list((await fork.messages()).values())) == (before, ["hello"])
    await dsh.api("recall/undo", operationId=applied["operationId"])
    assert contents(folder) == after

    await dsh.api("trash/delete", sessionIds=[session.id])
    await dsh.api("trash/restore", sessionIds=[session.id])
    assert message in await session.message_ids()
    await dsh.api("trash/delete", sessionIds=[session.id])
    assert list(dsh.home.glob(f"sessions/*/{session.id}"))
    await dsh.api("trash/purge", sessionIds=[session.id])
    assert not list(dsh.home.glob(f"sessions/*/{session.id}")) and session.id not in await dsh.sessions()


async def test_plugin_add_needs_only_git_and_the_python_that_dsh_carries(new_dsh, workspace, tmp_path):
    package = tmp_path / "package"
    for name in ("adapters", "handlers", "plugin"):
        shutil.copytree(PACKAGE_FOLDER / name, package / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("package.json", "cordis.patch.yml", "pyproject.toml"):
        shutil.copy(name, package)
    with tarfile.open(tarball := tmp_path / "package.tgz", "w:gz") as archive:
        archive.add(package, "package")
    dsh = await new_dsh(start=False, plugin=None, env={"DSH_TAKEBACK_PYTHON": None})
    added = await dsh.run("plugin", "--profile", "web", "add", str(tarball))
    assert added.returncode == 0, added

    carried = dsh.home / "dsh-runtimes/dsh-primary-runtime/dependencies/python"
    left_out = shutil.ignore_patterns("site-packages", "include", "*.pdb", "test", "tcl*", "tk*", "share")
    shutil.copytree(sys.base_prefix, carried, ignore=left_out)
    dsh.env["PATH"] = os.path.dirname(shutil.which("git"))
    await dsh.start()
    session = await dsh.new_session(workspace)
    with anyio.fail_after(BUILD_SECONDS):
        message = await session.send("write at once", write("new.txt", "new"))
    assert contents(workspace) == {"new.txt": b"new"}
    await session.recall(message)
    assert contents(workspace) == {}
    assert str(carried) in next(dsh.state.glob("python/*/built")).read_text("utf-8")


async def test_the_demo_starts_and_its_commit_goes_back(host_version, tmp_path):
    with (output := tmp_path / "output").open("wb") as file:
        command = [shutil.which("dsh-takeback"), "demo", "--no-open"]
        environment = os.environ | {"TMP": str(tmp_path), "TEMP": str(tmp_path), "PYTHONIOENCODING": "utf-8"}
        demo = psutil.Popen(command, stdin=subprocess.DEVNULL, stdout=file, stderr=file, env=environment)
    try:
        await eventually(lambda: b"Ctrl+C" in output.read_bytes() or demo.poll() is not None, 300)
        found = re.search(r"Open (\S+).*project is (.+?)\n", said := output.read_text("utf-8"), re.S)
        assert found, said
        async with aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) as http:
            dsh = ProbingClient()
            dsh.http, dsh.origin = http, found[1].partition("/?")[0]
            (await http.get(found[1])).release()
            await recall_a_commit(dsh, Path(found[2]))
    finally:
        for process in [*demo.children(recursive=True), demo] if demo.poll() is None else ():
            with suppress(psutil.NoSuchProcess):
                process.kill()


async def recall_a_commit(dsh, folder):
    def subjects():
        return git(folder, "log", "--format=%s").decode().splitlines()

    async def is_idle():
        return not (await dsh.sessions())[session.id]["running"]

    before, session = contents(folder), await dsh.new_session(folder)
    content = [{"type": "text", "text": "anything"}]
    await dsh.rpc("session/prompt", sessionId=session.id, requestId="one", mode="queue", content=content)
    await eventually(lambda: len(subjects()) == 2)
    await eventually(is_idle)
    [checkpoint] = (await dsh.api("checkpoints/list", sessionId=session.id))["items"]
    plan = await session.preview(checkpoint["messageId"], repository="auto")
    assert [(row["by"], row["chosen"]) for row in plan["repository"]] == [("agent", True)], plan
    await dsh.api("recall/apply", planId=plan["planId"])
    assert (subjects(), contents(folder)) == (["Open the shop"], before)
