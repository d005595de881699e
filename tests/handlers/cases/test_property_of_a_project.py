"""Random days in a project with live databases, ignored data and names that change their case.

It asks what a person would: is each database sound, is the data still there, and are the files back?
"""

import itertools
import os
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pytest
from anyio.from_thread import start_blocking_portal
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from tests.cases import remove
from tests.databases import Program, rows_in
from tests.engine import open_engine
from tests.folders import state_of, write_files
from tests.forked import SCALE
from tests.systems import only_on_linux

pytestmark = only_on_linux

DATABASES = {"app.db": "wal", "plain.db": "delete"}
RULES = st.sampled_from(["", "*.db*\n", "*.db\n", "*-wal\n*-shm\n"])
PICKS = st.integers(0, 999)
MOVES = st.lists(
    st.one_of(
        st.tuples(st.just("add_rows"), st.sampled_from(list(DATABASES)), st.sampled_from([1, 20, 1200])),
        st.tuples(
            st.just("end_program"), st.sampled_from(list(DATABASES)), st.sampled_from(["close", "crash"])
        ),
        st.tuples(st.just("ignore"), RULES),
        st.tuples(st.just("write_code"), PICKS, st.sampled_from(["a", "b", "new/c"])),
        st.tuples(st.just("change_case"), PICKS),
        st.tuples(st.just("rename_data")),
    ),
    min_size=1,
    max_size=4,
)


class Day(RuleBasedStateMachine):
    disk = None
    hint = False

    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp(dir=self.disk)).resolve()
        self.home = Path(tempfile.mkdtemp()).resolve()
        self.running = ExitStack()
        self.portal = self.running.enter_context(start_blocking_portal())
        opening = open_engine(self.home, self.folder, hint=self.hint)
        self.engine = self.running.enter_context(self.portal.wrap_async_context_manager(opening))
        self.programs, self.checkpoints = {}, []
        self.numbers = itertools.count(1)
        write_files(self.folder, {"src/a": "first", "data0/only-copy": "irreplaceable"})
        self.ignore("")
        for name, mode in DATABASES.items():
            Program(self.folder / name, mode).close()

    def teardown(self):
        for program in self.programs.values():
            program.crash()
        self.running.close()
        remove(self.folder)
        remove(self.home)

    def call(self, function, *arguments, **options):
        return self.portal.call(partial(function, *arguments, **options))

    def add_rows(self, name, rows):
        if name not in self.programs:
            self.programs[name] = Program(self.folder / name, DATABASES[name])
        self.programs[name].add(rows)

    def end_program(self, name, how):
        if program := self.programs.pop(name, None):
            getattr(program, how)()

    def ignore(self, rules):
        """The data is ignored under the name that it has now."""
        write_files(self.folder, {".gitignore": f"/{self.data.name}/\n{rules}"})

    def write_code(self, pick, name):
        top = next((each for each in os.listdir(self.folder) if each.lower() == "src"), "src")
        write_files(self.folder / top, {name: str(pick)})

    def change_case(self, pick):
        paths = sorted(self.code())
        path = self.folder / os.fsdecode(paths[pick % len(paths)])
        if path.name.swapcase() not in os.listdir(path.parent):
            path.rename(path.with_name("third")).rename(path.with_name(path.name.swapcase()))

    def rename_data(self):
        self.data.rename(self.folder / f"data{next(self.numbers)}")

    @property
    def data(self):
        """A recall to a checkpoint that stored it under an earlier name brings it back there."""
        copies = sorted(self.folder.glob("data*/only-copy"))
        assert copies, "The only copy is gone."
        return copies[-1].parent

    def code(self):
        return {
            path: entry for path, entry in state_of(self.folder).items() if path.lower().startswith(b"src")
        }

    def rows(self):
        return {name: rows_in(self.folder / name) for name in DATABASES}

    def perform(self, moves):
        for name, *arguments in moves:
            getattr(self, name)(*arguments)

    @initialize(moves=MOVES)
    def begin(self, moves):
        self.turn(moves)

    @rule(moves=MOVES)
    def turn(self, moves):
        time.sleep(0.015)  # So that the file system's clock tells what was there before.
        with self.portal.wrap_async_context_manager(self.engine.turn()) as checkpoint:
            self.checkpoints.append((checkpoint.id, self.code(), self.rows()))
            self.perform(moves)

    @rule(moves=MOVES)
    def by_hand(self, moves):
        self.perform(moves)

    @rule(
        pick=PICKS,
        keep_others=st.booleans(),
        only=st.none() | PICKS,
        undone=st.booleans(),
        stop=st.booleans(),
    )
    def recall(self, pick, keep_others, only, undone, stop):
        for name in DATABASES if stop else ():
            self.end_program(name, "crash" if pick % 2 else "close")
        checkpoint, code, rows = self.checkpoints[pick % len(self.checkpoints)]
        before, rows_before = state_of(self.folder), self.rows()
        preview = self.call(self.engine.preview, checkpoint, keep_others=keep_others)
        # To choose only the half of a stored rename that deletes is to ask for the data to go.
        choices = [change.path for change in preview.changes if not change.path.startswith("data")]
        if is_narrowed := only is not None and choices:
            paths = (choices[only % len(choices)],)
            preview = self.call(self.engine.preview, checkpoint, keep_others=keep_others, paths=paths)
        applied = self.call(self.engine.apply, preview)

        for name, found in self.rows().items():
            is_listed = any(change.path.startswith(name) for change in preview.changes)
            assert found == (rows if is_listed else rows_before)[name]
            assert not (is_listed and name in self.programs)
        if not (keep_others or is_narrowed):
            assert self.code() == code
        if undone:
            self.call(self.engine.undo, applied)
            assert state_of(self.folder) == before

    @invariant()
    def the_databases_are_sound_and_the_data_is_there(self):
        self.rows()
        assert (self.data / "only-copy").read_text() == "irreplaceable"
        assert not any(b".takeback" in path for path in state_of(self.folder))


@pytest.mark.timeout(300 * SCALE)
@pytest.mark.parametrize("kind", ["scan", "hint", "ignoring case"])
def test_no_day_breaks_a_database_or_loses_the_only_copy(kind, request):
    disk = request.getfixturevalue("caseless") if kind == "ignoring case" else None
    run_state_machine_as_test(
        seed(SCALE + len(kind))(type("Day", (Day,), {"disk": disk, "hint": kind == "hint"})),
        settings=settings(
            max_examples=6 * SCALE,
            stateful_step_count=15,
            deadline=None,
            database=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
