"""Runs the real DSH offline in a scratch home: no telemetry, and the model on loopback."""

import os
import re
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import aiohttp
import anyio
from anyio.abc import Process

from dsh_takeback.plugin.demo.client import Client, eventually

_LOGIN_URL = re.compile(rb"dsh web: (http://\S+)\s")
_ONLINE_ROWS = """
    session-telemetry-otel otel desktop-product-telemetry product-analytics deepseek-account
    llm-deepseek-account account-controller ui-settings-account web-search-deepseek web-deepseek-api
    web-fetch-http session-log-deepseek plugin-package-inventory-deepseek llm-pi-ai plugin-manager
    ui-plugin-manager open-in-app ui-open-in-app office-to-pdf
"""
_OFFLINE_PATCH = "".join(f"- {{id: {row}, disabled: true}}\n" for row in _ONLINE_ROWS.split())
# The single-file 0.2.1 cannot resolve one of its own packages, and then has no `workspace/create`.
REPAIR_PATCH = """\
- id: workspace-controller
  disabled: !!js >-
    (globalThis.__pickerResolves ??= process.getBuiltinModule('node:module').registerHooks({
    resolve: (name, context, next) => next(name, name === '@deepseek-ai/dsh-host-directory-picker'
    ? { ...context, parentURL: (process.platform === 'win32' ? 'file:///C:' : 'file://')
    + '/snapshot/node/node_modules/@deepseek-ai/dsh/node_modules/'
    + '@deepseek-ai/dsh-host-directory-picker-browse/lib/index.js' } : context) }), false)
"""
NO_WELCOME_ROW = {"id": "ui-settings-general", "config": {"welcomeNoticeVersion": "2026-09-28.1"}}


class Launcher(Client):
    """One host and its home, under `root`."""

    def __init__(self, root: Path, model_url: str) -> None:
        self.root, self._model_url = root, model_url
        self.home = root / "dsh-home"
        self.login_url = ""
        self.process: Process | None = None
        self._output = root / "dsh.log"
        for folder in (self.home, root / "user"):
            folder.mkdir(parents=True, exist_ok=True)

    @property
    def command(self) -> Sequence[str]:
        from deepseek_harness_runtime import bundled_runtime_path

        return [str(bundled_runtime_path())]

    @property
    def output(self) -> str:
        """All that the web host has printed, over all its starts."""
        return self._output.read_text("utf-8", "replace") if self._output.exists() else ""

    @property
    def environment(self) -> dict[str, str]:
        inherited = {
            name: value for name, value in os.environ.items() if not name.startswith(("DSH_", "DEEPSEEK_"))
        }
        return inherited | {
            "HOME": str(self.root / "user"),
            "USERPROFILE": str(self.root / "user"),
            "DSH_HOME": str(self.home),
            "DSH_TELEMETRY_MODE": "DISABLED",
            "DSH_TELEMETRY_DISABLED": "1",
            "DSH_PERMISSION_MODE": "danger-full-access",
            "DEEPSEEK_BASE_URL": self._model_url,
            "DEEPSEEK_API_KEY": "scripted",
            "DSH_TAKEBACK_PYTHON": sys.executable,
        }

    def command_for(self, profile: str, patch: str) -> list[str]:
        """`patch` is more rows for DSH's loader, as YAML."""
        file = self.root / f"{profile}.patch.yml"
        file.write_text(_OFFLINE_PATCH + patch, "utf-8")
        return [*self.command, "--profile", profile, "--patch", str(file)]

    async def launch(self, patch: str, arguments: Sequence[str] = (), cwd: Path | None = None) -> None:
        """Start the web profile and log in."""
        command = [*self.command_for("web", patch), "--no-open", "--port", "0", *arguments]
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
                raise RuntimeError(f"DSH did not start:\n{self.output}")
            return _LOGIN_URL.search(self._output.read_bytes(), printed_before)

        self.login_url = (await eventually(login_url))[1].decode()
        self.origin = self.login_url.partition("/?")[0]
        async with self.http.get(self.login_url, allow_redirects=False) as response:
            response.raise_for_status()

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
