"""The command `doctor`. It does not open the store as the others do, since that may be what is broken."""

from functools import partial

import anyio
import typer

from dsh_takeback.adapters.profile import dsh_home
from dsh_takeback.handlers.core.state import StateFolder
from dsh_takeback.handlers.housekeeping.doctor import Doctor
from dsh_takeback.handlers.housekeeping.wire import State
from dsh_takeback.plugin.cli import output
from dsh_takeback.plugin.cli.options import AnyFolder, AsJson
from dsh_takeback.plugin.row_settings import recorded_row_settings

_TONES: dict[State, output.Tone] = {"ok": "green", "warning": "yellow", "problem": "red"}


def doctor(folder: AnyFolder = ".", as_json: AsJson = False) -> None:
    """Check the installation and the stores. The report holds no message text, and can go in a bug report."""
    state = StateFolder(dsh_home().resolve())
    report = anyio.run(Doctor(state, partial(recorded_row_settings, state)).report)
    if as_json:
        output.print_json(report)
    else:
        rows: list[list[output.Text]] = []
        for check in report.checks:
            rows.append([output.Toned(check.state, _TONES[check.state]), check.name, check.detail.message])
            if check.advice:
                rows.append(["", "", output.Toned(f"-> {check.advice.message}", "bold")])
        output.table([], rows)
    if problems := [check.name for check in report.checks if check.state == "problem"]:
        output.warn(f"There are problems with: {', '.join(dict.fromkeys(problems))}.")
        raise typer.Exit(1)
