"""What a rule may look at in an option, an item or a target. It goes by those that some games have offered."""

import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import Enum
from typing import Any

from simulator._commands.explain.rules import About, Recipes, Term
from simulator._commands.explain.source import all_of
from simulator._commands.explain.vocabulary import Vocabulary, quoted
from simulator._model.dice import Dice
from simulator._model.game import Player
from simulator._model.menus import is_compound, name_of
from simulator._model.rows import Row
from simulator._model.schema import ITEM, Leaf
from simulator._model.state import Event, List, Pile, Record

_MOST_NAMES, _MOST_NUMBERS, _MOST_WORDS, _MOST_PARTS = 100, 12, 8, 4


def _distinct(values: Sequence[Any]) -> list[Any]:
    """In an order that does not depend on the dice."""
    found = {(type(value).__name__, name_of(value)): value for value in values}
    return [found[key] for key in sorted(found, key=lambda key: (key[0], len(key[1]) * key[1].isdigit(), key[1]))]


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool | Enum)


def _is_word(value: object) -> bool:
    return isinstance(value, str | Enum)


def field_names(thing: object) -> list[str]:
    if isinstance(thing, Row):
        names = list(thing._form_.kinds)
    elif isinstance(thing, Record):
        names = [name for name, field in thing._fields.items() if not isinstance(field, Event)]
    elif dataclasses.is_dataclass(thing):
        names = [field.name for field in dataclasses.fields(thing)]
    else:
        names = list(
            getattr(thing, "_fields", None) or getattr(thing, "__dict__", ())
            if not isinstance(thing, Enum | int | str)
            else ()
        )
    return [name for name in names if name[0] != "_"]


