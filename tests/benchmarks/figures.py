"""Samples, the figures made of them, and their targets."""

import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass

OURS = "takeback"


class Times(defaultdict):
    """Milliseconds by contender: `with times("tuned git"): ...`."""

    def __init__(self):
        super().__init__(list)

    @contextmanager
    def __call__(self, name=OURS):
        start = time.perf_counter()
        yield
        self[name].append((time.perf_counter() - start) * 1000)

    def median(self, name=OURS):
        return statistics.median(self[name])


@dataclass(frozen=True)
class Target:
    text: str
    holds: Callable[[float, dict[str, float]], bool]


def faster(times, than):
    text = f"no slower than {than}" if times == 1 else f"{times:g}x faster than {than}"
    return Target(text, lambda ours, others: others[than] >= times * ours)


def at_most_times(times, of):
    return Target(f"at most {times:g}x {of}", lambda ours, others: ours <= times * others[of])


def at_most(limit):
    return Target(f"at most {limit:g}", lambda ours, others: ours <= limit)


@dataclass(frozen=True)
class Figure:
    measure: str
    case: str
    unit: str
    ours: float
    others: dict[str, float]
    target: str | None
    met: bool | None
    samples: dict[str, list[float]]
