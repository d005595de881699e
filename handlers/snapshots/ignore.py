"""Patterns in gitignore syntax. They are matched here because asking git would take a process per scan."""

import codecs
import re
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

_LITERAL = re.compile(rb"[^*?\[\\]*")
_QUOTED_PATH = re.compile(rb'"/(.+)" *')
_UNESCAPED_TRAILING_SPACES = re.compile(rb"(\\.)| +$", re.DOTALL)


class _Pattern(NamedTuple):
    negated: bool
    folders_only: bool
    anchored: bool
    """Matched against the path below the rules' folder, and otherwise against the name alone."""
    regex: bytes


class _Run(NamedTuple):
    """Neighbouring patterns of one sign, as one expression for names and one for paths."""

    negated: bool
    names: re.Pattern[bytes]
    paths: re.Pattern[bytes]


class Patterns:
    def __init__(self, text: bytes) -> None:
        lines = text.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").split(b"\n")
        patterns = [pattern for line in reversed(lines) if (pattern := _parse(line))]
        self._for_folders = _runs(patterns)
        self._for_files = _runs([pattern for pattern in patterns if not pattern.folders_only])

    def verdict(self, path: bytes, name: bytes, is_folder: bool) -> bool | None:
        """Whether the last pattern that matches leaves `path` out. None if none matches."""
        for negated, names, paths in self._for_folders if is_folder else self._for_files:
            if names.fullmatch(name) or paths.fullmatch(path):
                return not negated
        return None


patterns_of = lru_cache(maxsize=1024)(Patterns)


def exact_pattern(path: bytes) -> str:
    """A line that matches this path of a workspace and no other."""
    if (text := path.decode(errors="surrogateescape")).isprintable():
        return "/" + re.sub(r"[*?\[\\]| $", r"\\\g<0>", text)
    return '"/' + re.sub(rb'[^ -~]|["\\]', lambda byte: b"\\%03o" % byte[0][0], path).decode() + '"'


def _parse(line: bytes) -> _Pattern | None:
    # Gitignore syntax has no way to write a line break, nor a text file a byte that is not UTF-8.
    if quoted := _QUOTED_PATH.fullmatch(line):
        path = re.sub(rb"\\([0-3][0-7]{2})", lambda octal: bytes([int(octal[1], 8)]), quoted[1])
        return _Pattern(negated=False, folders_only=False, anchored=True, regex=re.escape(path))
    glob = _UNESCAPED_TRAILING_SPACES.sub(rb"\1", line)
    negated = glob.startswith(b"!")
    glob = glob.removeprefix(b"!")
    folders_only = glob.endswith(b"/")
    glob = glob.removesuffix(b"/")
    anchored = b"/" in glob
    glob = glob.removeprefix(b"/")
    if line.startswith(b"#") or not glob:
        return None
    return _Pattern(negated, folders_only, anchored, _translate(glob))


def _translate(glob: bytes) -> bytes:
    # Nearly all patterns are `name` or `*.suffix`, and these need not load the library.
    if _LITERAL.fullmatch(glob):
        return re.escape(glob)
    if glob.startswith(b"*.") and _LITERAL.fullmatch(glob, 1):
        return b"[^/]*" + re.escape(glob[1:])
    from wcmatch import glob as library

    (regex,), _ = library.translate(glob, flags=library.GLOBSTAR | library.DOTGLOB | library.FORCEUNIX)
    return bytes(regex)


def _runs(patterns: list[_Pattern]) -> list[_Run]:
    runs = []
    for negated, group in groupby(patterns, key=lambda pattern: pattern.negated):
        members = list(group)
        names, paths = (
            re.compile(
                b"|".join(member.regex for member in members if member.anchored == anchored) or b"(?!)"
            )
            for anchored in (False, True)
        )
        runs.append(_Run(negated, names, paths))
    return runs


class Layer(NamedTuple):
    """One file of rules, placed relative to the workspace."""

    text: bytes
    cut: int = 0
    """The length of the rules' folder, with its slash, at the start of a workspace path."""
    lead: bytes = b""
    """For rules from above the workspace: the way from their folder down to it, with a slash."""


def is_ignored(layers: tuple[Layer, ...], path: bytes, name: bytes, is_folder: bool) -> bool:
    """`layers` has the most binding first. Ancestors are not looked at: the caller walks down."""
    for text, cut, lead in layers:
        verdict = patterns_of(text).verdict(lead + path[cut:], name, is_folder)
        if verdict is not None:
            return verdict
    return False