class OptionTerms:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary, self._lookers = vocabulary, vocabulary.lookers

    def of(self, seen: Sequence[Any]) -> list[Term]:
        """The simplest come first."""
        terms = list(self._of_value("option", seen, ""))
        compounds = [each for each in seen if is_compound(each) and not hasattr(each, "_fields")]
        is_mixed = "" if len(compounds) == len(seen) else "isinstance(option, (tuple, list))"
        for at in range(min(max(map(len, compounds), default=0), _MOST_PARTS)):
            parts = [each[at] for each in compounds if at < len(each)]
            guard = all_of(is_mixed, "" if len(parts) == len(compounds) else f"len(option) > {at}")
            terms += [
                replace(term, part=at + 1, cost=term.cost + 0.5)
                for term in self._of_value(f"option[{at}]", parts, guard)
            ]
        if compounds and all(_is_number(part) for each in compounds for part in each):
            terms.append(Term("sum(option)", About.FIELD, "total", guard=is_mixed))
        if len(set(map(len, compounds))) > 1:
            terms.append(Term("len(option)", About.FIELD, "parts", guard=is_mixed))
        return sorted(dict.fromkeys(terms), key=lambda term: term.cost)

    def _of_value(self, code: str, seen: Sequence[Any], guard: str) -> Iterator[Term]:
        def guard_for(having: Sequence[Any], test: str) -> str:
            rest = len(seen) - len(having)
            return all_of(
                guard, "" if not rest else f"{code} is not None" if rest == sum(each is None for each in seen) else test
            )

        numbers = [each for each in seen if _is_number(each)]
        yield from self._names(code, seen, guard, len(set(numbers)) <= _MOST_NUMBERS)
        if any(type(each) in (int, float) for each in numbers):
            yield Term(code, About.VALUE, guard=guard_for(numbers, f"isinstance({code}, (int, float))"), cost=0.5)
        if players := [each for each in seen if isinstance(each, Player)]:
            yield Term(f"{code} is me", About.IS_ME, is_flag=True, guard=guard)
        for name in dict.fromkeys(name for each in _distinct(seen) for name in field_names(each)):
            having = [each for each in seen if name in field_names(each)]
            here = guard_for(having, f"hasattr({code}, {quoted(name)})")
            yield from self._of_field(f"{code}.{name}", name, [getattr(each, name) for each in having], here)
        things = [each for each in seen if each is not None]
        here = guard_for(things, "")
        yield from self._of_methods(code, things, here)
        yield from self._of_places(code, things, here) if not players else ()

    def _names(self, code: str, seen: Sequence[Any], guard: str, with_numbers: bool) -> Iterator[Term]:
        values = [each for each in _distinct(seen) if with_numbers or not _is_number(each)]
        for value in values if len(values) <= _MOST_NAMES else ():
            test, here = self._vocabulary.equals(code, value), guard
            if isinstance(value, Enum) or (not test and isinstance(getattr(value, "name", None), str)):
                test = f"{code}.name == {quoted(value.name)}"
                here = all_of(guard, "" if all(hasattr(each, "name") for each in seen) else f'hasattr({code}, "name")')
            if test:
                yield Term(test, About.IS, name_of(value), is_flag=True, guard=here, is_card=isinstance(value, Row))

    def _of_field(self, code: str, name: str, values: Sequence[Any], guard: str, depth: int = 1) -> Iterator[Term]:
        cost = 1 + (depth - 1) / 2
        if all(isinstance(value, bool) for value in values):
            yield Term(code, About.FIELD, name, is_flag=True, guard=guard, cost=cost)
        elif all(type(value) in (int, float) for value in values):
            yield Term(code, About.FIELD, name, guard=guard, cost=cost)
        elif all(isinstance(value, Dice) for value in values):
            yield Term(f"{code}.mean", About.FIELD, name, guard=guard, cost=cost)
        elif all(isinstance(value, tuple | list) and not isinstance(value, Row) for value in values):
            yield Term(f"len({code})", About.FIELD, name, guard=guard, cost=cost + 0.5)
            inside = _distinct([item for value in values for item in value if type(item) is str])
            for word in inside if len(inside) <= _MOST_WORDS else ():
                yield Term(f"{quoted(word)} in {code}", About.FIELD_HAS, word, name, True, guard, cost)
        elif all(_is_word(value) or isinstance(value, Row) for value in values):
            kinds = _distinct(values)
            for value in kinds if len(kinds) <= _MOST_WORDS and name != "name" else ():
                if value != "" and (test := self._vocabulary.equals(code, value)):
                    yield Term(test, About.FIELD_IS, name_of(value), name, True, guard, cost)
            for inner in field_names(values[0]) if depth == 1 and all(isinstance(each, Row) for each in values) else ():
                cells = [getattr(value, inner) for value in values]
                yield from self._of_field(f"{code}.{inner}", f"{name}'s {inner}", cells, guard, depth + 1)

    def _of_methods(self, code: str, things: Sequence[Any], guard: str) -> Iterator[Term]:
        """Those that do not take such a thing fail when they are tried, or always give the same."""
        game, methods = self._vocabulary.design.game, self._lookers.methods
        calls = [(name, f"view.{name}({code})") for name in methods(game, 1)]
        calls += [
            (name, f"view.{name}({both})") for name in methods(game, 2) for both in (f"me, {code}", f"{code}, me")
        ]
        calls += [(name, f"me.{name}({code})") for name in methods(game._seats._player, 1)]
        for cls in {type(each) for each in things if field_names(each)} if len(set(map(type, things))) == 1 else ():
            calls += [
                (name, f"{code}.{name}{call}") for count, call in ((-1, ""), (0, "()")) for name in methods(cls, count)
            ]
        yield from (Term(call, About.FIELD, name, guard=guard, cost=1.3, calls_the_game=True) for name, call in calls)

    def _of_places(self, code: str, things: Sequence[Any], guard: str) -> Iterator[Term]:
        """What the state says of it."""
        vocabulary = self._vocabulary
        tables = {found[0] for each in things if isinstance(each, Row) and (found := vocabulary.table_of(each))}
        for table in sorted(tables & vocabulary.my_piles.keys()):
            yield Term(vocabulary.owned(table, code), About.COPIES, guard=guard)
        is_an_index = all(isinstance(each, int | str | Row) and not isinstance(each, bool) for each in things)
        for holder in vocabulary.holders if is_an_index else ():
            for name, part in vocabulary.fields(holder.part):
                place, item = f"your {name}" if holder.is_mine else f"the {name}", part.parts.get(ITEM)
                if isinstance(part.field, List) and isinstance(item, Leaf) and vocabulary.is_seen(part):
                    is_by_row = part.field._size in tables
                    if isinstance(part.field, Pile):
                        yield Term(
                            f"{holder.code}.{name}.count({code})", About.COUNT_IN, place=place, guard=guard, cost=1.5
                        )
                    elif is_by_row or not tables:
                        yield Term(
                            f"{holder.code}.{name}[{code}]",
                            About.COUNT_IN,
                            "",
                            place,
                            item.is_flag,
                            guard,
                            1 if is_by_row else 2,
                        )
        role = vocabulary.design.game._features_.role
        for row in (
            vocabulary.design.tables.get(vocabulary.design.game._role_[0], ())[:1] if role and is_an_index else ()
        ):
            for name in (each for each in field_names(row) if isinstance(getattr(row, each), tuple)):
                yield Term(f"{code} in me.{role}.{name}", About.MEMBER, place=f"your {name}", is_flag=True, guard=guard)

    def recipes(self, view: object, me: object, items: Sequence[Any]) -> Iterator[tuple[Recipes, list[Any]]]:
        """The lists in play whose things call for such items, with some of those things."""
        are_indices = all(isinstance(item, int) and item >= 0 for item in items)
        for holder, owner in zip(self._vocabulary.holders, (me, view), strict=True):
            for name, part in self._vocabulary.fields(holder.part):
                if (part.hidden and not holder.is_mine) or (
                    not self._vocabulary.is_seen(part) and isinstance(part.field, Pile)
                ):
                    continue
                value, code = getattr(owner, name), f"{holder.code}.{name}"
                things, code = (list(value), code) if isinstance(value, list) else ([value], f"[{code}]")
                for field in field_names(things[0]) if things else ():
                    declared = getattr(things[0], "_fields", {})
                    is_counts = isinstance(declared, dict) and type(declared.get(field)) is List
                    cells = (
                        []
                        if isinstance(declared, dict) and field in declared and declared[field]._hidden
                        else [getattr(each, field, None) for each in things]
                    )
                    if cells and all(isinstance(cell, tuple | list) for cell in cells):
                        inside = [item for cell in cells for item in cell or ()]
                        if are_indices and is_counts and all(type(each) is int for each in inside):
                            yield Recipes(code, name, field, True), things
                        elif any(item in items for item in inside):
                            yield Recipes(code, name, field, False), things
