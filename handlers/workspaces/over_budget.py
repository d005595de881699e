"""The one notice that a workspace has ignored data which does not fit its budget."""

from dsh_takeback.adapters.notice import notice
from dsh_takeback.handlers.core.context import Core
from dsh_takeback.handlers.core.problems import Problems
from dsh_takeback.handlers.store.manifest import OVER_BUDGET, Manifest
from dsh_takeback.handlers.store.paths import some_of
from dsh_takeback.handlers.workspaces.locked import Locked

_TOLD = "told-over-budget"


def mention_over_budget(core: Core, locked: Locked, manifest: Manifest) -> None:
    """Once for each workspace. A budget of nothing was chosen, and needs no mention."""
    paths = sorted(path for path, reason in manifest.left_out.items() if reason in OVER_BUDGET)
    if paths and locked.id not in core.catalog.members(_TOLD) and all(locked.policy().room["data"]):
        core.catalog.change_members(_TOLD, add=[locked.id])
        told = notice(
            "over-budget",
            "In {workspace}, this ignored data is too large to be stored, so a recall cannot bring it back: "
            "{paths}. You can cover it in Settings, under Checkpoints.",
            workspace=locked.name,
            paths=some_of(paths),
        )
        # One at a time, or those of several workspaces would cover the chat.
        core.problems.report(_TOLD, told)


def withdraw_mention(problems: Problems) -> None:
    problems.resolve(_TOLD)
