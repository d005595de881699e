"""The commands `install`, `uninstall` and `demo`."""

from functools import partial
from typing import Annotated

import typer

from dsh_takeback.plugin.cli import output
from dsh_takeback.plugin.cli.options import AsJson

ProfileName = Annotated[
    str, typer.Option("--profile", help="The DSH profile, such as web, desktop or headless.")
]


def install(profile: ProfileName = "web", as_json: AsJson = False) -> None:
    """Mount this installation in a DSH profile, without pnpm."""
    from dsh_takeback.adapters.profile import dsh_home
    from dsh_takeback.plugin import install as installation

    folder = installation.install(dsh_home(), profile).folder
    _report(as_json, f"Installed in {folder}. Restart DSH to load it.", profile=str(folder))


def uninstall(profile: ProfileName = "web", as_json: AsJson = False) -> None:
    """Take the plugin out of a DSH profile. Checkpoints and the trash are kept."""
    from dsh_takeback.adapters.profile import Profile, dsh_home
    from dsh_takeback.handlers.core.state import StateFolder

    mounted, store = Profile(dsh_home(), profile), StateFolder(dsh_home()).root
    removed = mounted.unmount()
    sentence = f"It is not installed in {mounted.folder}."
    if removed:
        sentence = f"Removed from {mounted.folder}. Restart DSH to unload it. The store is kept in {store}."
    _report(as_json, sentence, profile=str(mounted.folder), removed=removed, store=str(store))


def demo(no_open: Annotated[bool, typer.Option("--no-open", help="Only print the address.")] = False) -> None:
    """Try it in the real DSH, with a sample project and a scripted model. Needs no API key."""
    import anyio

    from dsh_takeback.plugin.demo.run import run_demo

    anyio.run(partial(run_demo, open_browser=not no_open))


def _report(as_json: bool, sentence: str, **fields: object) -> None:
    if as_json:
        output.print_json(fields)
    else:
        output.say(sentence)
