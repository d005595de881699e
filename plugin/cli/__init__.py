"""The command line. Each module holds a few commands, and is loaded only if one of them runs.

`main` turns every failure into one line and an exit code. `frame` runs a command against the handlers,
`options` has what commands share, and all that is printed goes through `output`.
"""

import gc
import io
import os
import sys
from importlib import import_module

import typer

from dsh_takeback.plugin.cli import output

INTERRUPTED = 130

COMMANDS = {
    "snapshot": "checkpoints:snapshot",
    "list": "checkpoints:list_checkpoints",
    "diff": "diff:diff",
    "restore": "restore:restore",
    "undo": "restore:undo",
    "trash": "trash:commands",
    "gc": "storage:gc",
    "import": "importing:import_history",
    "doctor": "doctor:doctor",
    "install": "setup:install",
    "uninstall": "setup:uninstall",
    "demo": "setup:demo",
}
"""The module, and in it a function or a `typer.Typer` of subcommands."""


def _version(wanted: bool) -> None:
    if wanted:
        from dsh_takeback.adapters.profile import package_version

        output.say(f"dsh-takeback {package_version()}")
        raise typer.Exit


def _program(invoked: str) -> typer.Typer:
    program = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )

    @program.callback()
    def describe(
        version: bool = typer.Option(False, "--version", callback=_version, help="Print the version."),
    ) -> None:
        """Checkpoints of a folder, and DSH's session trash. Works with DSH running or stopped."""

    for name in [invoked] if invoked in COMMANDS else COMMANDS:
        module, _, attribute = COMMANDS[name].partition(":")
        command = getattr(import_module(f"{__name__}.{module}"), attribute)
        if isinstance(command, typer.Typer):
            program.add_typer(command, name=name)
        else:
            program.command(name)(command)
    return program


def _run(arguments: list[str]) -> int:
    try:
        # Imports make many objects and no garbage, so the collector would only slow the start.
        gc.disable()
        program = _program(arguments[0])
        gc.freeze()
        gc.enable()
        code = program(arguments, prog_name="dsh-takeback", standalone_mode=False)
        sys.stdout.flush()
        return code if isinstance(code, int) else 0
    except (KeyboardInterrupt, typer.Abort):
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except typer.TyperException as failure:
        message = failure.format_message()
        if message.startswith("Usage:"):  # The help of a group that was given no subcommand.
            output.say(*message.splitlines(), to=sys.stderr)
        else:
            output.warn(f"{message.rstrip('.')}. See --help.")
        return failure.exit_code
    except Exception as failure:
        from dsh_takeback.handlers.core.errors import explain

        error = explain(failure)
        output.warn(str(error))
        return error.exit_code


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    sys.exit(_run(sys.argv[1:] or ["--help"]))
