"""Fixtures for every test: the real hosts, the scripted model and a workspace."""

import itertools
from contextlib import AsyncExitStack

import pytest

from tests.sampling import is_in_sample, parameters_of
from tests.support.launcher import Dsh
from tests.support.model import ScriptedModel
from tests.support.runtimes import CURRENT, HOSTS, RELEASES, STAND_IN, runtime
from tests.systems import runs_here


def pytest_addoption(parser):
    parser.addoption(
        "--hosts", default=",".join(HOSTS), help="DSH versions to test on (default: %(default)s)"
    )
    parser.addoption("--all", action="store_true", help="also the variants that the usual run only samples")
    parser.addoption("--half", type=int, choices=(1, 2), help="run every second test, from this one on")


def chosen_hosts(config):
    return config.getoption("--hosts").split(",")


def pytest_configure(config):
    config.addinivalue_line("markers", "hosts(*versions): run on these DSH versions only")
    config.addinivalue_line("markers", "settings(**values): those of the `engine` fixture")
    config.addinivalue_line("markers", "either_engine: the usual run takes the scan or the hint, not both")
    config.addinivalue_line("markers", "long: only with --all")
    for system in ("linux", "windows"):
        config.addinivalue_line("markers", f"{system}: run on that system only")
    if unknown := set(chosen_hosts(config)) - set(HOSTS):
        raise pytest.UsageError(f"Unknown host {', '.join(unknown)}. Choose from {', '.join(HOSTS)}.")


def pytest_generate_tests(metafunc):
    if "host_version" in metafunc.fixturenames:
        marker = metafunc.definition.get_closest_marker("hosts")
        versions = list(marker.args if marker else RELEASES)
        # The stand-in has no page of its own.
        if (
            CURRENT in versions
            and "dsh" in metafunc.fixturenames
            and "open_page" not in metafunc.fixturenames
        ):
            versions.append(STAND_IN)
        metafunc.parametrize("host_version", versions)


def pytest_collection_modifyitems(config, items):
    is_sampled = not config.getoption("--all")

    def is_chosen(item):
        version = parameters_of(item).get("host_version")
        if not runs_here(item) or not (version is None or version in chosen_hosts(config)):
            return False
        return not is_sampled or is_in_sample(item, chosen_hosts(config))

    chosen = list(filter(is_chosen, items))
    if half := config.getoption("--half"):
        chosen = chosen[half - 1 :: 2]
    config.hook.pytest_deselected(items=list(set(items) - set(chosen)))
    items[:] = chosen


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.failed:
        for host in item.stash.get(HOSTS_USED, []):
            report.sections.append((f"DSH {host.version} in {host.root}", host.output[-4000:]))
    return report


_MOST_WORKSPACES = 20
"""A page takes ever longer to draw those that earlier tests have left."""
HOSTS_USED = pytest.StashKey[list[Dsh]]()


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture
def workspace(tmp_path):
    folder = tmp_path.resolve() / "project"
    folder.mkdir()
    return folder


@pytest.fixture(scope="session")
async def shared_model():
    async with ScriptedModel().serving() as model:
        yield model


@pytest.fixture
async def model(shared_model):
    yield shared_model
    shared_model.reset()


@pytest.fixture(scope="session")
async def shared_hosts():
    hosts = {}
    yield hosts
    for host in hosts.values():
        await host.stop()


@pytest.fixture
async def dsh(host_version, shared_hosts, model, tmp_path_factory, request):
    """A running host with the plugin, shared with other tests: leave its settings and processes alone."""
    host = shared_hosts.get(host_version)
    if (
        host
        and "open_page" in request.fixturenames
        and len([*host.home.glob("sessions/*")]) > _MOST_WORKSPACES
    ):
        await host.stop()
    if host is None or host.process is None or host.process.returncode is not None:
        host = shared_hosts[host_version] = Dsh(runtime(host_version), tmp_path_factory.mktemp("dsh"), model)
        request.node.stash.setdefault(HOSTS_USED, []).append(host)
        try:
            await host.start()
        except BaseException:
            await host.stop()
            raise
    else:
        request.node.stash.setdefault(HOSTS_USED, []).append(host)
    return host


@pytest.fixture
async def new_dsh(host_version, model, tmp_path, request):
    """Makes hosts of the test's own: `await new_dsh(start=True, ready=True, **options of Dsh)`."""
    numbers = itertools.count()
    async with AsyncExitStack() as stack:

        async def make(*, start=True, ready=True, version=host_version, **options):
            host = Dsh(runtime(version), tmp_path.resolve() / f"dsh{next(numbers)}", model, **options)
            request.node.stash.setdefault(HOSTS_USED, []).append(host)
            stack.push_async_callback(host.stop)
            if start:
                await host.start(ready=ready)
            return host

        yield make
