"""Runs the demo in a scratch folder until it is interrupted."""

import json
import signal
import sys
import tempfile
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.util import find_spec
from pathlib import Path

import anyio

from dsh_takeback.adapters.profile import PACKAGE_FOLDER, Profile
from dsh_takeback.handlers.core.errors import Unavailable
from dsh_takeback.plugin.demo import project, sessions
from dsh_takeback.plugin.demo.agent import Agent
from dsh_takeback.plugin.demo.client import CallFailed, eventually
from dsh_takeback.plugin.demo.launcher import NO_WELCOME_ROW, REPAIR_PATCH, Launcher
from dsh_takeback.plugin.demo.model import serve_model

WELCOME = """
Open {url}

  Recall    Type anything: the scripted model edits and commits. Then click ↶ beside your message.
  Keep      In “{tour}”, recall the last message: the line that was fixed by hand stays.
  Steps     In “{long_turn}”, go back to before the three steps that went wrong.
  Trash     Delete a session from its menu in the sidebar. Restore it in Settings → Session Trash.

The project is {project}
Ctrl+C stops the demo and deletes that folder."""


async def run_demo(*, open_browser: bool) -> None:
    if not find_spec("deepseek_harness_runtime"):
        raise Unavailable('The demo needs DSH itself. In a clone, run: pip install ".[demo]"')
    with tempfile.TemporaryDirectory(prefix="dsh-takeback-demo-", ignore_cleanup_errors=True) as scratch:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(_cancel_on_signal, tasks.cancel_scope)
            await _serve(Path(scratch).resolve(), open_browser)


async def _serve(scratch: Path, open_browser: bool) -> None:
    folder = scratch / "little-kettle"
    project.create(folder)
    print("Starting DSH with a scripted model…", flush=True)
    agent = Agent(folder)
    async with serve_model(agent.reply_to) as model_url, _running(Launcher(scratch, model_url)) as dsh:
        await sessions.seed(dsh, agent, folder)
        print(
            WELCOME.format(
                url=dsh.login_url, tour=sessions.TOUR, long_turn=sessions.LONG_TURN, project=folder
            ),
            flush=True,
        )
        if open_browser:
            await anyio.to_thread.run_sync(webbrowser.open, dsh.login_url, abandon_on_cancel=True)
        assert dsh.process
        await dsh.process.wait()
        raise Unavailable("DSH has stopped: {output}", output=dsh.output.strip().rpartition("\n")[2])


@asynccontextmanager
async def _running(dsh: Launcher) -> AsyncIterator[Launcher]:
    profile = Profile(dsh.home, "web")
    profile.mount(PACKAGE_FOLDER)
    profile.patch.write_text(json.dumps([NO_WELCOME_ROW]), "utf-8")
    try:
        await dsh.launch(REPAIR_PATCH)
        await eventually(lambda: _is_ready(dsh))
        yield dsh
    finally:
        await dsh.stop()


async def _is_ready(dsh: Launcher) -> bool:
    """Fails at once, rather than after a wait, on a problem that will not pass, such as a missing git."""
    try:
        status = await dsh.api("status")
    except CallFailed:
        return False  # DSH has not mounted our routes yet.
    lasting = [problem for problem in status["problems"] if problem["code"] != "starting"]
    if lasting and not status["ready"]:
        raise Unavailable(lasting[0]["template"], **lasting[0]["values"])
    return bool(status["ready"])


async def _cancel_on_signal(scope: anyio.CancelScope) -> None:
    """On Windows, Ctrl+C arrives as KeyboardInterrupt instead."""
    if sys.platform != "win32":
        with anyio.open_signal_receiver(signal.SIGINT, signal.SIGTERM, signal.SIGHUP) as signals:
            await anext(signals)
            scope.cancel()
