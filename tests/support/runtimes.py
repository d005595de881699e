"""The builds of DSH that can be launched, and what each needs in order to run offline."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from deepseek_harness_runtime import bundled_runtime_path

from dsh_takeback.plugin.demo.launcher import NO_WELCOME_ROW, REPAIR_PATCH
from tests.support.unpack import unpacked_host

CURRENT = "0.2.1"
RELEASES = {"0.1.2a3": "0.1.2a3", "0.1.2": "0.1.2rc1", "0.1.5": "0.1.5rc1", CURRENT: "0.2.1rc2"}
"""Each host's release of `deepseek-harness-runtime-bin`, oldest first."""
STAND_IN = "0.2.2"
"""The current host, with the shapes of later ones. See newer.mjs."""
HOSTS = [*RELEASES, STAND_IN]

# The 0.1.5 build names this package without containing it.
_NO_TITLE_MODEL = "- {id: session-title-llm, disabled: true}\n"
# From 0.2.3 on the standard preset needs the plugin manager, which would start these two.
_FOR_LATER_HOSTS = """\
- {id: plugin-manager, disabled: false}
- {id: creation-recommendations, disabled: true}
- {id: plugin-recommendations, disabled: true}
"""


@dataclass(frozen=True)
class Runtime:
    name: str
    command: tuple[str, ...]
    stands_in: bool = False
    is_clone: bool = False

    def repairs(self, profile: str) -> str:
        """Loader rows, as YAML, that work around defects in the packaging of this build."""
        if self.is_clone:
            return _FOR_LATER_HOSTS if self.name == CURRENT else ""
        if self.name != CURRENT:
            return _NO_TITLE_MODEL
        return REPAIR_PATCH if profile == "web" else ""

    def profile_rows(self, profile: str) -> list[dict[str, object]]:
        if self.name == CURRENT and profile == "web":
            return [NO_WELCOME_ROW]
        return []

    def skip_onboarding(self, home: Path) -> None:
        settings = home / "settings.yaml"
        if self.name != CURRENT and not settings.exists():
            settings.write_text("ui-onboarding: {welcomeNoticeVersion: 2026-08-13.1}\n")


def runtime(name: str = CURRENT) -> Runtime:
    """The current host comes with the extra `demo`. An older one is fetched on first use."""
    if clone := os.environ.get("TAKEBACK_TEST_CLONE"):
        command = (shutil.which("node"), f"{clone}/apps/cli/lib/bin.js")
        return Runtime(CURRENT if name == STAND_IN else name, command, is_clone=True)
    if name in (CURRENT, STAND_IN):
        return Runtime(CURRENT, (str(bundled_runtime_path()),), stands_in=name == STAND_IN)
    return Runtime(name, unpacked_host(RELEASES[name]))
