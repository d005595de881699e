"""The patterns of dsh-recall-plugin that our exclude list lacks. They are never added unasked."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from dsh_takeback.adapters.notice import notice
from dsh_takeback.handlers.core.context import Context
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


def lacking(context: Context) -> list[str]:
    """A repository's `info/exclude` also has the base patterns, which that plugin keeps in DSH's settings."""
    top, theirs = context.state.home / FOLDER, []
    for path in (*sorted(top.glob("*/git/.git/info/exclude")), top / "exclude.txt"):
        with suppress(TakebackError, OSError):  # The import names a file that cannot be read.
            theirs += patterns_in(path)
    ours = {*USUAL, *context.settings.read().base_excludes}
    with suppress(TakebackError, OSError):  # The page says so if our own list is broken.
        ours.update(context.settings.exclude_list().split("\n"))
    # Of two equal lines, the later one counts.
    return [line for line in dict.fromkeys(reversed(theirs)) if line not in ours][::-1]


def offered(context: Context) -> list[str]:
    declined: Collection[str] = set(context.catalog.fact(_DECLINED) or ())
    patterns = [line for line in lacking(context) if line not in declined]
    if not patterns:
        context.problems.resolve(_PROBLEM)
    return patterns


def announce(context: Context) -> None:
    """At the start, since those paths are stored as soon as a session is opened."""
    if offered(context):
        told = notice(
            "foreign-excludes",
            "dsh-recall-plugin excludes paths that dsh-takeback stores. "
            "Take over its exclude list under Settings, Checkpoints.",
        )
        context.problems.report(_PROBLEM, told)


def answer(context: Context, *, accept: bool) -> None:
    if not accept:
        context.catalog.set_fact(_DECLINED, lacking(context))
    elif patterns := offered(context):
        # Ours come last, so that no `!` line of theirs takes one back.
        context.settings.write_excludes("\n".join([*patterns, context.settings.exclude_list()]))
    context.problems.resolve(_PROBLEM)
