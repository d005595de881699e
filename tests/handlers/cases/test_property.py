"""Random histories of one folder, each step compared with tests/oracle.py."""

import hashlib
import os
import tempfile
from contextlib import ExitStack, contextmanager, nullcontext
from functools import partial
from pathlib import Path

import pytest
from anyio.from_thread import start_blocking_portal
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests import oracle
from tests.cases import remove, stores_in
from tests.engine import open_engine
from tests.folders import git, state_of
from tests.forked import SCALE
from tests.hands import EDIT, EDITS, PICKS, Hands
from tests.oracle import above, is_folder, related
from tests.systems import only_on_linux

pytestmark = only_on_linux


def differing(one, other):
    return {path for path in one.keys() | other.keys() if one.get(path) != other.get(path)}


def shown(path):
    return path.decode(errors="backslashreplace")


class History(RuleBasedStateMachine):
    hint = False
    steps = 0

    def __init__(self):
        super().__init__()
        self.scratch = Path(tempfile.mkdtemp()).resolve()
        self.folder, self.home = self.scratch / "project", self.scratch / "home"
        self.folder.mkdir()
        (self.scratch / "outside").mkdir()
        self.hands = Hands(self.folder)
        self.portal = (running := ExitStack()).enter_context(start_blocking_portal())
        self.running, self.opened = running, running.enter_context(ExitStack())
        self.checkpoints = {}
        self.operations = []
        self.inodes = set()
        self.restart()

    def teardown(self):
        self.running.close()
        assert os.listdir(self.scratch / "outside") == []
        remove(self.scratch)

    def check_invariants(self, *arguments):
        History.steps += 1

    def call(self, function, *arguments, **options):
        return self.portal.call(partial(function, *arguments, **options))

    def open(self, stack, hint):
        opening = open_engine(self.home, self.folder, hint=hint, maxFileBytes=oracle.MAX_FILE_BYTES)
        return stack.enter_context(self.portal.wrap_async_context_manager(opening))

    def state(self):
        return state_of(self.folder)

    def picked(self, pick):
        return list(self.checkpoints.items())[pick % len(self.checkpoints)]

    def keep(self, checkpoint_id, state):
        """Plain git must find in it exactly the files that the oracle says are stored."""
        self.checkpoints[checkpoint_id] = state
        self.inodes.update(map(self.inode, state))
        snapshot_id = self.call(self.engine.context.catalog.checkpoints.get, checkpoint_id).snapshot_id
        listing = git(*stores_in(self.home), "ls-tree", "-r", "-z", f"refs/snapshots/{snapshot_id}", "files/")
        lines = (line.partition(b"\tfiles/") for line in listing.split(b"\0")[:-1])
        assert {path: header.split()[2].decode() for header, _, path in lines} == {
            path: hashlib.sha1(b"blob %d\0%s" % (len(content), content)).hexdigest()
            for path, (_, content) in state.items()
            if content is not None and oracle.is_stored(state, path)
        }

    @contextmanager
    def turn(self, session):
        before = self.state()
        with self.portal.wrap_async_context_manager(self.engine.turn(session)) as checkpoint:
            self.keep(checkpoint.id, before)
            yield checkpoint.id

    def apply(self, preview):
        """What the preview lists is what happens, but for folders that come or go with a listed path."""
        before = self.state()
        applied = self.call(self.engine.apply, preview)
        after = self.state()
        changed = differing(before, after)
        holding = {folder for path in changed for folder in above(path)}
        assert {change.path: change.action for change in preview.changes} == {
            shown(path): "delete" if path not in after else "modify" if path in before else "restore"
            for path in changed
            if path not in holding or (path in before and path in after)
        }
        self.operations.append((applied, before, after))
        return after

    def expected(self, present, target, preview):
        left = {each.path for each in preview.uncovered if each.pickable}
        sparing = {path for path in oracle.ignored_changes(present, target) if shown(path) in left}
        return oracle.restored(present, target, sparing | self.moved(present, preview))

    def moved(self, present, preview):
        """What was left as the last copy. It was there at a checkpoint, unless something is lost."""
        names = {each.path for each in preview.uncovered if each.reason == "moved"}
        tops = {path for path in present if shown(path) in names}
        is_lost = any(each.reason == "too-large" and each.since == "deleted" for each in preview.uncovered)
        assert is_lost or all(
            any(
                self.inode(path) in self.inodes
                for path in present
                if related(path, top) and len(path) >= len(top)
            )
            for top in tops
        )
        return {path for path in present if tops & {path, *above(path)}}

    def inode(self, path):
        return os.lstat(os.path.join(bytes(self.folder), path)).st_ino

    @initialize(edits=st.lists(EDIT, min_size=4, max_size=12))
    def begin(self, edits):
        self.snapshot(edits)

    @rule(edits=EDITS)
    def edit(self, edits):
        self.hands.perform(edits)

    @rule(edits=EDITS)
    def snapshot(self, edits):
        self.hands.perform(edits)
        self.keep(self.call(self.engine.snapshot), self.state())

    @rule(edits=EDITS)
    def snapshot_after_an_overflow(self, edits):
        if self.hint:
            self.hands.overflow_the_hint()
        self.snapshot(edits)

    @rule(edits=EDITS)
    def snapshot_beside_a_writer(self, edits):
        with self.hands.meanwhile(edits):
            self.call(self.engine.snapshot)
        self.snapshot([])

    @rule(edits=EDITS, pick=PICKS)
    def restore(self, edits, pick):
        self.hands.perform(edits)
        checkpoint_id, target = self.picked(pick)
        preview = self.call(self.engine.preview, checkpoint_id)
        expected = self.expected(self.state(), target, preview)
        assert self.apply(preview) == expected

    @rule(edits=EDITS)
    def edits_by_hand_are_restored_but_not_to_ignored_files(self, edits):
        self.snapshot([])
        checkpoint_id, target = self.picked(-1)
        self.hands.perform(edits)
        present, preview = self.state(), self.call(self.engine.preview, checkpoint_id)
        sparing = oracle.ignored_changes(present, target) | self.moved(present, preview)
        assert self.apply(preview) == oracle.restored(present, target, sparing)

    @rule(edits=EDITS, pick=PICKS, picks=st.lists(PICKS, min_size=1, max_size=3))
    def restore_some(self, edits, pick, picks):
        self.hands.perform(edits)
        (checkpoint_id, target), before = self.picked(pick), self.state()
        whole = self.expected(before, target, self.call(self.engine.preview, checkpoint_id))
        if not (offered := sorted(differing(before, whole))):
            return
        chosen = {offered[each % len(offered)] for each in picks}
        after = self.apply(self.call(self.engine.preview, checkpoint_id, paths=tuple(map(shown, chosen))))
        for path in differing(before, after):
            assert any(related(path, each) for each in chosen) and after.get(path) == target.get(path)
        for path in offered:
            if chosen & {path, *above(path)}:
                assert after.get(path) == whole.get(path)

    @rule(by_agent=EDITS, by_others=EDITS, in_another_session=st.booleans(), hesitating=st.booleans())
    def keep_others(self, by_agent, by_others, in_another_session, hesitating):
        with self.turn("one") as checkpoint_id:
            self.hands.perform(by_agent)
        target, after_turn = self.checkpoints[checkpoint_id], self.state()
        with self.turn("two") if in_another_session else nullcontext():
            self.hands.perform(by_others)
        before = self.state()
        agents, others = differing(target, after_turn), differing(after_turn, before)
        if hesitating:
            self.call(self.engine.undo, self.call(self.engine.restore, checkpoint_id))

        preview = self.call(self.engine.preview, checkpoint_id, keep_others=True)
        whole = oracle.restored(before, target, self.moved(before, preview))

        after = self.apply(preview)

        for path in before.keys() | target.keys():
            if path in others and path not in agents and path in before:
                assert after.get(path) == before[path]
            elif path in others and not is_folder(before.get(path)) and path in before:
                assert after[path][1] == before[path][1] or after_turn.get(path, (0, 0))[1] == before[path][1]
            elif not any(related(path, each) for each in others):
                # What an ignore rule hid when the turn ended is not known to be the agent's, and may stay.
                within = [path, *(each for each in before if path in above(each))]
                may_stay = any(oracle.in_build_output(after_turn, each) for each in within)
                assert after.get(path) in [whole.get(path), *[before.get(path)] * may_stay]

    @precondition(lambda self: self.operations)
    @rule()
    def undo(self):
        applied, before, after = self.operations.pop()
        if (present := self.state()) == after:
            self.operations.append((self.call(self.engine.undo, applied), after, before))
            assert self.state() == before
        else:
            written = differing(before, after)
            result = self.apply(self.call(self.engine.preview, operation_id=applied.operation_id))
            for path in differing(present, result):
                assert result.get(path) == before.get(path) and (path in written or path not in present)

    @rule(edits=EDITS, pick=PICKS)
    def restore_and_undo(self, edits, pick):
        self.restore(edits, pick)
        self.undo()

    @rule(pick=PICKS, in_another_process=st.booleans())
    def clean_up(self, pick, in_another_process):
        with ExitStack() as stack:
            engine = self.open(stack, hint=False) if in_another_process else self.engine
            if len(self.checkpoints) > 1:
                del self.checkpoints[dropped := self.picked(pick)[0]]
                self.call(engine.drop, dropped)
            self.call(engine.compact)

    @rule()
    def restart(self):
        self.opened.close()
        self.engine = self.open(self.opened, self.hint)


@pytest.mark.timeout(300 * SCALE)
@pytest.mark.parametrize("hint", [False, True], ids=["scan", "hint"])
def test_any_history_agrees_with_the_oracle(hint):
    machine = seed(SCALE + hint)(type("History", (History,), {"hint": hint}))
    History.steps = 0
    run_state_machine_as_test(
        machine,
        settings=settings(
            max_examples=5 * SCALE,
            stateful_step_count=25,
            deadline=None,
            database=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
    print(f"{History.steps} steps")
