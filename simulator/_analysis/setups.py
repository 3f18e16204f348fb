"""Splits games by their set-up, and looks for set-ups that are lopsided."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from simulator._analysis.fairness import CLEAR_GAP, LARGE_GAP, always_wins, win_rates
from simulator._analysis.playing import summarise
from simulator._analysis.settings import Settings
from simulator._analysis.summary import Summary
from simulator._engine.match import Match
from simulator._engine.session import Job, Session
from simulator._engine.splitting import Group, Reading, games_by_group, split_tallies
from simulator._errors import FairdiceError, unknown
from simulator._metrics import intervals
from simulator._metrics.estimators import SignedMean
from simulator._metrics.figures import Figure, known, of_metric
from simulator._metrics.scores import SCORE, SCORE_MEAN
from simulator._metrics.tally import Tally
from simulator._model.design import Design
from simulator._model.schema import HEIGHT, ITEM, Cell, Leaf
from simulator._model.state import Anything, Labelled

MOST_GROUPS = 2000
_MOST_LOOKED_AT, _MOST_GAMES, _MOST_VALUES, _TRIAL_GAMES, _MOST_WORDS = 600, 100_000, 200, 300, 4000
_COMMON = 0.75  # What more games than this have is no special set-up.
Value = str | int | bool


@dataclass(frozen=True)
class StatePart:
    """A number of the state, or a pile or list as a whole."""

    name: str  # As a column of `games()` would be called.
    own_name: str  # Without the seat.
    seat: int | None
    is_collection: bool
    is_item: bool  # Of a list.
    reading: Reading
    names: Sequence[Value] | None  # Of the values, unless they are plain numbers.

    def value(self, number: int) -> Value:
        return self.names[number] if self.names else number


@dataclass(frozen=True)
class SetUp:
    part: StatePart
    value: Value
    summary: Summary


@dataclass(frozen=True)
class Lopsided:
    setup: SetUp
    figure: Figure  # Of the seat or team that gains most, or else loses most.
    usual: Figure


@dataclass(frozen=True)
class Scan:
    looked_at: int
    games: int
    lopsided: list[Lopsided]  # The worst first.
    parts: list[StatePart]  # That vary from one set-up to the next.


def _part(design: Design, cell: Cell, reading: Reading, name: str, is_collection: bool) -> StatePart:
    field, table = cell.leaf.number, design.tables.get(str(cell.leaf.sizes[-1])) if reading.by_place else None
    names: Sequence[Value] | None = (False, True) if cell.leaf.is_flag else None
    names = field._names(design.rules) if isinstance(field, Labelled) else names
    names = [row._name_ for row in table] if table else names
    column, is_item = (
        f"seat{cell.seat}_{name}" if cell.seat else name,
        len(cell.indices) > bool(cell.seat) + is_collection,
    )
    return StatePart(column, name, cell.seat, is_collection, is_item, reading, names)


def _holds_numbers(match: Match, leaf: Leaf) -> bool:
    """Or rows, or labels. Objects have no number in a kernel's state."""
    if not isinstance(leaf.number, Anything):
        return True
    piles = match.state.reached(leaf.path[:-1]) if leaf.in_pile and not leaf.number._cls else [[None]]
    return all(type(item) is int for pile in piles for item in pile)


def parts_of(design: Design) -> Iterator[StatePart]:
    layout, match = design.layout, Match(design)
    with match.supervised():
        match.begin()
    for leaf in layout.schema.leaves:
        is_private = any(step.startswith("_") for step in leaf.path)
        if is_private or leaf.is_event or leaf.path[-1] == HEIGHT or not _holds_numbers(match, leaf):
            continue
        cells = layout.cells(leaf)
        size = layout.shapes[leaf][-1] if leaf.path[-1] == ITEM else 0
        by_place = bool(size and leaf.sizes[-1] in design.tables and not leaf.in_pile)
        heights = layout.offsets[layout.schema.leaf(*leaf.path[:-1], HEIGHT)] if leaf.in_pile else None
        for at, cell in enumerate(
            cells[::size] if size and not (by_place and isinstance(leaf.number, Labelled)) else ()
        ):
            reading = Reading(range(cell.word, cell.word + size), None if heights is None else heights + at, by_place)
            label = cell._label(leaf.lists[-1], 0)
            yield _part(design, cell, reading, cell.name.removesuffix(f"_{label}"), is_collection=True)
        for cell in () if leaf.in_pile else cells:
            yield _part(design, cell, Reading(range(cell.word, cell.word + 1)), cell.name, is_collection=False)


