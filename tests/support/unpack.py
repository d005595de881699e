"""Fetches the 0.1 hosts, and the Node that runs them, into the user's cache folder.

Their single-file executables cannot serve the web page, so the modules are copied out and run with Node.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from filelock import FileLock

NODE_MAJOR = 24


def cache_folder() -> Path:
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "dsh-takeback"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def unpacked_host(release: str) -> tuple[str, str]:
    """The command that starts this release of `deepseek-harness-runtime-bin`."""
    node, folder = find_node(), cache_folder() / f"dsh-{release}"
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                _unpack(release, Path(scratch)).rename(folder)
    return node, str(folder / "node_modules/@deepseek-ai/dsh/lib/bin.js")


def find_node() -> str:
    folder = cache_folder() / f"node-{NODE_MAJOR}"
    cached = str(folder / "bin" / "node")
    with FileLock(f"{folder}.lock"):
        for node in (cached, shutil.which("node")):
            if node and _is_recent(node):
                return node
        conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
        if conda is None:
            raise RuntimeError(
                f"The 0.1 hosts need Node {NODE_MAJOR}. Put it on PATH, or unpack it from nodejs.org so that "
                f"{cached} exists, or install micromamba. `--hosts 0.2.1` needs none of these."
            )
        shutil.rmtree(folder, ignore_errors=True)
        channel = ["--override-channels", "--channel", "conda-forge"]
        _run([conda, "create", "--yes", "--prefix", str(folder), *channel, f"nodejs={NODE_MAJOR}"])
        return cached


def _is_recent(node: str) -> bool:
    check = f"process.exit(parseInt(process.versions.node) >= {NODE_MAJOR} ? 0 : 1)"
    return Path(node).exists() and subprocess.run([node, "-e", check]).returncode == 0


def _unpack(release: str, scratch: Path) -> Path:
    wheel, modules, patch = scratch / "wheel", scratch / "modules", scratch / "unpack.yml"
    requirement = f"deepseek-harness-runtime-bin=={release}"
    _run([sys.executable, "-m", "pip", "install", "--no-deps", "--target", str(wheel), requirement])
    executable = max(wheel.glob("*/runtime/deepseek-harness-*"), key=lambda path: path.stat().st_size)
    plugin = shutil.copy(Path(__file__).with_name("unpack.mjs"), scratch)
    rows = [
        {"id": "session-title-llm", "disabled": True},
        {"id": "session-telemetry-otel", "disabled": True},
        {"insert": [{"id": "unpack", "name": str(plugin)}]},
    ]
    patch.write_text(json.dumps(rows))
    environment = {
        "HOME": str(scratch),
        "DSH_HOME": str(scratch / "home"),
        "DSH_TELEMETRY_MODE": "DISABLED",
        "DSH_TELEMETRY_DISABLED": "1",
        "UNPACK_TO": str(modules),
    }
    _run(
        [str(executable), "--profile", "web", "--patch", str(patch), "--no-open", "--port", "0"], environment
    )
    return modules


def _run(command: list[str], environment: dict[str, str] | None = None) -> None:
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=900)
    if done.returncode:
        raise RuntimeError(f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}")
