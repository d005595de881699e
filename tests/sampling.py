"""Which variants of a test the usual run takes. The choice depends only on the test's name."""

import zlib

from tests.support.runtimes import RELEASES, STAND_IN

_COSTLY_FIXTURES = {"open_page", "new_dsh"}
_ONE_IN = 10


def parameters_of(item):
    return item.callspec.params if hasattr(item, "callspec") else {}


def is_in_sample(item, hosts):
    """A test that opens a page or starts a host runs on its newest host, and on a share of the others."""
    given = parameters_of(item)
    if item.get_closest_marker("long"):
        return False
    if item.get_closest_marker("either_engine") and "engine" in given:
        name = item.name.replace("hint" if given["engine"] else "scan", "", 1)
        return zlib.crc32(name.encode()) % 2 == given["engine"]
    if given.get("host_version", STAND_IN) == STAND_IN or _COSTLY_FIXTURES.isdisjoint(item.fixturenames):
        return True
    marker = item.get_closest_marker("hosts")
    newest = [each for each in RELEASES if each in hosts and (not marker or each in marker.args)][-1]
    return given["host_version"] == newest or zlib.crc32(item.name.encode()) % _ONE_IN == 0
