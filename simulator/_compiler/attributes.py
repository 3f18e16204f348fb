"""Attributes of the game, its players, its rules and the strategies, and the referee's few primitives."""

import inspect
from dataclasses import dataclass
from functools import cached_property, partial
from types import FunctionType
from typing import TYPE_CHECKING, Any

import numpy as np

from simulator._compiler import arithmetic as ar
from simulator._compiler import prelude, sequences
from simulator._compiler.board import StateList, StateRecord
from simulator._compiler.code import Refusal
from simulator._compiler.inputs import ABSENT, Table, plain
from simulator._compiler.values import (
    Bound,
    Distinct,
    Dynamic,
    Indexable,
    Items,
    Located,
    Primitive,
    Tagged,
    described,
    is_static,
)
from simulator._compiler.widths import note
from simulator._errors import FairdiceError, blame, suggest
from simulator._model import referee
from simulator._model.chance import no_foreign_chance
from simulator._model.declarations import Choice
from simulator._model.design import Design
from simulator._model.game import Game
from simulator._model.options import Option
from simulator._model.state import READ_ONLY, Keyed, List, Record, hidden_message, undeclared_message
from simulator._model.strategy import NO_MEMORY

if TYPE_CHECKING:
    from simulator._compiler.tracer import Tracer

SAY = Game.say
_LIST_METHODS = {
    "append": prelude.append, "extend": prelude.extend, "insert": prelude.insert, "pop": prelude.pop,
    "remove": prelude.remove, "clear": prelude.clear, "sort": prelude.sort, "reverse": prelude.reverse,
    "index": prelude.index_of, "count": prelude.count, "copy": prelude.copy,
}  # fmt: skip
_SET_METHODS = {"issubset": prelude.is_subset, "issuperset": prelude.is_superset}


class RulesInForce(Located):
    def described(self) -> str:
        return "the rules"


class Seated(Located):
    """A strategy of the class `home`, in the seat that is its one number."""

    def described(self) -> str:
        return "a strategy"


@dataclass(eq=False)
class Question:
    """A choice that a strategy is making."""

    player: StateRecord


@dataclass(eq=False)
class Super(Dynamic):
    after: type
    owner: Any


def class_of(t: "Tracer", owner: Any) -> type:
    if isinstance(owner, StateRecord):
        return type(owner.home.field)
    return owner.home if isinstance(owner, RulesInForce | Seated) else type(owner)


def read(t: "Tracer", owner: Any, name: str, updating: bool = False) -> Any:
    if isinstance(owner, Tagged):
        return t.by_cases(owner, lambda case: read(t, case, name, updating))
    if isinstance(owner, StateRecord):
        return _of_record(t, owner, name, updating)
    if isinstance(owner, RulesInForce):
        return _of_rules(t, owner, name)
    if isinstance(owner, Seated):
        return _of_strategy(t, owner, name)
    if isinstance(owner, Super):
        classes = class_of(t, owner.owner).__mro__
        return _member(t, owner.owner, name, classes[classes.index(owner.after) + 1 :])
    if isinstance(owner, Table) and name == "shape":
        return Items(list(owner.home.dimensions[len(owner.numbers) :]))
    if isinstance(owner, Items | Indexable | list | tuple) and name in _LIST_METHODS:
        return Bound(_LIST_METHODS[name], (owner,))
    if isinstance(owner, Distinct | set | frozenset) and name in _SET_METHODS:
        return Bound(_SET_METHODS[name], (owner,))
    if isinstance(owner, dict) and name == "get":
        return Bound(prelude.get, (owner,))
    if isinstance(owner, ar.Num) and name in ("value", "bit_count"):  # `value` is an IntEnum's.
        return owner if name == "value" else Bound(Primitive(lambda t, value: ar.bit_count(value)), (owner,))
    if not is_static(owner):
        raise Refusal(f"{described(owner).capitalize()} has no '{name}' that can be compiled.")
    t.code.check(owner is None, f"None has no '{name}'.")
    if not hasattr(owner, name):
        raise _missing(described(owner).capitalize(), name, dir(owner))
    return plain(getattr(owner, name))


