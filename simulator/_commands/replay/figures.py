"""`replay`: one game of a run, turn by turn."""

from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, cast

import numpy as np

from simulator._analysis.bot_pool import paced
from simulator._analysis.feel.course import Course, course_of
from simulator._analysis.playing import job_for, play
from simulator._analysis.settings import Settings
from simulator._commands.shared import width
from simulator._engine.chunks import Fault
from simulator._engine.match import GameFault, Match
from simulator._engine.records import records
from simulator._engine.session import Session
from simulator._engine.stepping import SteppedGame
from simulator._errors import FairdiceError, suggest
from simulator._machine import layout
from simulator._metrics.selection import Selection
from simulator._model.declarations import Subset
from simulator._model.design import Design
from simulator._model.game import Player
from simulator._model.labels import told
from simulator._model.learned import Learned
from simulator._model.parsing import exact_number, whole_number
from simulator._model.referee import ELIMINATED, IN_SECRET, REVEALED, ROUND_ENDS, show
from simulator._model.rows import Row
from simulator._model.schema import Cell, Leaf
from simulator._model.state import Labelled

KINDS = ("typical", "longest", "shortest")
_SEARCH_STEP = 64


@dataclass(frozen=True)
class Said:
    text: str


@dataclass(frozen=True)
class Rolled:
    face: object
    is_hidden: bool = False


@dataclass(frozen=True)
class Shown:
    """A die that the game has drawn in its own way, and names in `say`."""

    face: object


@dataclass(frozen=True)
class Chose:
    choice: str
    seat: int
    answer: object
    worths: Sequence[tuple[object, float]] = ()  # What a learned bot expected of each answer that it weighed.
    items: Sequence[object] | None = None  # The chosen ones, if the choice is of a subset.


@dataclass(frozen=True)
class DrawnInSecret:
    pass


@dataclass(frozen=True)
class Revealed:
    text: str
    seats: list[int] | None  # From 1. None for all.


@dataclass(frozen=True)
class Left:
    seat: int


@dataclass(frozen=True)
class RoundEnds:
    pass


Step = Said | Rolled | Shown | Chose | DrawnInSecret | Revealed | Left | RoundEnds


@dataclass(frozen=True)
class Turn:
    number: int
    round: int
    seat: int
    steps: list[Step]
    state: list[int | str]  # After it: one number for each of the replay's cells.
    is_cut_short: bool = False  # By a fault.


@dataclass(frozen=True)
class Replay:
    settings: Settings
    design: Design
    number: int
    setup: list[Step]
    turns: list[Turn]
    is_finished: bool
    roles: list[str]  # By seat, as they were dealt.
    winners: list[int]
    cells: list[Cell]
    left_out: list[Leaf]  # State that is too large to keep for every turn.
    fault: GameFault | None  # It may be another game's, since the rules are tried out before they are trusted.
    is_stopped: bool  # Whether the fault ends this game.
    course: Course | None = None


def game_number(given: object, last: int) -> int:
    if exact_number(given) is None:
        raise FairdiceError(f"number is a game's number from 0, not '{given}'. {suggest(given, KINDS)}")
    return whole_number("number", given, 0, last)


def game_of_kind(session: Session, settings: Settings, design: Design, which: str) -> int:
    settings = paced(session, settings, [design])
    (played,) = play(session, settings, [replace(job_for(settings, design), extremes=True)])
    if which == "typical":
        return _first_of_middle_length(session, settings.seed, design, played.tallies[0].lengths)
    _, negated_number = played.longest if which == "longest" else played.shortest
    return -negated_number


def _first_of_middle_length(session: Session, seed: int, design: Design, lengths: Mapping[int, int]) -> int:
    if not lengths:
        return 0
    turns, games = np.array(sorted(lengths.items())).T
    middle = turns[np.searchsorted(games.cumsum(), games.sum() / 2)]
    words = np.array([design.layout.offsets[design.layout.schema.leaf(name)] for name in ("_turns", "_over")])
    first = 0
    while True:
        ends = records(session, design, seed, np.arange(first, first + _SEARCH_STEP), words).values
        if len(found := np.flatnonzero((ends[:, 0] == middle) & (ends[:, 1] != 0))):
            return first + int(found[0])
        first += _SEARCH_STEP


def play_replay(session: Session, settings: Settings, design: Design, number: int) -> Replay:
    left_out = width.too_large(design.layout)
    leaves = [leaf for leaf in width.shown_sizes(design.layout) if not leaf.is_event and leaf not in left_out]
    session.seat([design])
    match = WatchedMatch(design, settings.seed, number, leaves, Selection(design, settings.detail))
    replay = Replay(settings, design, number, [], [], False, [], [], match.cells, left_out, None, False)
    try:
        row = match.play()
    except GameFault as fault:
        match.note_last_steps()
        return replace(replay, setup=match.setup, turns=match.turns, roles=match.roles, fault=fault, is_stopped=True)
    winners = [seat + 1 for seat in range(design.players) if row[layout.WINNERS] >> seat & 1]
    replay = replace(replay, setup=match.setup, turns=match.turns, roles=match.roles)
    replay = replace(replay, is_finished=bool(row[layout.FINISHED]), winners=winners)
    if session.interpret or design.plan.catalogue.is_shipped(design.line_up):
        return replay
    return _checked_compiled(session, replay)


def with_course(session: Session, replay: Replay) -> Replay:
    """The chances are learned from other games. A fault in one of those must not cost the replay of this one."""
    if replay.is_finished and not (replay.fault or session.interpret):
        with suppress(FairdiceError):
            return replace(replay, course=course_of(session, replay.design, replay.settings.seed, replay.number))
    return replay


