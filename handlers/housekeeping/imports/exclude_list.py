"""The patterns of dsh-recall-plugin that our exclude list lacks. They are never added unasked."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from dsh_takeback.adapters.notice import notice
from dsh_takeback.handlers.core.context import Core
from dsh_takeback.handlers.core.errors import TakebackError
from dsh_takeback.handlers.housekeeping.imports.files import read_text

FOLDER = "dsh-recall-snapshots"
USUAL = (".git", "node_modules/", f".{FOLDER}/", f"{FOLDER}/")
"""That plugin's own base patterns."""
_DECLINED = "declined-excludes"
_PROBLEM = "foreign-excludes"


def patterns_in(path: Path) -> list[str]:
    """Unlike git, that plugin trims each line."""
    lines = (line.strip() for line in read_text(path).split("\n"))
    return [line for line in lines if line and not line.startswith("#")]


def lacking(core: Core) -> list[str]:
    """A repository's `info/exclude` also has the base patterns, which that plugin keeps in DSH's settings."""
    top, theirs = core.state.home / FOLDER, []
    for path in (*sorted(top.glob("*/git/.git/info/exclude")), top / "exclude.txt"):
        with suppress(TakebackError, OSError):  # The import names a file that cannot be read.
            theirs += patterns_in(path)
    ours = {*USUAL, *core.settings.read().base_excludes}
    with suppress(TakebackError, OSError):  # The page says so if our own list is broken.
        ours.update(core.settings.exclude_list().split("\n"))
    # Of two equal lines, the later one counts.
    return [line for line in dict.fromkeys(reversed(theirs)) if line not in ours][::-1]


def offered(core: Core) -> list[str]:
    declined: Collection[str] = set(core.catalog.fact(_DECLINED) or ())
    patterns = [line for line in lacking(core) if line not in declined]
    if not patterns:
        core.problems.resolve(_PROBLEM)
    return patterns


def announce(core: Core) -> None:
    """At the start, since those paths are stored as soon as a session is opened."""
    if offered(core):
        told = notice(
            "foreign-excludes",
            "dsh-recall-plugin excludes paths that dsh-takeback stores. "
            "Take over its exclude list under Settings, Checkpoints.",
        )
        core.problems.report(_PROBLEM, told)


def answer(core: Core, *, accept: bool) -> None:
    if not accept:
        core.catalog.set_fact(_DECLINED, lacking(core))
    elif patterns := offered(core):
        # Ours come last, so that no `!` line of theirs takes one back.
        core.settings.write_excludes("\n".join([*patterns, core.settings.exclude_list()]))
    core.problems.resolve(_PROBLEM)
