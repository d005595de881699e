"""A DSH profile on disk. Mounts this package in it without pnpm, and without a link."""

import json
import os
from pathlib import Path
from typing import Any

from dsh_takeback.adapters.durable import write_durably
from dsh_takeback.adapters.notice import HostError
from dsh_takeback.adapters.system.changes import remove_tree

PACKAGE_NAME = "dsh-takeback"
# A checkout, an unpacked npm tarball and an installed wheel all have package.json at this level.
PACKAGE_FOLDER = Path(__file__).resolve().parents[1]

# Each file of the small package that stands in a profile, and the file of ours that it is a copy of.
_FORWARDING_PACKAGE = {
    "plugin/shim/index.js": "plugin/forward.js",
    **{
        name: name
        for name in ("package.json", "cordis.patch.yml", "plugin/client/client.js", "plugin/icon.svg")
    },
    **{name: name for name in ("plugin/listing/en.json", "plugin/listing/zh.json")},
}
_STOCK_BUNDLES = {
    "web": ["@deepseek-ai/dsh-base", "@deepseek-ai/dsh-web-app"],
    "headless": ["@deepseek-ai/dsh-base", "@deepseek-ai/dsh-headless"],
}
# DSH writes these only when it creates a profile itself.
_STOCK_FILES = {
    "cordis.patch.yml": "[]\n",
    "pnpm-workspace.yaml": "packages:\n  - .\n\nnodeLinker: hoisted\nautoInstallPeers: false\n",
}


def package_version() -> str:
    return str(json.loads((PACKAGE_FOLDER / "package.json").read_bytes())["version"])


def dsh_home() -> Path:
    """As DSH reads it: a blank `DSH_HOME` counts as unset."""
    named = os.environ.get("DSH_HOME", "")
    return Path(os.path.abspath(os.path.expanduser(named if named.strip() else "~/.dsh")))


class Profile:
    def __init__(self, home: Path, name: str) -> None:
        if name in ("", ".", "..", "node_modules") or "/" in name or "\\" in name:
            raise HostError("bad-request", "“{name}” is not a profile name.", name=name)
        self.name = name
        self.folder = home / "profiles" / name
        self.patch = self.folder / "cordis.patch.yml"
        self.link = self.folder / "node_modules" / PACKAGE_NAME
        self._source = self.folder / f".{PACKAGE_NAME}"
        self._manifest = self.folder / "package.json"

    def create(self) -> None:
        """Create a stock profile as DSH would on its first start. An existing one is left alone."""
        if self._manifest.exists():
            return
        if self.name not in _STOCK_BUNDLES:
            raise HostError(
                "not-found", "There is no profile “{name}”. Start DSH with it once first.", name=self.name
            )
        self.folder.mkdir(parents=True, exist_ok=True)
        for name, text in _STOCK_FILES.items():
            if not (self.folder / name).exists():
                (self.folder / name).write_text(text, "utf-8")
        profile = {"bundles": _STOCK_BUNDLES[self.name]}
        name = f"dsh-profile-{self.name}"
        self._write({"name": name, "private": True, "dependencies": {}, "dsh": {"profile": profile}})

    def check(self) -> None:
        """Raises if the profile's manifest is not one that we could edit."""
        self._read()

    def lists_plugin(self) -> bool:
        return self._manifest.exists() and PACKAGE_NAME in self._read()[2]

    def reaches_plugin(self) -> bool:
        """After `dsh-takeback install`, the package in the profile only names the installation."""
        pointer = self.link / "installation.url"
        if pointer.exists():
            from urllib.request import url2pathname

            return Path(
                url2pathname(pointer.read_text("ascii").removeprefix("file://")), "package.json"
            ).exists()
        return (self.link / "package.json").exists()

    def mount(self, package: Path) -> None:
        """pnpm, if it runs here later, puts a link to the second copy in the place of the first."""
        self.create()
        manifest, dependencies, bundles = self._read()
        self._remove_link()
        for folder in (self.link, self._source):
            for name, source in _FORWARDING_PACKAGE.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                write_durably(folder / name, (package / source).read_bytes())
            write_durably(folder / "installation.url", f"{package.as_uri()}/".encode())
        dependencies[PACKAGE_NAME] = f"link:{self._source.as_posix()}"
        if PACKAGE_NAME not in bundles:
            bundles.append(PACKAGE_NAME)
        self._write(manifest)

    def unmount(self) -> bool:
        """Returns whether the plugin was in this profile."""
        if not self._manifest.exists():
            return False
        manifest, dependencies, bundles = self._read()
        mounted = dependencies.pop(PACKAGE_NAME, None) is not None or PACKAGE_NAME in bundles
        if mounted:
            bundles[:] = [name for name in bundles if name != PACKAGE_NAME]
            self._write(manifest)
        self._remove_link()
        remove_tree(self._source)
        return mounted

    def _read(self) -> tuple[dict[str, Any], dict[str, str], list[str]]:
        try:
            manifest = json.loads(self._manifest.read_bytes())
            dependencies = manifest.setdefault("dependencies", {})
            bundles = manifest["dsh"]["profile"]["bundles"]
        except (ValueError, LookupError, TypeError, AttributeError):
            dependencies = bundles = None
        if not isinstance(dependencies, dict) or not isinstance(bundles, list):
            raise HostError("refused", "{path} is not a valid DSH profile.", path=self._manifest)
        return manifest, dependencies, bundles

    def _write(self, manifest: dict[str, Any]) -> None:
        text = json.dumps(manifest, indent=2, ensure_ascii=False) + "\n"
        write_durably(self._manifest.resolve(), text.encode())

    def _remove_link(self) -> None:
        """A real folder here is our copy, or one that pnpm unpacked."""
        if self.link.is_dir() and self.link.resolve() == self.link.parent.resolve() / PACKAGE_NAME:
            remove_tree(self.link)
        else:
            self.link.unlink(missing_ok=True)


def profiles_in(home: Path) -> list[Profile]:
    names = {manifest.parent.name for manifest in home.glob("profiles/*/package.json")}
    return [Profile(home, name) for name in sorted(names - {"node_modules"})]
