"""The command line. Each module holds a few commands; `main` joins them and reports failures."""

import sys

import typer

from dsh_takeback.handlers.core.errors import explain
from dsh_takeback.plugin.cli import setup

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (setup.install, setup.uninstall, setup.demo):
    app.command()(command)


def main() -> None:
    try:
        app()
    except Exception as failure:
        error = explain(failure)
        print(f"dsh-takeback: {error}", file=sys.stderr)
        sys.exit(error.exit_code)
