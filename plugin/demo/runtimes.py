"""The builds of DSH that can be launched, and what each needs in order to run offline."""

from dataclasses import dataclass
from pathlib import Path

CURRENT = "0.2.1"
RELEASES = {"0.1.2a3": "0.1.2a3", "0.1.2": "0.1.2rc1", "0.1.5": "0.1.5rc1", CURRENT: "0.2.1rc2"}
"""Each host's release of `deepseek-harness-runtime-bin`, oldest first."""

# The single-file 0.2.1 cannot resolve one of its own packages, and then has no `workspace/create`.
_RESOLVE_DIRECTORY_PICKER = """\
- id: workspace-controller
  disabled: !!js >-
    (globalThis.__pickerResolves ??= process.getBuiltinModule('node:module').registerHooks({
    resolve: (name, context, next) => next(name, name === '@deepseek-ai/dsh-host-directory-picker'
    ? { ...context, parentURL: 'file:///snapshot/node/node_modules/@deepseek-ai/dsh/node_modules/'
    + '@deepseek-ai/dsh-host-directory-picker-browse/lib/index.js' } : context) }), false)
"""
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
        return _RESOLVE_DIRECTORY_PICKER if profile == "web" else ""

    def profile_rows(self, profile: str) -> list[dict[str, object]]:
        if self.name == CURRENT and profile == "web":
            return [{"id": "ui-settings-general", "config": {"welcomeNoticeVersion": "2026-09-28.1"}}]
        return []

    def skip_onboarding(self, home: Path) -> None:
        settings = home / "settings.yaml"
        if self.name != CURRENT and not settings.exists():
            settings.write_text("ui-onboarding: {welcomeNoticeVersion: 2026-08-13.1}\n")


def runtime(name: str = CURRENT) -> Runtime:
    """The current host comes with the extra `demo`. An older one is fetched on first use."""
    if name == CURRENT:
        from deepseek_harness_runtime import bundled_runtime_path

        return Runtime(name, (str(bundled_runtime_path()),))
    from dsh_takeback.plugin.demo.unpack import unpacked_host

    return Runtime(name, unpacked_host(RELEASES[name]))
