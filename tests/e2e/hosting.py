"""Helpers for tests that look at a host from outside: its files, its sidecar and plugins beside ours."""

import base64
import json
import os
import shlex
import stat
import sys
from pathlib import Path

import anyio

from dsh_takeback.plugin.demo.client import eventually
from tests.support.steps import write
from tests.systems import hiding

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)
IMAGE = {"type": "image", "mediaType": "image/png", "name": "dot.png", "data": base64.b64encode(PNG).decode()}


def files_in(folder):
    """Each file's bytes and mode."""
    return {
        path.relative_to(folder).as_posix(): (path.read_bytes(), stat.S_IMODE(path.stat().st_mode))
        for path in folder.rglob("*")
        if path.is_file()
    }


def changes_in(plan):
    return {change["path"]: change["action"] for change in plan["changes"]}


def codes_of(notices):
    return [notice["code"] for notice in notices]


def until_exists(name):
    """A shell command that runs until the test creates that file."""
    return f"while [ ! -e {name} ]; do sleep 0.05; done"


def plugin_row(folder, name, source):
    """A loader row for a plugin with this source."""
    path = folder / f"{name}.mjs"
    path.write_text(source)
    return {"insert": [{"id": name, "name": str(path)}]}


def lines_in(path):
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def sidecars_of(dsh):
    """The process ids of this host's own sidecars."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            parent = int((process / "stat").read_text().rpartition(")")[2].split()[1])
            if parent == dsh.process.pid and b"plugin.sidecar" in (process / "cmdline").read_bytes():
                found.append(int(process.name))
        except OSError:
            continue
    return found


def signal_sidecar(dsh, signal):
    [pid] = sidecars_of(dsh)
    os.kill(pid, signal)
    return pid


def is_running(pid):
    try:
        return bool(Path(f"/proc/{pid}/cmdline").read_bytes())
    except OSError:
        return False


async def problems_of(dsh):
    """The problems in `status`, once the plugin has done starting."""

    async def settled():
        status = await dsh.api("status")
        return status if not {"starting", "sidecar-stopped"} & set(codes_of(status["problems"])) else None

    return (await eventually(settled))["problems"]


async def until_quiet(session, message_id):
    """Wait until nothing is at work in the session's workspace."""

    async def quiet():
        return not (await session.preview(message_id))["blockers"]

    await eventually(quiet)


async def select_model(session, folder, model):
    """DSH also makes a selected model the default. That is put back, through a session in `folder`."""
    dsh = session.client
    default = "deepseek-v4-flash" if dsh.version.startswith("0.1.2") else "deepseek-flash"
    for each, name in ((session, model), (await dsh.new_session(folder), default)):
        await dsh.rpc("session/selectModel", sessionId=each.id, provider="deepseek-official", model=name)


async def session_for_images(dsh, workspace):
    session = await dsh.new_session(workspace)
    if dsh.version.startswith("0.1.2"):
        await select_model(session, workspace, "deepseek-v4-flash-vision-exp")
    return session


async def run_cli(dsh, folder, *arguments):
    """`dsh-takeback` on this host's home."""
    command = [sys.executable, "-c", "from dsh_takeback.plugin.cli import main; main()", *arguments]
    return await anyio.run_process(command, cwd=folder, env=dsh.environment, check=False)


def python_that_first_runs(folder, command):
    wrapper = folder / "python"
    wrapper.write_text(f'#!/bin/sh\n{command}\nexec {sys.executable} "$@"\n')
    wrapper.chmod(0o755)
    return str(wrapper)


async def assert_agent_works(dsh, workspace):
    session = await dsh.new_session(workspace)
    message = await session.send("as usual", write("usual.txt", "U"))
    assert (workspace / "usual.txt").exists()
    assert await session.message_ids() == [message]
    return session, message


def python_without_git(folder):
    return python_that_first_runs(
        folder, f'PATH=/nowhere exec {shlex.join(hiding("git"))} {sys.executable} "$@"'
    )
