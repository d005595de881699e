"""How DSH's plugin manager shows the plugin."""

import json

import msgspec
import pytest
from playwright.async_api import expect

from dsh_takeback.adapters.profile import Profile
from dsh_takeback.handlers.core.settings import Settings

pytestmark = pytest.mark.hosts("0.2.1")
MANAGER = [
    {"id": "plugin-manager", "disabled": False},
    {"id": "ui-plugin-manager", "disabled": False, "config": {"registryProbeEnabled": False}},
]


async def test_it_has_an_icon_and_a_description_in_the_persons_language(new_dsh, open_page):
    dsh = await new_dsh(patches=MANAGER)
    for locale, menu, words in [("en-US", "Plugins", "Recall a message"), ("zh-CN", "插件", "撤回消息及其")]:
        page = await open_page(dsh, locale=locale)
        await page.get_by_role("button", name=menu, exact=True).first.click()
        card = page.locator("[data-plugin-package=dsh-takeback]")
        await expect(card).to_contain_text(words)
        assert await card.locator("img").evaluate("async image => (await image.decode(), image.naturalWidth)")


async def test_dsh_knows_each_field_of_the_row(new_dsh):
    dsh = await new_dsh(start=False)
    Profile(dsh.home, "headless").mount(dsh.plugin)
    done = await dsh.run("--profile", "headless", "--dump-config-schema")

    def objects_in(node):
        if isinstance(node, dict):
            yield node
        for part in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
            yield from objects_in(part)

    fields = next(each for each in objects_in(json.loads(done.stdout)) if "snapshotEnabled" in each)
    assert set(fields) == {"python", *(each.encode_name for each in msgspec.structs.fields(Settings))}
