"""Who gives up room when the stores are full, and which snapshots are worth dropping for it."""

from collections.abc import Mapping, Sequence
from itertools import accumulate

from dsh_takeback.handlers.store.packs import Span

_NEGLIGIBLE = 0.1
"""Of what the average snapshot among those that go frees."""


def excesses(sizes: Mapping[str, int], room: float) -> dict[str, int]:
    """What each store has above its share. Shares are equal, but a small store's rest goes to the others."""
    over = dict(sorted(sizes.items(), key=lambda item: item[1]))
    for name, size in list(over.items()):
        if size > room / len(over):
            break
        room -= over.pop(name)
    return {name: size - int(room / len(over)) for name, size in reversed(over.items())}


def worth_dropping(spans: Sequence[Span], count: int, excess: int) -> tuple[list[int], int]:
    """The positions of the oldest of `count` snapshots that free `excess` or all they can, and the bytes.

    Those that hold next to nothing of it stay.
    """
    ending = [0] * count
    for span in spans:
        ending[span.last] += span.size
    reach = next((at for at, freed in enumerate(accumulate(ending), 1) if freed >= excess), count)
    within = [span for span in spans if span.last < reach]
    steps = [0] * (reach + 1)
    for span in within:
        steps[span.first] += span.size
        steps[span.last + 1] -= span.size
    least = _NEGLIGIBLE * sum(ending[:reach]) / reach
    going = [held > least for held in accumulate(steps[:reach])]
    staying_before = [0, *accumulate(not goes for goes in going)]
    freed = sum(span.size for span in within if staying_before[span.first] == staying_before[span.last + 1])
    return [position for position, goes in enumerate(going) if goes], freed
