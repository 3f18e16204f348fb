"""In a cooperative or solo game: what each role does on its turns, and how each role or fighter ends up."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from simulator._analysis.settings import Settings
from simulator._engine.match import Match
from simulator._engine.records import records
from simulator._engine.session import Session
from simulator._metrics import intervals
from simulator._metrics.definitions import Family, Quantity
from simulator._metrics.figures import Figure
from simulator._model.design import Design
from simulator._model.game import Player
from simulator._model.referee import ROUND_ENDS
from simulator._model.rows import Row
from simulator._model.schema import ITEM, PLAYER, Cell
from simulator._model.state import Anything, Field, Labelled, List, Record

END_MEAN = Family("{state}_end_mean", Quantity.NUMBER, "{state} at the end", state=".+")
CHANGE_MEAN = Family("{state}_change_mean", Quantity.NUMBER, "change in {state} on own turns", state=".+")
OTHERS = "others"
_GAMES, _GAMES_OF_A_BOT, _MOST_CELLS = 20_000, 1000, 120
_TURNS_WATCHED, _GAMES_WATCHED = 3000, 1000
_MOSTLY_OWN = 0.7  # Of the questions in a seat's turns. With fewer, a turn is not that player's doing.


@dataclass(frozen=True)
class Doings:
    ends: list[Figure]  # With `who` for a role's, and without for those of the records in a list.
    changes: list[Figure]

    @property
    def figures(self) -> list[Figure]:
        return [*self.ends, *self.changes]


def _mean(metric: str, values: np.ndarray, who: str | None = None) -> Figure:
    games, mean = len(values), float(values.mean())
    half = intervals.half_width(float(values.var()) / (games - 1), games) if games > 1 else None
    low, high = (None, None) if half is None else (mean - half, mean + half)
    return Figure(metric, None, mean, low, high, games, who=who)


def _is_amount(cell: Cell) -> bool:
    return not isinstance(cell.leaf.number, Labelled | Anything) and cell.leaf.name != "sits_out"


def _is_of_a_record(cell: Cell) -> bool:
    """In a list, as a fighter of a party is."""
    return cell.leaf.path[-2:-1] == (ITEM,) and cell.leaf.path[:-1] != PLAYER and cell.leaf.path[-1] != ITEM


def doings_in(session: Session, settings: Settings, design: Design) -> Doings | None:
    if design.plan.has_opponents:
        return None
    role, cells = design.game._features_.role, list(filter(_is_amount, design.layout.shown))
    has_roles = bool(role) and len(design.role_names) > 1
    own = [cell for cell in cells if has_roles and cell.leaf.path[:-1] == PLAYER]
    fighters = [
        cell for cell in cells if _is_of_a_record(cell) and not cell.leaf.is_event and cell.leaf.name != "height"
    ]
    fighters = [cell for cell in fighters if cell.seat is None or design.players == 1][:_MOST_CELLS]
    if not (has_roles or fighters):
        return None
    roles = _role_cells(design) if has_roles else []
    numbers = np.arange(min(settings.games, _GAMES_OF_A_BOT if design.has_learner else _GAMES))
    words = np.array([cell.word for cell in (*roles, *own, *fighters)])
    table = records(session, design, settings.seed, numbers, words).values
    column = dict(zip(words.tolist(), table.T, strict=True))
    ends = [_mean(END_MEAN.name(state=cell.name), column[cell.word]) for cell in fighters if column[cell.word].any()]
    for place, name in enumerate(design.role_names if has_roles else ()):
        has_it = np.array([column[cell.word] == place for cell in roles])
        is_in = has_it.sum(axis=0) > 0
        for state in dict.fromkeys(cell.name for cell in own) if is_in.any() else ():
            by_seat = np.array([column[cell.word] for cell in own if cell.name == state])
            each = (by_seat * has_it).sum(axis=0)[is_in] / has_it.sum(axis=0)[is_in]
            ends += [_mean(END_MEAN.name(state=state), each, name)] if by_seat.any() else []
    return Doings(ends, _changes(design, settings) if has_roles else [])


def _holds_amounts(name: str, field: Field) -> bool:
    """The numbers in a plain pile are cards."""
    item = field._item if isinstance(field, List) else field
    is_of_labels = isinstance(item, Labelled) or (isinstance(item, Anything) and not item._cls)
    return not (name.startswith("_") or name == "players" or is_of_labels)


def _amounts(name: str, value: object) -> Iterator[tuple[str, int]]:
    """Those of a list are added up."""
    if type(value) is int:
        yield name, value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _amounts(name, item)
    elif hasattr(value, "__dict__") and not isinstance(value, Row):
        for field, inner in vars(value).items():
            if type(inner) is int and not field.startswith("_") and field not in ("index", "seat"):
                yield f"{name}_{field}", inner


class _Watched(Match):
    """It leaves out what happens at a round's end, which is nobody's doing."""

    def __init__(self, design: Design, seed: int, number: int) -> None:
        super().__init__(design, seed, number)
        self.changes: dict[int, Counter[str]] = defaultdict(Counter)  # By seat.
        self.questions = Counter[bool]()  # By whether they were the mover's.
        self._before: Counter[str] | None = None
        self._mover = 0

    def _standing(self, seat: int) -> Counter[str]:
        found = Counter[str]()
        owners: list[tuple[str, Record]] = [(f"{OTHERS}_", each) for each in self.game.players if each.index != seat]
        for prefix, owner in [("", self.game), *owners]:
            for name in (name for name, field in owner._fields.items() if _holds_amounts(name, field)):
                for key, amount in _amounts(prefix + name, vars(owner)[name]):
                    found[key] += amount
        return found

    def consult(self, choice: str, options: Any, player: Player) -> object:
        self.questions[player.index == self._mover] += self._before is not None
        return super().consult(choice, options, player)

    def take_turn(self) -> None:
        self._mover, self._before = self.seat, self._standing(self.seat)
        super().take_turn()
        self._close_turn()

    def note(self, what: str, value: object, player: Player | None) -> None:
        if what == ROUND_ENDS:
            self._close_turn()

    def _close_turn(self) -> None:
        if self._before is not None:
            self.changes[self._mover].update(self._standing(self._mover))
            self.changes[self._mover].subtract(self._before)
            self._before = None


def _changes(design: Design, settings: Settings) -> list[Figure]:
    by_role: dict[str, list[Counter[str]]] = defaultdict(list)
    turns, questions = 0, Counter[bool]()
    for number in range(min(settings.games, _GAMES_WATCHED)):
        match = _Watched(design, settings.seed, number)
        match.begin()
        roles = [design.role_names[match.state.number_at(cell)] for cell in _role_cells(design)]
        while not match.game._stopped and match.game._turns < _TURNS_WATCHED:
            match.take_turn()
        for seat, role in enumerate(roles):
            by_role[role].append(match.changes[seat])
        turns, questions = turns + match.game._turns, questions + match.questions
        if turns >= _TURNS_WATCHED:
            break
    if questions[True] < _MOSTLY_OWN * questions.total():
        return []
    games = [changes for of_role in by_role.values() for changes in of_role]
    states = dict.fromkeys(state for changes in games for state, amount in changes.items() if amount)
    return [
        _mean(CHANGE_MEAN.name(state=state), np.array([changes[state] for changes in by_role[role]]), role)
        for role in design.role_names
        for state in (states if by_role[role] else ())
    ]


def _role_cells(design: Design) -> Sequence[Cell]:
    return design.layout.cells(design.layout.schema.leaf(*PLAYER, design.game._features_.role))
