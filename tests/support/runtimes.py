"""The builds of DSH that can be launched, and what each needs in order to run offline."""

from dataclasses import dataclass
from pathlib import Path

from deepseek_harness_runtime import bundled_runtime_path

from dsh_takeback.plugin.demo.launcher import NO_WELCOME_ROW, REPAIR_PATCH
from tests.support.unpack import unpacked_host

CURRENT = "0.2.1"
RELEASES = {"0.1.2a3": "0.1.2a3", "0.1.2": "0.1.2rc1", "0.1.5": "0.1.5rc1", CURRENT: "0.2.1rc2"}
"""Each host's release of `deepseek-harness-runtime-bin`, oldest first."""

# The 0.1.5 build names this package without containing it.
_NO_TITLE_MODEL = "- {id: session-title-llm, disabled: true}\n"


@dataclass(frozen=True)
class Runtime:
    name: str
    command: tuple[str, ...]

    def repairs(self, profile: str) -> str:
        """Loader rows, as YAML, that work around defects in the packaging of this build."""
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
    if name == CURRENT:
        return Runtime(name, (str(bundled_runtime_path()),))
    return Runtime(name, unpacked_host(RELEASES[name]))
