"""What a suite is given."""

import itertools
import random
import statistics
import sys
from dataclasses import dataclass, field
from pathlib import Path

from tests.benchmarks.figures import OURS, Figure
from tests.support.launcher import Dsh
from tests.support.model import ScriptedModel
from tests.support.runtimes import CURRENT, runtime


@dataclass
class Bench:
    scratch: Path
    model: ScriptedModel
    sizes: list[int]
    rounds: int
    hosts: list[str]
    quick: bool
    figures: list[Figure] = field(default_factory=list)
    _numbers: itertools.count = field(default_factory=itertools.count)
    _random: random.Random = field(default_factory=lambda: random.Random(1))

    def pick(self, full, *, quick):
        return quick if self.quick else full

    def path(self, name="project"):
        """A path that does not exist yet."""
        return self.scratch / f"{name}{next(self._numbers)}"

    def dsh(self, version=CURRENT, **options):
        """Not yet started: `async with bench.dsh().running() as dsh`."""
        return Dsh(runtime(version), self.path("dsh"), self.model, **options)

    def shuffled(self, contenders):
        """So that no contender always follows the same one."""
        contenders = list(contenders)
        return self._random.sample(contenders, len(contenders))

    def record(self, measure, case, values, *, unit="ms", target=None):
        """`values` is one number, or `Times`, or any dict of numbers or samples with ours under `OURS`."""
        values = values if isinstance(values, dict) else {OURS: values}
        samples = {
            name: value if isinstance(value, list) else [value] for name, value in sorted(values.items())
        }
        others = {name: statistics.median(value) for name, value in samples.items()}
        ours = others.pop(OURS)
        met = target and target.holds(ours, others)
        self.figures.append(Figure(measure, case, unit, ours, others, target and target.text, met, samples))
        print(f"  {measure}, {case}: {ours:,.1f} {unit}", file=sys.stderr)


def files(count):
    return f"{count:,} files"