def _missing(owner: str, name: str, names: Any) -> Refusal:
    return Refusal(f"{owner} has no '{name}'. {suggest(name, [other for other in names if not other.startswith('_')])}")


def _member(t: "Tracer", owner: Any, name: str, classes: tuple[type, ...]) -> Any:
    member = next((vars(cls)[name] for cls in classes if name in vars(cls)), ABSENT)
    if member is ABSENT:
        raise _missing(class_of(t, owner).__name__, name, dir(class_of(t, owner)))
    if isinstance(member, FunctionType):
        return Bound(_PRIMITIVES.get(member, member), (owner,))
    if isinstance(member, property):
        return t.call(member.fget, owner)
    if isinstance(member, Choice):
        if t.question:
            raise Refusal(f"A strategy cannot put the choice '{name}'. To answer it, call self.{name}(view, options).")
        return Bound(member._ask, (owner, name))
    if isinstance(member, staticmethod | classmethod):
        return member.__get__(None, class_of(t, owner))
    if isinstance(member, cached_property):
        raise Refusal(f"'{name}' is a cached_property, which would go stale in play. Make it a property.")
    return plain(member)


def _of_record(t: "Tracer", record: StateRecord, name: str, updating: bool) -> Any:
    cls = type(record.home.field)
    if isinstance(cls._fields.get(name), Keyed):
        return getattr(cls, name)
    if name in cls._fields:
        node = record.home.child(name)
        if node.hidden and t.question:
            asked = t.question.player
            if node.path[0] != "players" or record.numbers[0] is not asked.numbers[0]:
                raise Refusal(hidden_message(name))
        return node.value(record.numbers, updating)
    if name == "rules" and issubclass(cls, Game):
        return RulesInForce(type(cls.rules))
    if name == "index" and record.home.path[-1:] == ("[]",):
        return record.numbers[-1]
    if issubclass(cls, Game) and not hasattr(cls, name):
        for part, home in (("me", cls._seats._player), ("rules", type(cls.rules))):
            if hasattr(home, name):
                raise Refusal(f"{cls.__name__} has no '{name}'. Did you mean '{part}.{name}'?")
    return _member(t, record, name, cls.__mro__)


def rule_value(design: Design, name: str) -> Any:
    if name in vars(design.rules):
        return vars(design.rules)[name]
    try:
        with no_foreign_chance():
            return getattr(design.rules, name)
    except Exception as error:
        raise FairdiceError(blame(error)) from error


def _of_rules(t: "Tracer", rules: RulesInForce, name: str) -> Any:
    if name in t.board.known_sizes:
        return t.board.known_sizes[name]
    if isinstance(inspect.getattr_static(rules.home, name, None), Option | cached_property):
        return t.inputs.shared(("rules", name), partial(rule_value, name=name))
    return _member(t, rules, name, rules.home.__mro__)


def _of_strategy(t: "Tracer", strategy: Seated, name: str) -> Any:
    cls = strategy.home
    seated = (other for design in t.designs for other in design.prepared if type(other) is cls)
    if name not in cls._defaults() and not any(name in vars(other) for other in seated):
        return _member(t, strategy, name, cls.__mro__)

    position = t.strategy_classes().index(cls)

    def by_seat(design: Design) -> list[Any]:
        return [
            getattr(other, name, None) if type(other) is t.inputs.strategies[position] else ABSENT
            for other in design.prepared
        ]

    return t.inputs.by_seat((cls, name), by_seat, strategy.numbers[0])


def write(t: "Tracer", owner: Any, name: str, value: Any, updating: bool = False) -> None:
    if isinstance(owner, Tagged):
        t.by_cases(owner, lambda case: write(t, case, name, value, updating))
    elif isinstance(owner, Seated):
        raise Refusal(NO_MEMORY)
    elif isinstance(owner, RulesInForce):
        raise Refusal(f"The rules cannot change during a game. Keep '{name}' in a Count of the game.")
    elif not isinstance(owner, StateRecord):
        raise Refusal(f"Only the game's declared state can be changed, not {described(owner)}.")
    elif t.question:
        raise Refusal(READ_ONLY)
    elif name not in owner.home.field._fields:
        raise Refusal(undeclared_message(type(owner.home.field), name))
    else:
        sequences.set_state(t, owner.home.child(name), owner.numbers, value, updating)


