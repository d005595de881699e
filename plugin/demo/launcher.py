"""Runs the real DSH offline in a scratch home: no telemetry, and the model on loopback."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import aiohttp
import anyio
from anyio.abc import Process

from dsh_takeback.adapters.profile import PACKAGE_FOLDER, Profile
from dsh_takeback.plugin.demo.client import CallFailed, Client, eventually
from dsh_takeback.plugin.demo.model import ScriptedModel
from dsh_takeback.plugin.demo.runtimes import Runtime

PLUGIN_ROW = "dsh-takeback"
_LOGIN_URL = re.compile(rb"dsh web: (http://\S+)\s")
_ONLINE_ROWS = """
    session-telemetry-otel otel desktop-product-telemetry product-analytics deepseek-account
    llm-deepseek-account account-controller ui-settings-account web-search-deepseek web-deepseek-api
    web-fetch-http session-log-deepseek plugin-package-inventory-deepseek llm-pi-ai plugin-manager
    ui-plugin-manager open-in-app ui-open-in-app office-to-pdf
"""
Row = Mapping[str, object]


class Dsh(Client):
    """One host and its home, under `root`. Change an attribute, then `restart()`, to alter it.

    `plugin` is the package folder to mount, or None to leave the profile alone. `config` is the plugin
    row's config, `patches` are more rows for the loader, and a None in `env` removes that variable.
    """

    def __init__(
        self,
        runtime: Runtime,
        root: Path,
        model: ScriptedModel,
        *,
        plugin: Path | None = PACKAGE_FOLDER,
        config: Mapping[str, object] = {},
        patches: Sequence[Row] = (),
        env: Mapping[str, str | None] = {},
        arguments: Sequence[str] = (),
    ) -> None:
        self.runtime, self.root, self.model, self.plugin = runtime, root, model, plugin
        self.config, self.patches = dict(config), list(patches)
        self.env, self.arguments = dict(env), list(arguments)
        self.home = root / "dsh-home"
        self.state = self.home / "dsh-takeback"
        self.login_url = ""
        self.process: Process | None = None
        self._output = root / "dsh.log"
        for folder in (self.home, root / "user"):
            folder.mkdir(parents=True, exist_ok=True)

    @property
    def output(self) -> str:
        """All that the web host has printed, over all its starts."""
        return self._output.read_text(errors="replace") if self._output.exists() else ""

    @property
    def environment(self) -> dict[str, str]:
        inherited = {
            name: value for name, value in os.environ.items() if not name.startswith(("DSH_", "DEEPSEEK_"))
        }
        merged = (
            inherited
            | {
                "HOME": str(self.root / "user"),
                "USERPROFILE": str(self.root / "user"),
                "DSH_HOME": str(self.home),
                "DSH_TELEMETRY_MODE": "DISABLED",
                "DSH_TELEMETRY_DISABLED": "1",
                "DSH_PERMISSION_MODE": "danger-full-access",
                "DEEPSEEK_BASE_URL": self.model.url,
                "DEEPSEEK_API_KEY": "scripted",
                "DSH_TAKEBACK_PYTHON": sys.executable,
            }
            | self.env
        )
        return {name: value for name, value in merged.items() if value is not None}

    @asynccontextmanager
    async def running(self, *, ready: bool = True) -> AsyncIterator["Dsh"]:
        try:
            await self.start(ready=ready)
            yield self
        finally:
            await self.stop()

    async def start(self, *, ready: bool = True, cwd: Path | None = None) -> None:
        """Start the web profile and log in. With `ready`, also wait for a mounted plugin's sidecar."""
        probe = shutil.copy(Path(__file__).with_name("probe.mjs"), self.root)
        rows = [{"insert": [{"id": "probe", "name": str(probe)}]}]
        command = [*self._prepare("web", rows), "--no-open", "--port", "0", *self.arguments]
        with self._output.open("ab") as output:
            printed_before = output.tell()
            process = self.process = await anyio.open_process(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd=cwd or self.root / "user",
                env=self.environment,
            )
        # Node closes an idle connection after 5 s, which a caller that was busy meanwhile would not notice.
        connector = aiohttp.TCPConnector(keepalive_timeout=3)
        self.http = aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.CookieJar(unsafe=True))

        def login_url() -> re.Match[bytes] | None:
            if process.returncode is not None:
                raise RuntimeError(f"DSH {self.version} did not start:\n{self.output}")
            return _LOGIN_URL.search(self._output.read_bytes(), printed_before)

        self.login_url = (await eventually(login_url))[1].decode()
        self.origin = self.login_url.partition("/?")[0]
        async with self.http.get(self.login_url, allow_redirects=False) as response:
            response.raise_for_status()
        await eventually(self._probe_answers)
        if ready and self.plugin:
            await self.ready()

    async def stop(self, *, kill: bool = False) -> None:
        process, self.process = self.process, None
        if process is None:
            return
        with anyio.CancelScope(shield=True):
            await self.http.close()
            with suppress(ProcessLookupError), anyio.move_on_after(0 if kill else 15):
                if not kill:
                    process.terminate()
                await process.wait()
            with suppress(ProcessLookupError):
                process.kill()
            await process.aclose()

    async def kill(self) -> None:
        await self.stop(kill=True)

    async def restart(self, *, ready: bool = True, cwd: Path | None = None) -> None:
        """On the same home, at a new port."""
        await self.stop()
        await self.start(ready=ready, cwd=cwd)

    async def headless(self, task: str, cwd: Path) -> subprocess.CompletedProcess[bytes]:
        """Run one task in the headless profile of the same home. The web host need not be running."""
        return await self._run([*self._prepare("headless", []), task], cwd)

    async def run(self, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        """Any other `dsh` command on this home."""
        return await self._run([*self.runtime.command, *arguments], self.root / "user")

    def configure(self, profile: str = "web", /, **config: object) -> None:
        """Change the plugin row's config. A running host notices, and loads the plugin again."""
        self.config |= config
        rows = [*self.runtime.profile_rows(profile)]
        if self.config:
            rows.append({"id": PLUGIN_ROW, "config": self.config})
        # In one step: a host that sees the file while it is empty may not look again.
        staged = self.root / "staged.patch.yml"
        staged.write_text(json.dumps(rows))
        staged.replace(Profile(self.home, profile).patch)

    def _prepare(self, name: str, rows: Sequence[Row]) -> list[str]:
        profile = Profile(self.home, name)
        profile.create()
        if self.plugin:
            profile.mount(self.plugin)
        self.configure(name)
        self.runtime.skip_onboarding(self.home)
        offline: list[Any] = [{"id": row, "disabled": True} for row in _ONLINE_ROWS.split()]
        patch = self.root / f"{name}.patch.yml"
        # JSON is YAML, so each row is one item of the list.
        items = "".join(f"- {json.dumps(row)}\n" for row in [*offline, *rows, *self.patches])
        patch.write_text(self.runtime.repairs(name) + items)
        return [*self.runtime.command, "--profile", name, "--patch", str(patch)]

    async def _run(self, command: Sequence[str], cwd: Path) -> subprocess.CompletedProcess[bytes]:
        with anyio.fail_after(180):
            return await anyio.run_process(
                command, stdin=subprocess.DEVNULL, cwd=cwd, env=self.environment, check=False
            )

    async def _probe_answers(self) -> bool:
        with suppress(CallFailed):
            return bool(await self.probe("ping"))
        return False
