"""Looks for a turn that can go on without end, with players who hardly ever pass."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from simulator._engine.match import GameFault, Match
from simulator._model.design import Design
from simulator._model.game import Player
from simulator._model.menus import name_of
from simulator._model.stubborn import Stubborn

_MOST_STEPS, _STEPS_A_SETUP = 6000, 10  # Questions and turns, for each kind of player.
_FEW_STEPS = 600  # Where nobody is ever asked the same twice in a round.
_MOST_TURNS = 300  # In one game.
PROOF = 2000  # Answers of one player in one round.


@dataclass(frozen=True)
class Endless:
    design: Design  # With the players who found it.
    number: int  # Of the game.
    round: int
    seat: int  # From 1.
    options: list[str]  # Those that it takes again and again, the most frequent first.
    gain: int  # In score, over the second half of those answers.


class _Enough(BaseException):
    """Not an Exception, so that no `except` in the rules can swallow it."""


class _Counting(Match):
    def __init__(self, design: Design, seed: int, number: int, limit: int) -> None:
        super().__init__(design, seed, number)
        self._limit, self.steps = limit, 0
        self._answers: dict[tuple[int, int], list[str]] = {}  # By round and seat.
        self._before: dict[tuple[int, int], int] = {}
        self._asked = Counter[tuple[int, int, str]]()  # By round, seat and choice.
        self.found: Endless | None = None
        self.has_met_no_none = False  # At either end of some options.

    @property
    def has_repeats(self) -> bool:
        return max(self._asked.values(), default=0) > 1

    def _standing(self, player: Player) -> int:
        return int(self.game.score(player)) if self.game._has_score and not self.game._ranks_scores_ else 0

    def consult(self, choice: str, options: Any, player: Player) -> object:
        key, self.steps = (self.game._round, player.index), self.steps + 1
        answers = self._answers.setdefault(key, [])
        self._asked[*key, choice] += 1
        self.has_met_no_none |= len(options) > 1 and options[0] is not None and options[-1] is not None
        if len(answers) == self._limit // 2:
            self._before[key] = self._standing(player)
        if len(answers) == self._limit:
            gain = self._standing(player) - self._before[key]
            self.found = Endless(self.design, self.number, key[0], key[1] + 1, _repeated(answers), gain)
            raise _Enough
        answer = super().consult(choice, options, player)
        answers.append("" if isinstance(answer, list) else name_of(answer))
        return answer

    def look(self) -> Endless | None:
        try:
            with self.supervised():
                self.begin()
                while not self.game._stopped and self.game._round <= _MOST_TURNS // self.design.players:
                    self.take_turn()
                    self.steps += 1
        except (_Enough, GameFault):  # A fault that only such a player meets is not what we look for.
            pass
        return self.found


def _repeated(answers: Sequence[str]) -> list[str]:
    late = Counter(answers[len(answers) // 2 :])
    return [name for name, count in late.most_common() if name and count > 1]


def endless_turn(design: Design, seed: int) -> Endless | None:
    for passes_last in (False, True):
        usual, tireless = (
            replace(
                design.plan, strategies=(Stubborn(passes_last=passes_last, patience=most),), mistakes=(0.0,)
            ).design()
            for most in (Stubborn.patience, PROOF)
        )
        steps, number, has_repeats, depends_on_the_end = 0, 0, False, False
        while steps < (_MOST_STEPS if has_repeats else _FEW_STEPS):
            match = _Counting(usual, seed, number, Stubborn.patience)
            if match.look() and (found := _Counting(tireless, seed, number, PROOF).look()):
                return replace(found, design=usual)
            steps, number = steps + match.steps + _STEPS_A_SETUP, number + 1
            has_repeats, depends_on_the_end = (
                has_repeats or match.has_repeats,
                depends_on_the_end or match.has_met_no_none,
            )
        if not depends_on_the_end:
            break
    return None
