"""Patterns in gitignore syntax. They are matched here because asking git would take a process per scan."""

import codecs
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from dsh_takeback.handlers.scan.globs import compile_glob, literals_of
from dsh_takeback.handlers.store.paths import way_to

_QUOTED_PATH = re.compile(r'"/(.+)" *')
_BYTES_AS_TEXT = "latin-1"
_MOST_UNINDEXED = 128
_KEY_LENGTH = 4
_MOST_CACHED = 1024


class _Pattern(NamedTuple):
    line: int
    clue: str
    """Text that every path holds which the pattern matches. Few globs then have to be compiled or tried."""
    glob: str
    negated: bool
    folders_only: bool
    anchored: bool
    """Matched against the path below the rules' folder, and otherwise against the name alone."""


class Patterns:
    def __init__(self, text: bytes, *, quoting: bool = True) -> None:
        """With `quoting`, a line may also be a path in quotes, as `exact_pattern` writes it."""
        self._unindexed: list[_Pattern] = []
        self._by_key: dict[str, list[_Pattern]] = {}
        """The patterns of a long file, each under a few characters of its clue."""
        self._compiled: dict[str, re.Pattern[str]] = {}
        lines = text.removeprefix(codecs.BOM_UTF8).decode(_BYTES_AS_TEXT).split("\n")
        for number in reversed(range(len(lines))):
            line = lines[number].removesuffix("\r").partition("\0")[0]
            if line and not line.startswith("#"):
                self._add(number, _unquoted(line) if quoting else line)

    def verdict(self, path: bytes, name: bytes, is_folder: bool) -> bool | None:
        """Whether the last pattern that matches leaves `path` out. None if none matches."""
        text = path.decode(_BYTES_AS_TEXT)
        candidates = [pattern for pattern in self._unindexed if pattern.clue in text]
        if self._by_key:
            for key in self._by_key.keys() & _keys([text]):
                candidates += [pattern for pattern in self._by_key[key] if pattern.clue in text]
            candidates.sort(reverse=True)
        for _, _, glob, negated, folders_only, anchored in candidates:
            if is_folder or not folders_only:
                if glob not in self._compiled:
                    self._compiled[glob] = compile_glob(glob)
                if self._compiled[glob].fullmatch((text if anchored else name.decode(_BYTES_AS_TEXT)) + "/"):
                    return not negated
        return None

    def _add(self, number: int, line: str) -> None:
        glob = line.rstrip(" ")
        if (len(glob) - len(glob.rstrip("\\"))) % 2:
            glob = line[: len(glob) + 1]  # A backslash keeps the space that follows it.
        negated, folders_only = glob.startswith("!"), glob.endswith("/")
        glob = glob.removeprefix("!").removesuffix("/")
        literals = literals_of(glob)
        group, clue = self._unindexed, max(literals, key=len)
        if len(group) >= _MOST_UNINDEXED and len(clue) >= _KEY_LENGTH:
            key = min(_keys(literals), key=lambda key: len(self._by_key.get(key, ())))
            group, clue = self._by_key.setdefault(key, []), next(each for each in literals if key in each)
        group.append(_Pattern(number, clue, glob.removeprefix("/"), negated, folders_only, "/" in glob))


def _keys(texts: Iterable[str]) -> list[str]:
    return [text[at : at + _KEY_LENGTH] for text in texts for at in range(len(text) - _KEY_LENGTH + 1)]


_cached: dict[tuple[int, int, bool], Patterns] = {}


def patterns_of(text: bytes, *, quoting: bool = True) -> Patterns:
    # By the hash, which Python remembers: to compare megabytes of text for each path would take minutes.
    key = hash(text), len(text), quoting
    if not (patterns := _cached.get(key)):
        if len(_cached) >= _MOST_CACHED:
            _cached.clear()
        patterns = _cached[key] = Patterns(text, quoting=quoting)
    return patterns


def exact_pattern(path: bytes) -> str:
    """A line that matches this path of a workspace and no other."""
    if (text := path.decode(errors="surrogateescape")).isprintable():
        return _anchored_literal(text)
    return '"/' + re.sub(rb'[^ -~]|["\\]', lambda byte: b"\\%03o" % byte[0][0], path).decode() + '"'


def _unquoted(line: str) -> str:
    """Gitignore syntax has no way to write a line break, nor a text file a byte that is not UTF-8."""
    if not (quoted := _QUOTED_PATH.fullmatch(line)):
        return line
    return _anchored_literal(re.sub(r"\\([0-3][0-7]{2})", lambda octal: chr(int(octal[1], 8)), quoted[1]))


def _anchored_literal(path: str) -> str:
    return "/" + re.sub(r"[*?\[\\]| \Z", r"\\\g<0>", path)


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
        verdict = patterns_of(text, quoting=False).verdict(lead + path[cut:], name, is_folder)
        if verdict is not None:
            return verdict
    return False


def is_on_ignored_way(path: bytes, is_folder: bool, layers_in: Callable[[bytes], tuple[Layer, ...]]) -> bool:
    """Whether it or one of its folders is ignored. `layers_in` gives the rules that hold in a folder."""
    steps = ((step, *step.rpartition(b"/")[::2]) for step in way_to(path))
    return any(
        is_ignored(layers_in(folder), step, name, is_folder or step != path) for step, folder, name in steps
    )
