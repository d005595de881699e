"""Git's globs as regular expressions that never take long to fail.

Git matches bytes. Here a glob and a path have one character for each byte.
"""

import re
import string

_MEMBER = re.compile(r"(?>\[:[^\]]*:\]|(?:\\.|.)(?:-(?:\\.|[^\]]))?)", re.DOTALL)
"""In brackets: a class such as `[:digit:]`, one character, or a range."""
_BRACKET = re.compile(rf"\[(?>[!^]?){_MEMBER.pattern}(?>(?:(?!\]){_MEMBER.pattern})*)\]", re.DOTALL)
_NOT_LITERAL = re.compile(rf"\*+|\?|\\.|{_BRACKET.pattern}|\[.*", re.DOTALL)
_TOKEN = re.compile(rf"{_NOT_LITERAL.pattern}|.", re.DOTALL)
_NOTHING = "(?!)"
_ANY_FOLDERS = "**"
_GRAPHIC = string.ascii_letters + string.digits + string.punctuation
_CLASSES = {
    "alnum": string.ascii_letters + string.digits,
    "alpha": string.ascii_letters,
    "blank": " \t",
    "cntrl": "".join(map(chr, (*range(32), 127))),
    "digit": string.digits,
    "graph": _GRAPHIC,
    "lower": string.ascii_lowercase,
    "print": _GRAPHIC + " ",
    "punct": string.punctuation,
    "space": " \t\n\r",
    "upper": string.ascii_uppercase,
    "xdigit": string.hexdigits,
}


def literals_of(glob: str) -> list[str]:
    """Pieces of text that all that `glob` matches must hold. There is at least one, which may be empty."""
    # `**/` may stand for nothing, its slash included.
    return [piece.lstrip("/") for piece in _NOT_LITERAL.split(glob)]


def compile_glob(glob: str) -> re.Pattern[str]:
    """It is to match the whole of a path, with a slash added."""
    stretches = [""]
    for name in _names(glob):
        if name == _ANY_FOLDERS:
            stretches.append("")
        else:
            stretches[-1] += f"(?>{name}/)"
    return re.compile(_with_gaps(stretches, "(?:[^/]*/)*"))


def _with_gaps(stretches: list[str], gap: str) -> str:
    """The first place that fits a middle stretch leaves the most room for the rest, so no other is tried."""
    first, *others = stretches
    middle = "".join(f"(?>{gap}?{stretch})" for stretch in others[:-1])
    return first + middle + (gap + others[-1] if others else "")


def _names(glob: str) -> list[str]:
    """An expression for each name between the slashes, or `_ANY_FOLDERS`."""
    names: list[str] = []
    tokens: list[str] = []
    for token in (*_TOKEN.findall(glob), ""):
        if token not in ("/", "\\/", ""):
            tokens.append(token)
            continue
        if len(tokens) == 1 and tokens[0].startswith("**"):
            # Only before a plain slash may it stand for no name at all.
            names += [_ANY_FOLDERS] if token == "/" else [_ANY_FOLDERS, "[^/]*"]
        else:
            names.append(_name(tokens))
        tokens = []
    return names


def _name(tokens: list[str]) -> str:
    stretches = [""]
    for token in tokens:
        if token[0] == "*":
            stretches.append("")
        elif token == "\\" or (token[0] == "[" and not _BRACKET.fullmatch(token)):
            # Git matches nothing with a backslash at the end, or with a bracket that is not closed.
            return _NOTHING
        elif token[0] == "[":
            stretches[-1] += _bracket(token[1:-1])
        else:
            stretches[-1] += "[^/]" if token == "?" else re.escape(token[-1])
    return _with_gaps(stretches, "[^/]*")


def _bracket(inside: str) -> str:
    negated = inside.startswith(("!", "^"))
    members: set[str] = set()
    for member in _MEMBER.findall(inside, negated):
        if not member.startswith("[:"):
            first, last = member[member.startswith("\\")], member[-1]
            members.update(first, map(chr, range(ord(first), ord(last) + 1)))
        elif member[2:-2] in _CLASSES:
            members.update(_CLASSES[member[2:-2]])
        else:
            return _NOTHING
    return f"(?!/)[{'^' * negated}{re.escape(''.join(sorted(members)))}]"
