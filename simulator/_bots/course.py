"""A design as the learner knows it. Only data, so that it can travel to a cluster."""

import hashlib
import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simulator._bots.senses import Sense, Senses
from simulator._compiler.program import Stepper
from simulator._machine.learner import words as w
from simulator._model.design import Design
from simulator._model.schema import PLAYER, Layout, Owner

USUAL_LIMIT = 10_000


def _owners(layout: Layout) -> np.ndarray:
    owners = np.full(layout.words, -1)
    for leaf in (own for own in layout.schema.leaves if own.owner is Owner.SEAT):
        seats, *rest = layout.shapes[leaf]
        owners[layout.span(leaf)] = np.repeat(range(seats), math.prod(rest))
    return owners


@dataclass(frozen=True, eq=False)
class Course:
    stepper: Stepper
    players: int
    sides: w.Sides
    has_score: bool
    has_roles: bool
    is_cooperative: bool
    lowest_score_wins: bool
    longest: int  # Turns. A lower limit than the usual one does not change the bot.
    senses: list[Sense]
    is_partial: bool  # The state is too large to be seen whole.
    areas: list[int]  # By choice.
    position_words: int
    owners: np.ndarray  # For each of those words, the seat that it belongs to, or -1.
    places: dict[str, int]  # In a stage's cells: the state, the referee's numbers, and the end.

    @classmethod
    def of(cls, design: Design, stepper: Stepper) -> "Course":
        game, layout, state = design.game, design.layout, -(-stepper.work_words // 8) * 8
        senses = Senses(design, stepper, state, state + stepper.state_words)
        paths = {name: (f"_{name}",) for name in ("turns", "round", "over", "decided")} | {"won": (*PLAYER, "_won")}
        places = {name: state + layout.offsets[layout.schema.leaf(*path)] for name, path in paths.items()}
        places |= {"state": state, "thrown": senses.thrown, "end": senses.free}
        sides = w.Sides.TEAMS if game._features_.team else w.Sides.RIVALS
        return cls(
            stepper, design.players, w.Sides.TOGETHER if game.cooperative or design.players == 1 else sides,
            game._has_score, bool(game._features_.role), game.cooperative, game.lowest_score_wins,
            max(design.max_turns, USUAL_LIMIT), senses.all, senses.is_partial, senses.areas, layout.words,
            _owners(layout), places,
        )  # fmt: skip

    @cached_property
    def identity(self) -> str:
        """Of the code, the rules and the number of players."""
        parts = [self.stepper.code.encode(), self.stepper.data.tobytes(), f"{self.players} {self.sides}".encode()]
        return hashlib.sha256(b"".join(parts)).hexdigest()[:32]

    @cached_property
    def by_name(self) -> dict[str, Sense]:
        return {sense.name: sense for sense in self.senses}

    @cached_property
    def tables(self) -> tuple[np.ndarray, np.ndarray]:
        """Of SiteRow and ArrayRow."""
        stepper, sites, arrays = self.stepper, [], [w.ArrayRow(0, 0)]
        for site in stepper.sites:
            is_question, first = site.kind is w.Stop.QUESTION, len(arrays)
            own = [stepper.arrays[name] for name in site.lists if is_question]
            arrays += [w.ArrayRow(array.word, array.length_slot) for array in own]
            is_subset = is_question and stepper.questions[site.choice].is_subset
            carries = sum({1 << min(choice, 62) for choice in site.carries})
            area = self.areas[site.choice] if is_question else 0
            sites.append(
                w.SiteRow(site.kind, site.choice, is_subset, site.veil != 0, carries, area, first, len(arrays))
            )
        return np.array(sites, np.int64), np.array(arrays, np.int64)