def _checked_compiled(session: Session, replay: Replay) -> Replay:
    """Compiled, a game may go differently, or meet a limit that Python does not have."""
    design, seed = replay.design, replay.settings.seed
    try:
        kernels = session.kernels(design)
        kernels.audit_game(design, seed, replay.number)
    except GameFault as fault:
        return replace(replay, fault=fault)
    compiled = SteppedGame(kernels.tiers.scalar_kernel(design), seed, replay.number)
    try:
        while not compiled.has_stopped:
            compiled.step()
    except Fault as limit:
        turns = replay.turns[: compiled.state[design.layout.offsets[design.layout.schema.leaf("_turns")]]]
        worded = kernels.explained(limit, design, seed)
        return replace(replay, turns=turns, is_finished=False, winners=[], fault=worded, is_stopped=True)
    return replay


def as_plain(value: Any) -> object:
    """A value of the game's as JSON can hold it."""
    if isinstance(value, list | tuple) and not isinstance(value, Row):
        return [as_plain(item) for item in value]
    if type(value) in (int, bool, str, float) or value is None:
        return value
    return value.item() if hasattr(value, "dtype") else show(value)


def _revealed(shown: object) -> str:
    if isinstance(shown, list | deque):
        return ", ".join(told(item, 1) for item in shown) or "an empty pile"
    return told(shown, 1)


class WatchedMatch(Match):
    def __init__(
        self, design: Design, seed: int, number: int, leaves: list[Leaf], selection: Selection | None = None
    ) -> None:
        super().__init__(design, seed, number, selection)
        self.cells = design.layout.cells_in_order(leaves)
        self.setup: list[Step] = []
        self.turns: list[Turn] = []
        self.roles: list[str] = []
        self._leaves = leaves
        self._names = {leaf: leaf.number._names(self.rules) for leaf in leaves if isinstance(leaf.number, Labelled)}
        self.steps: list[Step] = []
        self.worths: list[tuple[object, float]] = []
        self.offered: Sequence[object] = ()
        self._has_begun = self._is_in_secret = False
        self._turn_in_play = 0, 0, 0  # Its number, round and seat.

    def say(self, text: str, dice: Sequence[object]) -> None:
        self.steps += [Shown(as_plain(face)) for face in dice]
        if text:
            self.steps.append(Said(str(text)))

    def consult(self, choice: str, options: Any, player: Player) -> object:
        answer, self.worths = super().consult(choice, options, player), []
        self.offered = options
        if self.follower and isinstance(self.design.line_up[player.index], Learned):
            weighed = self.follower.worths(options, isinstance(self.design.game._choices[choice], Subset))
            self.worths = [(as_plain(option), worth) for option, worth in weighed]
        return answer

    def note(self, what: str, value: object, player: Player | None) -> None:
        if what == ROUND_ENDS:
            self.steps.append(RoundEnds())
        elif what == ELIMINATED and player is not None:
            self.steps.append(Left(player.index + 1))
        elif player is not None:
            is_subset = isinstance(self.design.game._choices.get(what), Subset) and isinstance(value, list)
            items = [as_plain(item) for item in compress(self.offered, cast(list[bool], value))] if is_subset else None
            self.steps.append(Chose(what, player.index + 1, as_plain(value), self.worths, items))
        elif what == "roll" and self.asked is None:
            self.steps.append(Rolled(as_plain(value), self._is_in_secret))
        elif what == IN_SECRET and self.asked is None:
            self._is_in_secret = bool(value)
            self.steps += [DrawnInSecret()] if value else []
        elif what == REVEALED:
            shown, bits = cast(tuple[object, int], value)
            seats = [seat + 1 for seat in range(self.design.players) if bits >> seat & 1]
            self.steps.append(Revealed(_revealed(shown), seats if len(seats) < self.design.players else None))

    def begin(self) -> None:
        super().begin()
        self.setup, self.steps, self._has_begun = self.steps, [], True
        if role := self.game._features_.role:
            self.roles = [str(player[role]) for player in self.game.players]

    def take_turn(self) -> None:
        self._turn_in_play = self.game._turns + 1, self.game._round, self.seat + 1
        super().take_turn()
        self._note_turn(is_cut_short=False)

    def note_last_steps(self) -> None:
        """After a fault: the steps of the setup or the turn that it has cut short."""
        self.asked = None  # Or hidden state could not be read.
        if self._has_begun:
            self._note_turn(is_cut_short=True)
        else:
            self.setup, self.steps = self.steps, []

    def _note_turn(self, is_cut_short: bool) -> None:
        if self.game._turns > len(self.turns):
            self.turns.append(Turn(*self._turn_in_play, self.steps, self._cell_values(), is_cut_short))
            self.steps = []
        elif self.turns:  # A round has ended with a seat that sits out.
            self.turns[-1].steps.extend(self.steps)
            self.steps = []

    def _cell_values(self) -> list[int | str]:
        """Leaf by leaf, so that large state that is left out costs nothing."""
        offsets = self.design.layout.offsets
        values = {leaf: list(self.state.reached(leaf.path)) for leaf in self._leaves}
        return [self._as_in_games(cell.leaf, values[cell.leaf][cell.word - offsets[cell.leaf]]) for cell in self.cells]

    def _as_in_games(self, leaf: Leaf, value: Any) -> int | str:
        if isinstance(leaf.number, Labelled):
            return self._names[leaf][leaf.number._place_of(self.rules, leaf.name, value)]
        return int(value)
