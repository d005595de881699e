"""Which conversations are versions of a message."""

import itertools

import pytest

from dsh_takeback.handlers.core.catalog.records import Operation
from dsh_takeback.handlers.recall.versions import versions_of
from tests.engine import open_engine


@pytest.fixture
async def catalog(tmp_path, workspace):
    async with open_engine(tmp_path / "home", workspace) as engine:
        yield engine.context.catalog


times = itertools.count(1)


def recalled(catalog, source, position, fork, **fields):
    common = {"id": f"to {fork}", "workspace_id": "w", "kind": "recall", "state": "done", "scope": "both"}
    link = {"session_id": source, "result_session_id": fork, "position": position}
    catalog.operations.put(Operation(**common, **link, time=next(times), **fields))


def pagers(catalog, session_id, *message_ids):
    return {
        each.message_id: (each.session_ids, each.current)
        for each in versions_of(catalog, session_id, message_ids)
    }


async def test_each_edit_of_one_message_is_a_version_of_it(catalog):
    recalled(catalog, "A", 1, "B")
    recalled(catalog, "B", 1, "C")
    assert pagers(catalog, "A", "m0", "a1") == {"a1": (["A", "B", "C"], 0)}
    assert pagers(catalog, "C", "m0") == {None: (["A", "B", "C"], 2)}


async def test_a_later_edit_belongs_only_to_the_version_in_which_it_was_made(catalog):
    recalled(catalog, "A", 0, "B")
    recalled(catalog, "B", 2, "C")
    assert pagers(catalog, "A", "a0", "a1", "a2") == {"a0": (["A", "C"], 0)}
    assert pagers(catalog, "B", "b0", "b1", "b2") == {"b0": (["A", "B"], 1), "b2": (["B", "C"], 0)}


async def test_a_fork_that_was_undone_unused_is_no_version(catalog):
    recalled(catalog, "A", 0, "B", undone=True)
    assert pagers(catalog, "A", "a0") == {}


async def test_conversations_whose_originals_were_purged_do_not_become_one_family(catalog):
    recalled(catalog, "", 0, "B")
    recalled(catalog, "", 0, "X")
    assert catalog.operations.family("B") == ["B"]
    assert pagers(catalog, "B", "b0") == {}
