"""Tells when each path changed: during this conversation's work, during another's, or between turns."""

from collections.abc import Container, Iterable, Mapping, Sequence
from typing import NamedTuple

from dsh_takeback.handlers.recall.timeline import Interval
from dsh_takeback.handlers.recall.wire import By
from dsh_takeback.handlers.store.entries import Difference, Entry


class Step(NamedTuple):
    before: Entry | None
    after: Entry | None
    by: By


def _by(workers: Sequence[str] | None, ours: Container[str] | None) -> By:
    if workers is None:
        return "unknown"
    if not workers:
        return "outside"
    kinds = {ours is None or worker in ours for worker in workers}
    return "mixed" if len(kinds) > 1 else "agent" if True in kinds else "other-session"


def trace(
    wanted: Mapping[bytes, Difference], intervals: Iterable[Interval], ours: Container[str] | None
) -> dict[bytes, list[Step]]:
    """For each path, the steps from the checkpoint's entry (`after`) to the present one (`before`).

    `ours` are this conversation's workers. None counts all work as ours.
    """
    histories: dict[bytes, list[Step]] = {path: [] for path in wanted}
    taken_back: dict[tuple[bytes, Entry | None], tuple[list[Step], int]] = {}
    passed: set[tuple[bytes, Entry | None]] = set()

    def reach(path: bytes, entry: Entry | None, by: By) -> None:
        steps = histories[path]
        current = steps[-1].after if steps else wanted[path].after
        if entry == current:
            return
        # Changes that were taken back since, by a recall or by hand, are not in the file any more.
        passed.add((path, current))
        for index, step in enumerate(steps if (path, entry) in passed else ()):
            if step.before == entry:
                for count, dropped in enumerate(steps[index:], index + 1):
                    taken_back[path, dropped.after] = steps, count
                histories[path] = steps[:index]
                return
        # An undo brings them back with their history: it does not make a person's edits the agent's.
        if by == "agent" and (path, entry) in taken_back:
            earlier, count = taken_back[path, entry]
            histories[path] = earlier[:count]
        else:
            steps.append(Step(current, entry, by))

    for workers, changes in intervals:
        by = _by(workers, ours)
        for change in changes:
            if change.path in histories:
                reach(change.path, change.before, "unknown")
                reach(change.path, change.after, by)
    for path, difference in wanted.items():
        reach(path, difference.before, "unknown")
    return histories


def summarise(steps: Iterable[Step]) -> By:
    kinds = {step.by for step in steps}
    if "mixed" in kinds or ("agent" in kinds and len(kinds) > 1):
        return "mixed"
    order: tuple[By, ...] = ("agent", "unknown", "other-session", "outside")
    return next(by for by in order if by in kinds)
