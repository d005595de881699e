"""What the JavaScript half decides about hosts that cannot be run here."""

import json
import subprocess

from dsh_takeback.adapters.dsh.choose import ADAPTERS
from dsh_takeback.adapters.profile import PACKAGE_FOLDER
from tests.folders import write_files


def evaluate(module, expression):
    url = (PACKAGE_FOLDER / "adapters" / "dsh" / module).as_uri()
    script = f"import * as module from {json.dumps(url)}; console.log(JSON.stringify({expression}))"
    return json.loads(subprocess.check_output(["node", "--input-type=module", "-e", script]))


def test_each_version_gets_the_adapter_of_its_range():
    expected = {
        "0.1.0": None,
        "0.1.1-alpha.9": None,
        "0.1.1-rc.1": None,
        "0.1.1-rc.2": "0.1",
        "0.1.1-rc.10": "0.1",
        "0.1.1": "0.1",
        "0.1.10": "0.1",
        "0.2.0": "0.1",
        "0.2.1-alpha.4": "0.1",
        "0.2.1-rc.1": "0.2",
        "0.2.1+build.5": "0.2",
        "0.2.12": "0.2",
        "0.3.0-alpha.1": None,
        "0.3.0": None,
        "0.10.0": None,
        "1.0.0": None,
        "unknown": "0.1",
    }
    chosen = evaluate("versions.js", f"{json.dumps(list(expected))}.map(v => module.adapterFor(v)?.name)")
    assert dict(zip(expected, chosen, strict=True)) == expected
    assert set(chosen) - {None} == set(ADAPTERS)


def test_a_host_that_runs_from_a_clone_is_recognised(tmp_path):
    manifest = {"name": "@deepseek-ai/dsh", "version": "0.1.1-rc.2", "type": "module"}
    url = (PACKAGE_FOLDER / "adapters/dsh/versions.js").as_uri()
    script = f"console.log((await import({json.dumps(url)})).hostVersion({{ get() {{}} }}))"
    for name, expected in [("@deepseek-ai/dsh", "0.1.1-rc.2"), ("another-app", "unknown")]:
        write_files(
            tmp_path,
            {"apps/cli/package.json": json.dumps(manifest | {"name": name}), "apps/cli/src/bin.js": script},
        )
        assert (
            subprocess.check_output(["node", tmp_path / "apps/cli/src/bin.js"], text=True).strip() == expected
        )


def test_a_host_without_a_login_admits_only_its_own_page_on_loopback():
    cases = [
        ({"host": "127.0.0.1:3080"}, None),
        ({"host": "localhost:3080", "origin": "http://localhost:3080"}, None),
        ({"host": "localhost:3080", "origin": "http://other.test"}, 403),
        ({"host": "localhost:3080", "sec-fetch-site": "cross-site"}, 403),
        ({"host": "localhost.other.test", "origin": "http://localhost.other.test"}, 403),
        ({}, 403),
    ]
    requests = json.dumps([{"headers": headers} for headers, _ in cases])
    verdicts = evaluate("login.js", f"{requests}.map(request => module.rejection({{}}, request))")
    assert verdicts == [status for _, status in cases]
