"""Any supported DSH, run offline with the probe plugin."""

import json
import shutil
import subprocess
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import anyio

from dsh_takeback.adapters.profile import PACKAGE_FOLDER, Profile
from dsh_takeback.plugin.demo.client import CallFailed, eventually
from dsh_takeback.plugin.demo.launcher import Launcher
from tests.support.client import ProbingClient
from tests.support.model import ScriptedModel
from tests.support.runtimes import Runtime

PLUGIN_ROW = "dsh-takeback"
Row = Mapping[str, object]


class Dsh(Launcher, ProbingClient):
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
        super().__init__(root, model.url)
        self.runtime, self.model, self.plugin = runtime, model, plugin
        self.config, self.patches = dict(config), list(patches)
        self.env, self.arguments = dict(env), list(arguments)
        self.state = self.home / "dsh-takeback"

    @property
    def command(self) -> Sequence[str]:
        return self.runtime.command

    @property
    def version(self) -> str:
        return self.runtime.name

    @property
    def environment(self) -> dict[str, str]:
        ours = {"NEWER_PLUGIN": (PACKAGE_FOLDER / "plugin/shim/index.js").as_uri()} | self.env
        return {name: value for name, value in (super().environment | ours).items() if value is not None}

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
        await self.launch(self._prepare("web", rows), self.arguments, cwd)
        await eventually(self._probe_answers)
        if ready and self.plugin:
            await self.ready()

    async def kill(self) -> None:
        await self.stop(kill=True)

    async def restart(self, *, ready: bool = True, cwd: Path | None = None) -> None:
        """On the same home, at a new port."""
        await self.stop()
        await self.start(ready=ready, cwd=cwd)

    async def headless(self, task: str, cwd: Path) -> subprocess.CompletedProcess[bytes]:
        """Run one task in the headless profile of the same home. The web host need not be running."""
        return await self._run([*self.command_for("headless", self._prepare("headless", [])), task], cwd)

    async def run(self, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        """Any other `dsh` command on this home."""
        return await self._run([*self.command, *arguments], self.root / "user")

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

    def _prepare(self, name: str, rows: Sequence[Row]) -> str:
        """Set the profile up, and return its patch."""
        profile = Profile(self.home, name)
        profile.create()
        if self.plugin:
            profile.mount(self.plugin)
        if self.plugin and self.runtime.stands_in:
            shutil.copy(Path(__file__).with_name("newer.mjs"), profile.link / "plugin/shim/index.js")
        self.configure(name)
        self.runtime.skip_onboarding(self.home)
        # JSON is YAML, so each row is one item of the list.
        return self.runtime.repairs(name) + "".join(
            f"- {json.dumps(row)}\n" for row in [*rows, *self.patches]
        )

    async def _run(self, command: Sequence[str], cwd: Path) -> subprocess.CompletedProcess[bytes]:
        with anyio.fail_after(180):
            return await anyio.run_process(
                command, stdin=subprocess.DEVNULL, cwd=cwd, env=self.environment, check=False
            )

    async def _probe_answers(self) -> bool:
        with suppress(CallFailed):
            return bool(await self.probe("ping"))
        return False
