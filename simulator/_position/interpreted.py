"""A position in plain Python: for any game, with its strategies, its narration and its options as they are.

Python cannot copy a running function, so this is the steps taken so far, and going on plays the game again.
"""

import copy
from collections.abc import Callable, Hashable, Sequence
from typing import Any, Generic, Self, TypeVar

from simulator._engine.match import Match
from simulator._model import referee
from simulator._model.declarations import Subset
from simulator._model.game import Player
from simulator._position.contract import Awaited, Draw, Position, Question, Step, check_step
from simulator._position.state_map import StateMap


class _Paused(BaseException):
    """Not an Exception, so that the rules cannot swallow it."""

    def __init__(self, awaits: Question | Draw) -> None:
        self.awaits = awaits


class ScriptedMatch(Match):
    """Takes given steps at what it waits for. The dice and the strategies decide the rest."""

    _chance: float | None = None  # Of the draw that comes next.

    def waits_for(self, awaited: Question | Draw) -> bool:
        return True

    def play_steps(self, steps: Sequence[Step]) -> Awaited:
        self._script = list(reversed(steps))
        try:
            self.play()
        except _Paused as pause:
            return pause.awaits
        return StateMap.of(self.design).end(self.words())

    def next_step(self, awaited: Question | Draw) -> Step:
        if not self._script:
            raise _Paused(awaited)
        check_step(awaited, self._script[-1])
        return self._script.pop()

    def note(self, what: str, value: Any, player: Player | None) -> None:
        super().note(what, value, player)
        self._chance = value if what == "chance" and player is None else None

    def draw(self, count: int, stream: int | None) -> int:
        drawn, chance, self._chance = super().draw(count, stream), self._chance, None
        draw = Draw(int(count)) if chance is None else Draw.of_chance(int(chance * referee.CERTAIN))
        is_of_the_game = self.asked is None and stream in (None, referee.DICE)
        outcome = self.next_step(draw) if is_of_the_game and count > 1 and self.waits_for(draw) else None
        return draw.drawn(outcome) if isinstance(outcome, int) else drawn

    def consult(self, choice: str, options: Any, player: Player) -> object:
        """A given answer is never replaced by a mistake."""
        is_subset = isinstance(self.design.game._choices[choice], Subset)
        question = Question(choice, player.index, len(options), is_subset, tuple(options))
        is_given = (question.count or is_subset) and self.waits_for(question)
        self.mistake_chances = [0] * self.design.players if is_given else self.design.mistake_chances
        if not is_given:
            return super().consult(choice, options, player)
        answer = self.next_step(question)
        return question.options[answer] if isinstance(answer, int) else list(answer or ())


M = TypeVar("M", bound=ScriptedMatch)


class InterpretedPosition(Position, Generic[M]):
    """`match` has played up to here, and a subclass may have listened in."""

    def __init__(self, new_match: Callable[[], M], steps: Sequence[Step] = ()) -> None:
        self._new_match = new_match
        self._play(steps)

    def _play(self, steps: Sequence[Step]) -> None:
        match = self._new_match()
        self._awaits, self.match = match.play_steps(steps), match
        self._steps = tuple(tuple(step) if isinstance(step, Sequence) else step for step in steps)

    @property
    def awaits(self) -> Awaited:
        return self._awaits

    def copy(self) -> Self:
        return copy.copy(self)

    def step(self, step: Step) -> None:
        check_step(self.awaits, step)
        self._play((*self._steps, step))

    def seen_by(self, seat: int) -> dict[str, int]:
        """By the declarations alone. Only a compiled position follows which cards lie face down."""
        state = StateMap.of(self.match.design)
        return state.seen_by(self.match.words(), state.open_to(seat))

    def key(self) -> Hashable:
        """It cannot read the rules' local variables, so only the same steps give the same key."""
        return self.match.seed, self.match.number, self._steps
