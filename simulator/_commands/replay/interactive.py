"""One game with a person in a seat, or with all looking on. It is played anew up to the first open question."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import cast

from simulator._commands.replay.figures import (
    Chose,
    DrawnInSecret,
    Left,
    Revealed,
    Rolled,
    RoundEnds,
    Said,
    Step,
    WatchedMatch,
    as_plain,
)
from simulator._commands.replay.known_cards import KnownCards, open_choices
from simulator._commands.replay.visible_state import VisibleState
from simulator._engine.match import GameFault
from simulator._model.declarations import Subset
from simulator._model.design import Design
from simulator._model.game import Player
from simulator._model.referee import place_of
from simulator._position import contract
from simulator._position.contract import Draw, End, Question
from simulator._position.interpreted import InterpretedPosition, ScriptedMatch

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
    fault: GameFault | None = None  # That has stopped a watched game.
    events: dict[str, int] = field(default_factory=dict)  # Of a watched game, over all seats.


def play_interactively(
    design: Design, seed: int, number: int, seat: int | None = None, answers: Sequence[Answer] = ()
) -> InteractiveGame:
    """Plays up to the first question that `answers` leaves open. Once the game has stopped, all secrets are shown."""
    if seat is None:
        return _watched(design, seed, number)
    position = InterpretedPosition(partial(_InteractiveMatch, design, seed, number, seat, viewer=seat), answers)
    match, awaited = position.match, position.awaits
    if isinstance(awaited, Question):
        match.add_scene(is_whole=False)
        return InteractiveGame(design, number, seat, match.scenes, awaited, match.hint(awaited), False, [])
    position = InterpretedPosition(partial(_InteractiveMatch, design, seed, number, seat, viewer=None), answers)
    end = position.awaits
    assert isinstance(end, End)
    winners = [winner + 1 for winner in end.winners]
    return InteractiveGame(design, number, seat, position.match.scenes, None, (), end.is_finished, winners)


def _watched(design: Design, seed: int, number: int) -> InteractiveGame:
    match = _InteractiveMatch(design, seed, number, seat=None, viewer=None)
    try:
        end = match.play_steps(())
    except GameFault as fault:
        match.add_scene()
        return InteractiveGame(design, number, None, match.scenes, None, (), False, [], fault)
    assert isinstance(end, End)
    winners = [winner + 1 for winner in end.winners]
    events = {name: int(event.total(match.game)) for name, event in design.events.items()}
    return InteractiveGame(design, number, None, match.scenes, None, (), end.is_finished, winners, events=events)


class _InteractiveMatch(ScriptedMatch, WatchedMatch):
    def __init__(self, design: Design, seed: int, number: int, seat: int | None, viewer: int | None) -> None:
        super().__init__(design, seed, number, [])
        self.scenes: list[Scene] = []
        self._person, self._viewer = seat, viewer
        self._known = None if viewer is None else KnownCards(self, viewer)
        self._visible = VisibleState(self, viewer, self._known.at_the_start() if self._known else None)
        self._mover: int | None = None
        self._is_shipped = design.plan.catalogue.is_shipped(())

    def waits_for(self, awaited: Question | Draw) -> bool:
        return isinstance(awaited, Question) and awaited.seat == self._person

    def next_step(self, awaited: Question | Draw) -> contract.Step:
        assert isinstance(awaited, Question)
        self.offered, self.worths = awaited.options, []
        if awaited.is_forced:
            return [] if awaited.is_subset else 0
        return super().next_step(awaited)

    def note(self, what: str, value: object, player: Player | None) -> None:
        super().note(what, value, player)
        if self._known and (choice := self.design.game._choices.get(what)) and player is not None:
            is_subset = isinstance(choice, Subset)
            self._known.hear(list(cast(list[bool], value)) if is_subset else place_of(value, self.offered))

    def _seen(self, is_at_a_question: bool = False) -> VisibleState:
        return VisibleState(self, self._viewer, self._known.now(is_at_a_question) if self._known else None)

    def hint(self, question: Question) -> list[tuple[object, float]]:
        if not (self.follower and question.seat in self.design.learned_seats):
            return []
        self.follower.think(question.count)
        return [
            (as_plain(option), worth) for option, worth in self.follower.worths(question.options, question.is_subset)
        ]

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
        self._mover = None
        row = super().conclude()
        if self.steps or self._seen().open != self._visible.open:
            self.add_scene()
        return row

    def add_scene(self, steps: list[Step] | None = None, is_whole: bool = True) -> None:
        steps, state = self.steps if steps is None else steps, self._seen(is_at_a_question=not is_whole)
        is_secret = state.has_new_secret(self._visible)
        # Narration may mention anything. That of the installed games keeps their decks to itself.
        is_tactful = self._is_shipped and state.has_only_hidden_piles
        seen: list[Step] = []
        is_drawn_in_secret = self._viewer is not None and any(isinstance(step, DrawnInSecret) for step in steps)
        may_narrate = is_tactful or not (state.has_secrets or is_drawn_in_secret)
        for step in steps:
            if isinstance(step, Revealed) or (isinstance(step, Rolled) and step.is_hidden):
                seen += [step] if self._may_see(step) else []
            elif isinstance(step, Left | RoundEnds) or (isinstance(step, Chose) and step.seat - 1 == self._viewer):
                seen.append(step)
            elif isinstance(step, Chose) and not is_whole:  # It may be sealed.
                may_narrate = False
            elif (is_tactful or not is_secret) and (may_narrate or not isinstance(step, Said)):
                is_watched = self._viewer is None  # What a bot expects would give its secrets away.
                if isinstance(step, Chose) and not is_watched:
                    step = replace(step, worths=(), items=step.items if is_tactful or not state.has_secrets else None)
                seen.append(step)
            elif isinstance(step, Chose) and step.choice in open_choices(self.design):
                seen.append(replace(step, worths=()))
        self._visible, is_in_part_secret = state, (is_secret and not is_tactful) or is_drawn_in_secret
        self.scenes.append(Scene(self.game._turns, self._mover, seen, is_in_part_secret, state))

    def _may_see(self, step: Revealed | Rolled) -> bool:
        if self._viewer is None:
            return True
        return isinstance(step, Revealed) and (step.seats is None or self._viewer + 1 in step.seats)