def part_named(design: Design, name: object) -> StatePart:
    """A player's state is that of seat 1, unless the name has another, as in seat2_hand."""
    parts = list(parts_of(design))
    by_name = {part.own_name: part for part in parts if part.seat == 1} | {part.name: part for part in parts}
    if isinstance(name, str) and name in by_name:
        return by_name[name]
    if any(name == leaf.name for leaf in design.layout.schema.leaves if isinstance(leaf.number, Anything)):
        raise FairdiceError(
            f"'{name}' holds objects, which games cannot be split by. Keep a number or a OneOf for it in `setup`."
        )
    raise unknown("state", name, by_name)


def _setups(session: Session, settings: Settings, design: Design, parts: Sequence[StatePart]) -> dict[Group, SetUp]:
    job, tallies = (
        Job((design,), settings.seed, settings.games, detail=settings.detail),
        defaultdict[Group, Tally](Tally),
    )
    for block in split_tallies(session, job, [part.reading for part in parts]):
        for group, tally in block.items():
            tallies[group].merge(tally)
        if len(tallies) > MOST_GROUPS * len(parts):
            raise _too_many(parts[0])
    return {
        (at, value): SetUp(parts[at], parts[at].value(value), summarise(settings, design, tallies[at, value]))
        for at, value in sorted(tallies)
    }


def _too_many(part: StatePart) -> FairdiceError:
    return FairdiceError(f"'{part.name}' has over {MOST_GROUPS:,} values after setup. Split by one that has fewer.")


def split(session: Session, settings: Settings, design: Design, part: StatePart) -> list[SetUp]:
    trial = Job((design,), settings.seed, min(settings.games, 2 * MOST_GROUPS), detail=settings.detail)
    if (
        not (session.interpret or design.has_learner)
        and len(games_by_group(session, trial, [part.reading])) > MOST_GROUPS
    ):
        raise _too_many(part)
    return list(_setups(session, settings, design, [part]).values())


def scan(session: Session, settings: Settings, whole: Summary) -> Scan | None:
    """None if nothing varies from one set-up to the next, beside the roles."""
    design, features = whole.design, whole.design.game._features_
    parts, words = [], 0
    for part in sorted(parts_of(design), key=lambda part: part.is_item):
        if not (part.seat and part.own_name in (features.role, features.team)) and words < _MOST_WORDS:
            parts.append(part)
            words += len(part.reading.words)
    trial = Job((design,), settings.seed, min(settings.games, _TRIAL_GAMES), detail=settings.detail)
    counts = games_by_group(session, trial, [part.reading for part in parts]) if parts else {}
    varying, groups = [], 0
    for at, part in enumerate(parts):
        special = sum(games <= _COMMON * trial.games for (place, _), games in counts.items() if place == at)
        if 0 < special <= _MOST_VALUES and groups + special <= _MOST_LOOKED_AT:
            varying.append(part)
            groups += special
    if not varying:
        return None
    settings = replace(settings, games=min(settings.games, _MOST_GAMES))
    setups = [
        each
        for each in _setups(session, settings, design, varying).values()
        if each.summary.games <= _COMMON * settings.games
    ]
    return Scan(len(setups), settings.games, _distinct(lopsided_among(setups, whole)), varying)


def lopsided_among(setups: Sequence[SetUp], whole: Summary) -> list[Lopsided]:
    """In which a seat or team surely wins much more or less than usual; or scores so, where it always wins."""
    usuals, step = win_rates(whole.figures), 1.0
    if always_wins(whole.figures) and (scores := known(of_metric(whole.figures, SCORE_MEAN))):
        _, variance = SignedMean((SCORE, 1)).mean_and_variance(whole.sample, whole.sample.tally.finished)
        usuals, step = scores, variance**0.5 / 2 / LARGE_GAP or 1
    found = []
    for setup in setups:
        by_key, clear = {figure.key: figure for figure in known(setup.summary.figures)}, []
        for usual in (each for each in usuals if each.key in by_key and by_key[each.key].has_enough_games):
            figure = intervals.among(by_key[usual.key], len(setups) * len(usuals))
            apart = max(figure.lowest - usual.known_value, usual.known_value - figure.highest)
            if apart > CLEAR_GAP * step and abs(figure.known_value - usual.known_value) >= LARGE_GAP * step:
                clear.append(Lopsided(setup, by_key[usual.key], usual))
        found += sorted(clear, key=lambda each: (_shift(each) < 0, -abs(_shift(each))))[:1]
    return sorted(found, key=lambda each: -abs(_shift(each)))


def _shift(lopsided: Lopsided) -> float:
    return lopsided.figure.known_value - lopsided.usual.known_value


def _distinct(found: Sequence[Lopsided]) -> list[Lopsided]:
    """Two numbers of the state may tell the same thing, and then they have the same games."""
    firsts: dict[object, Lopsided] = {}
    for each in found:
        tally = each.setup.summary.sample.tally
        firsts.setdefault((tally.games, *sorted(tally.winners.items()), *sorted(tally.lengths.items())), each)
    return list(firsts.values())