def has(t: "Tracer", owner: Any, name: str) -> bool:
    if name == "__len__" and not is_static(owner):
        return isinstance(owner, Items | Indexable | Distinct)
    return hasattr(owner if is_static(owner) else class_of(t, owner), name)


def _players(t: "Tracer") -> StateList:
    return t.board.root.child("players").value(())


def _me(t: "Tracer", game: StateRecord) -> StateRecord:
    return t.question.player if t.question else _players(t).get(t.seat)


def _draw(t: "Tracer", game: StateRecord, count: Any, stream: int | None = None) -> Any:
    own = referee.STRATEGY if t.question else referee.DICE
    return t.dice.draw(t.number(count), own if stream is None else stream)


def _swap_items(t: "Tracer", game: StateRecord, value: Any, first: Any, second: Any) -> None:
    items = sequences.changeable(t, value)
    if isinstance(items, StateList) and isinstance(items.home.field._item, List | Record):
        raise Refusal("Only a list of numbers or flags can be shuffled. Shuffle their indices instead.")
    if t.code.lanes == 1 or sequences.unrolls(t, items):
        t.run(Game._swap_items, game, items, first, second)
    elif isinstance(items, StateList):
        items.home.child("[]").array.swap([*items.numbers, first], [*items.numbers, second])
    else:
        for array in items.home.arrays():
            array.swap([first], [second])


def _for_the_seat(t: "Tracer", player: Any, compute: Any) -> Any:
    """Calls `compute` with the player's seat as a number that all lanes share."""
    if not (isinstance(player, StateRecord) and player.home.path == ("players", "[]")):
        raise Refusal(f"A choice is put to a player, not to {described(player)}.")
    (seat,) = player.numbers
    if not ar.is_varying(seat):
        return compute(seat)

    def from_(first: int) -> Any:
        if first == t.board.players - 1:
            return compute(first)
        return t.either(ar.equal(seat, first), lambda: compute(first), lambda: from_(first + 1))

    return from_(0)


def _consult(t: "Tracer", game: StateRecord, choice: str, options: Any, player: Any) -> Any:
    classes = t.strategy_classes()

    def ask(seat: Any, position: int = 0) -> Any:
        def answer() -> Any:
            cls = classes[position]
            method, node, t.node = cls._answer(type(game.home.field), choice), t.node, cls
            t.question = Question(_players(t).get(seat))
            try:
                return t.call(method, *[Seated(cls, [seat]), game, options][: referee.argument_count(method)])
            finally:
                t.question, t.node = None, node

        if position == len(classes) - 1:
            return answer()
        seated = t.inputs.by_seat(
            "line-up", lambda design: [t.inputs.strategies.index(type(s)) for s in design.line_up], seat
        )
        return t.either(ar.equal(seated, position), answer, lambda: ask(seat, position + 1))

    if isinstance(options, np.ndarray):
        raise Refusal("The options of a choice are a list, a tuple or a range.")
    return _for_the_seat(t, player, ask)


def _mistake_chance(t: "Tracer", game: StateRecord, player: Any) -> Any:
    def chances(design: Design) -> list[int]:
        return [*design.mistake_chances, referee.CERTAIN]  # The last keeps the range the same in every design.

    if not t.variant.has_mistakes:
        return 0
    return _for_the_seat(t, player, lambda seat: t.inputs.by_seat("mistakes", chances, seat))


def _total(t: "Tracer", game: StateRecord, event: str) -> Any:
    node = t.board.root.child("players").child("[]").child(event)
    total = sum(node.value([seat], updating=True) for seat in range(1 if node.is_pooled else t.board.players))
    if t.code.lanes == 1:
        note(t.code, total, node.path)
    return total


_PRIMITIVES: dict[Any, Any] = {
    Game._me: Primitive(_me),
    Game._draw: Primitive(_draw),
    Game._swap_items: Primitive(_swap_items),
    Game._consult: Primitive(_consult),
    Game._mistake_chance: Primitive(_mistake_chance),
    Game._note: Primitive(lambda t, *arguments: None),
    Game._total: Primitive(_total),
}
