"""Fetches the 0.1 hosts into the user's cache folder.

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


def cache_folder() -> Path:
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "dsh-takeback"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def unpacked_host(release: str) -> tuple[str, str]:
    """The command that starts this release of `deepseek-harness-runtime-bin`."""
    folder = cache_folder() / f"dsh-{release}"
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                _unpack(release, Path(scratch)).rename(folder)
    return shutil.which("node") or "node", str(folder / "node_modules/@deepseek-ai/dsh/lib/bin.js")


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
