"""All that commands print. Text is escaped here, so that none of it can steer the terminal."""

import json
import os
import signal
import sys
import time
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, TextIO

import typer

Tone = Literal["plain", "bold", "dim", "red", "green", "yellow", "cyan"]


class Toned(NamedTuple):
    text: str
    tone: Tone


Text = str | Toned


def escaped(text: str, keeping: str = "") -> str:
    """Control, direction and other invisible characters become escapes such as `\\x1b`."""
    if text.isprintable():
        return text
    return "".join(
        each if each.isprintable() or each in keeping or unicodedata.category(each) == "Zs" else _escape(each)
        for each in text
    )


def _escape(character: str) -> str:
    return character.encode("unicode_escape").decode()


def _toned(text: Text) -> Toned:
    return Toned(text, "plain") if isinstance(text, str) else text


def _paint(text: str, tone: Tone) -> str:
    if tone in ("bold", "dim"):
        return typer.style(text, bold=tone == "bold" or None, dim=tone == "dim" or None)
    return text if tone == "plain" else typer.style(text, fg=tone)


def _write(rows: Iterable[Iterable[Toned]], stream: TextIO | None) -> None:
    stream = stream or sys.stdout
    coloured = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    lines = ("  ".join(_paint(*cell) if coloured else cell.text for cell in row) + "\n" for row in rows)
    typer.echo("".join(lines), stream, nl=False, color=True)


def say(*lines: Text, to: TextIO | None = None, keeping: str = "") -> None:
    """One line for each argument."""
    _write(([Toned(escaped(text, keeping), tone)] for text, tone in map(_toned, lines)), to)


def warn(message: str) -> None:
    say(f"dsh-takeback: {message}", to=sys.stderr)


def table(headers: Sequence[str], rows: Iterable[Sequence[Text]], to: TextIO | None = None) -> None:
    """Nothing is cut or wrapped, so the column that may be long goes last. `headers` may be empty."""
    from rich.cells import cell_len

    head = [[Toned(header, "bold") for header in headers]] if headers else []
    cells = head + [[Toned(escaped(text), tone) for text, tone in map(_toned, row)] for row in rows]
    widths = [max(cell_len(cell.text) for cell in column) for column in list(zip(*cells, strict=True))[:-1]]
    for row in cells:
        while len(row) > 1 and not row[-1].text:
            row.pop()
        for index, (text, tone) in enumerate(row[:-1]):
            row[index] = Toned(text + " " * (widths[index] - cell_len(text)), tone)
    _write(cells, to)


def print_json(value: object) -> None:
    """Of anything that msgspec encodes. All but printable ASCII is escaped."""
    import msgspec

    print(json.dumps(msgspec.to_builtins(value)))


def confirm(question: str, *, yes: bool) -> None:
    """Returns only if the person agrees, or has given `--yes`."""
    from dsh_takeback.handlers.core.errors import Refused

    if yes:
        return
    if not (sys.stdin and sys.stdin.isatty()):
        raise Refused("There is no terminal to ask on, so nothing was changed. Give --yes to go on.")
    handlers = {
        signal.SIGINT: signal.signal(signal.SIGINT, signal.default_int_handler),
        signal.SIGTERM: signal.signal(signal.SIGTERM, signal.default_int_handler),
    }
    try:
        typer.echo(f"{escaped(question)} [y/N] ", nl=False, err=True)
        answer = sys.stdin.readline()
    except KeyboardInterrupt:
        answer = ""
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    if answer.strip().lower() not in ("y", "yes"):
        raise Refused("Nothing was changed.")


def when(milliseconds: int) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(milliseconds / 1000))


def size(count: int) -> str:
    from rich.filesize import decimal

    return decimal(count)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
