"""The arms and loops of a kernel, and what follows for the lanes from how often the pilot's games enter each.

Lanes pay for an arm whether or not they take it. A jump around it saves that, but costs much when it is mispredicted.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

# In instructions as we write them, of which LLVM leaves about a fifth.
SMALLEST_COUNTED = _JUMP = 20
_MISPREDICTION = 110
_BUSY_IN_A_LOOP = 0.5
# Lanes gain by pausing in a loop with this share of a turn's work, so many passes, and so many instructions in each.
_MAIN_SHARE, _FEWEST_PASSES, _LONG_PASS = 0.6, 2, 300
SETUP, TURN, SCORING = "setup", "turn", "scoring"  # The keys of the outermost regions.


class Place(NamedTuple):
    file: str
    line: int
    column: int = 0


@dataclass(eq=False)
class Region:
    key: str  # See `names.py`.
    parent: "Region | None"
    is_loop: bool = False
    size: int = 0  # With the regions inside.
    instructions: Counter[Place] = field(default_factory=Counter)  # Without those of the regions inside.

    @property
    def outermost(self) -> "Region":
        return self.parent.outermost if self.parent and self.parent.parent else self


class Use(NamedTuple):
    """Of a region, by a kernel with lanes."""

    passes: float  # For each pass of the outermost region around it.
    lanes: float  # That take part in one.
    is_skipped: bool = False  # When no lane needs it.


class Advice(NamedTuple):
    """From the pilot to the lanes, as keys of regions. It changes their speed, and never their games."""

    rare_arms: frozenset[str] = frozenset()  # Most passes can jump around these.
    main_loop: str = ""  # Most of a turn's work is in it.


NO_ADVICE = Advice()


def uses(regions: Sequence[Region], entries: Sequence[int], lanes: int) -> dict[Region, Use]:
    """`regions` are a scalar kernel's, the inner ones first, and `entries` how often each was entered."""
    entered = dict(zip(regions, entries, strict=True))
    found: dict[Region, Use] = {}
    for region in reversed(regions):
        if region.parent not in found:
            found[region] = Use(1, lanes)
            continue
        around, share = found[region.parent], entered[region] / max(entered[region.parent], 1)
        if region.is_loop:
            found[region] = Use(around.passes * share, around.lanes * _BUSY_IN_A_LOOP)
            continue
        needed = 1 - (1 - min(share, 1)) ** max(around.lanes, 1)
        if (1 - needed) * region.size > _JUMP + _MISPREDICTION * min(needed, 1 - needed):
            found[region] = Use(around.passes * needed, around.lanes * share / needed if needed else 1, True)
        else:
            found[region] = Use(around.passes, around.lanes * share)
    return found


def advice(regions: Sequence[Region], entries: Sequence[int], lanes: int) -> Advice:
    return Advice(_rare_arms(regions, entries, lanes), _main_loop(regions, entries, lanes))


def _main_loop(regions: Sequence[Region], entries: Sequence[int], lanes: int) -> str:
    """Of several, each inside the next, the outermost."""
    used, work = uses(regions, entries, lanes), Counter[Region | None]()
    for region in regions:
        work[region] += round(used[region].passes * region.instructions.total())
        work[region.parent] += work[region]
    loops = [region for region in regions if region.is_loop and region.outermost.key == TURN]
    heavy = [loop for loop in loops if work[loop] >= _MAIN_SHARE * work[loop.outermost]]
    if heavy and _FEWEST_PASSES <= used[heavy[-1]].passes <= work[heavy[-1]] / _LONG_PASS:
        return heavy[-1].key
    return ""


def _rare_arms(regions: Sequence[Region], entries: Sequence[int], lanes: int) -> frozenset[str]:
    """An unrolled loop has many arms of one key, of which most must agree."""
    votes: Counter[str] = Counter()
    for region, use in uses(regions, entries, lanes).items():
        votes[region.key] += 1 if use.is_skipped else -1
    return frozenset(+votes)
