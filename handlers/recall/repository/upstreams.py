"""Reads the settings of branches from a repository's config."""

from dsh_takeback.handlers.recall.repository.moves import Settings
from dsh_takeback.handlers.recall.repository.objects import as_file
from dsh_takeback.handlers.store.entries import Entry
from dsh_takeback.handlers.store.git_state import BRANCHES
from dsh_takeback.handlers.store.repository import Store


def section_of(branch: bytes) -> bytes:
    return b"branch." + branch.removeprefix(BRANCHES)


async def branch_settings(store: Store, config: Entry | None) -> Settings:
    async with as_file(store, config) as path:
        return settings_in(
            await store.git.run("config", "--file", path, "-z", "--get-regexp", r"^branch\.", succeeds=(0, 1))
        )


def settings_in(output: bytes) -> Settings:
    return [each.partition(b"\n")[::2] for each in output.split(b"\0")[:-1]]


def in_section(settings: Settings, section: bytes) -> Settings:
    return [each for each in settings if each[0].rpartition(b".")[0] == section]
