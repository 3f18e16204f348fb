"""One game with a person in a seat, or with all looking on. It is played anew up to the first open question."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from simulator._commands.replay.figures import Chose, Left, RoundEnds, Said, Step, WatchedMatch
from simulator._commands.replay.visible_state import VisibleState
from simulator._engine.position import Question
from simulator._errors import FairdiceError
from simulator._machine import layout
from simulator._model.declarations import Subset
from simulator._model.design import Design
from simulator._model.game import Player

Answer = int | list[bool]  # An option's place, or a flag for each item of a subset.


@dataclass(frozen=True)
class Scene:
    turn: int  # 0 for the setup.
    seat: int | None  # From 1.
    steps: list[Step]
    is_in_part_secret: bool
    state: VisibleState  # After it.


@dataclass(frozen=True)
class InteractiveGame:
    design: Design
    number: int
    seat: int | None  # The person's, from 0.
    scenes: list[Scene]
    question: Question | None  # None once the game has stopped.
    worths: Sequence[tuple[object, float]]  # The hint, where a learned bot has the person's seat.
    is_finished: bool
    winners: list[int]


def play_interactively(
    design: Design, seed: int, number: int, seat: int | None = None, answers: Sequence[Answer] = ()
) -> InteractiveGame:
    """Plays up to the first question that `answers` leaves open. Once the game has stopped, all secrets are shown."""
    if seat is not None:
        match = _InteractiveMatch(design, seed, number, seat, answers, viewer=seat)
        try:
            match.play()
        except _Asked as asked:
            match.add_scene(is_whole=False)
            return InteractiveGame(design, number, seat, match.scenes, asked.question, match.worths, False, [])
    match = _InteractiveMatch(design, seed, number, seat, answers, viewer=None)
    row = match.play()
    winners = [each + 1 for each in range(design.players) if row[layout.WINNERS] >> each & 1]
    return InteractiveGame(design, number, seat, match.scenes, None, (), bool(row[layout.FINISHED]), winners)


class _Asked(BaseException):
    """Not an Exception, so that the rules cannot swallow it."""

    def __init__(self, question: Question) -> None:
        self.question = question


class _InteractiveMatch(WatchedMatch):
    def __init__(
        self, design: Design, seed: int, number: int, seat: int | None, answers: Sequence[Answer], viewer: int | None
    ) -> None:
        super().__init__(design, seed, number, [])
        self.scenes: list[Scene] = []
        self._person, self._answers, self._viewer = seat, iter(answers), viewer
        self._visible = VisibleState(self, viewer)
        self._mover: int | None = None
        self.mistake_chances = [0 if at == seat else chance for at, chance in enumerate(self.mistake_chances)]
        self._is_shipped = design.plan.catalogue.is_shipped(())

    def consult(self, choice: str, options: Any, player: Player) -> object:
        is_subset = isinstance(self.design.game._choices[choice], Subset)
        if player.index != self._person or not (len(options) or is_subset):
            return super().consult(choice, options, player)
        question, self.worths = Question(choice, player.index, tuple(options), is_subset), []
        self.offered = question.options
        if len(options) == (0 if is_subset else 1):  # There is nothing to decide.
            return [] if is_subset else question.options[0]
        answer = next(self._answers, None)
        if answer is None:
            if player.index in self.design.learned_seats:
                super().consult(choice, options, player)
            raise _Asked(question)
        if not question.allows(answer):
            raise FairdiceError("That answer is not one of the options. Start a new game.")
        return question.options[answer] if isinstance(answer, int) else list(answer)

    def begin(self) -> None:
        super().begin()
        self.add_scene(steps=self.setup)

    def take_turn(self) -> None:
        self._mover, told = self.seat + 1, len(self.turns)
        steps = self.steps
        super().take_turn()
        if len(self.turns) > told:
            self.add_scene(steps=steps)
        elif steps:  # A round has ended with a seat that sits out.
            self._mover = None
            self.add_scene(steps=steps)

    def conclude(self) -> list[int]:
        row, self._mover = super().conclude(), None
        if self.steps or VisibleState(self, self._viewer).open != self._visible.open:
            self.add_scene()
        return row

    def add_scene(self, steps: list[Step] | None = None, is_whole: bool = True) -> None:
        steps, state = self.steps if steps is None else steps, VisibleState(self, self._viewer)
        is_secret = state.has_new_secret(self._visible)
        # Narration may mention anything. That of the installed games keeps their decks to itself.
        is_tactful = self._is_shipped and state.has_only_hidden_piles
        seen: list[Step] = []
        may_narrate = is_tactful or not state.has_secrets
        for step in steps:
            if isinstance(step, Left | RoundEnds) or (isinstance(step, Chose) and step.seat - 1 == self._viewer):
                seen.append(step)
            elif isinstance(step, Chose) and not is_whole:  # It may be sealed.
                may_narrate = False
            elif (is_tactful or not is_secret) and (may_narrate or not isinstance(step, Said)):
                is_watched = self._viewer is None  # What a bot expects would give its secrets away.
                if isinstance(step, Chose) and not is_watched:
                    step = replace(step, worths=(), items=step.items if is_tactful or not state.has_secrets else None)
                seen.append(step)
        self._visible = state
        self.scenes.append(Scene(self.game._turns, self._mover, seen, is_secret and not is_tactful, state))
