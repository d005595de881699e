"""The command that brings installed packages in line with a recall's files."""

import pytest

from tests.folders import write_files

NODE = ["package.json", "node_modules/x/index.js"]
PYTHON = ["pyproject.toml", ".venv/pyvenv.cfg", ".venv/lib/x.py"]


async def commands_after(engine, present, changed, **choices):
    write_files(engine.folder, dict.fromkeys([*present, "code"], "1") | {".gitignore": "vendor/"})
    checkpoint = await engine.snapshot()
    write_files(engine.folder, dict.fromkeys([changed, "code"], "2"))
    warnings = (await engine.restore(checkpoint, **choices)).warnings
    return [tuple(each.values.values()) for each in warnings if each.code == "dependencies"]


@pytest.mark.parametrize(
    ("present", "lock", "command"),
    [
        (NODE, "package.json", "npm install"),
        (NODE, "package-lock.json", "npm ci"),
        (NODE, "pnpm-lock.yaml", "pnpm install"),
        (NODE, "yarn.lock", "yarn install"),
        (NODE, "bun.lock", "bun install"),
        (PYTHON, "uv.lock", "uv sync"),
        (["pyproject.toml"], "poetry.lock", "poetry install"),
        ([], "requirements.txt", "pip install -r requirements.txt"),
        ([], "requirements-dev.txt", "pip install -r requirements-dev.txt"),
        (["Gemfile"], "Gemfile.lock", "bundle install"),
        (["composer.json", "vendor/autoload.php"], "composer.lock", "composer install"),
    ],
)
async def test_each_tool_is_known_by_its_files(engine, present, lock, command):
    assert await commands_after(engine, [*present, lock], lock) == [(command,)]


async def test_it_is_the_tool_of_the_files_that_will_be_there(engine):
    assert await commands_after(engine, [*NODE, "yarn.lock"], "pnpm-lock.yaml") == [("yarn install",)]


async def test_it_is_run_where_the_lock_file_is(engine):
    present = ["web/pnpm-lock.yaml", "web/node_modules/x", "web/apps/one/package.json"]
    assert await commands_after(engine, present, present[-1]) == [("web", "pnpm install")]


@pytest.mark.parametrize(
    ("present", "choices"), [(["package.json"], {}), (NODE, {"paths": ("code",)})], ids=["none", "stays"]
)
async def test_none_is_named_if_nothing_is_installed_or_the_manifest_stays(engine, present, choices):
    assert await commands_after(engine, present, "package.json", **choices) == []
