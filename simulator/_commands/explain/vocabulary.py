"""What a rule may look at in a position: the game's state by its own names, as far as a player sees it."""

import builtins
import json
import keyword
from collections.abc import Collection, Iterator, Mapping, Sequence
from enum import Enum
from itertools import product
from typing import NamedTuple

from simulator._commands.explain.purity import Lookers
from simulator._commands.explain.rules import About, Term
from simulator._model.design import Design
from simulator._model.menus import name_of
from simulator._model.rows import Row, Rows
from simulator._model.schema import ITEM, PLAYER, Leaf, Part, Path
from simulator._model.state import Anything, Event, Keyed, Labelled, List, Pile, Record, size_under

_OUR_NAMES = ("self", "view", "me", "options", "option", "other", "item", "at", "target", "fitting", "chosen", "best")
_MOST_NAMES, _MOST_ITEMS, _SMALL_PILE = 40, 12, 200
OWNED = "owned"


class Holder(NamedTuple):
    """The player who is asked, or the table."""

    code: str
    part: Part
    is_mine: bool


class Vocabulary:
    def __init__(self, design: Design, face_down: Collection[Path]) -> None:
        self.design, self._face_down, self.lookers = design, face_down, Lookers(design.game)
        root = design.layout.schema.root
        self.holders = Holder("me", root.parts[PLAYER[0]].parts[ITEM], True), Holder("view", root, False)
        self.aliases = {
            name: f"view.rules.{name}"
            for name in design.tables
            if not (name in _OUR_NAMES or hasattr(builtins, name) or keyword.iskeyword(name))
        }
        self.my_piles: dict[str, list[str]] = {}  # By table.
        for name, part in self.fields(self.holders[0].part):
            item = part.parts.get(ITEM)
            if isinstance(part.field, Pile) and item and getattr(item.field, "_table", "") in design.tables:
                self.my_piles.setdefault(item.field._table, []).append(name)  # type: ignore[attr-defined]

    def fields(self, record: Part) -> Iterator[tuple[str, Part]]:
        for name, part in record.parts.items():
            if not (name[0] == "_" or isinstance(part.field, Event) or part.path == PLAYER[:1] or name == "sits_out"):
                yield name, part

    def is_seen(self, part: Part) -> bool:
        """A strategy may read a pile that lies face down, but a player cannot."""
        return not any(inner.path in self._face_down for inner in part.parts_within())

    def table_of(self, row: Row) -> tuple[str, Rows] | None:
        return next(((name, rows) for name, rows in self.design.tables.items() if rows.form is row._form_), None)

    def constant(self, value: object) -> str | None:
        """Its Python, if it can be written without importing the game."""
        if isinstance(value, Row) and (found := self.table_of(value)):
            (table, rows), name = found, value._name_
            key = name if rows.names.meant(name) == value._index_ else list(rows.keys)[value._index_]
            return f"{table if table in self.aliases else f'view.rules.{table}'}[{quoted(key)}]"
        if type(value) is tuple and None not in (parts := list(map(self.constant, value))):
            return f"({', '.join(map(str, parts))}{',' * (len(parts) == 1)})"
        if isinstance(value, int) and not isinstance(value, bool | Enum):
            return str(int(value))
        return quoted(value) if type(value) is str else repr(value) if value is None or type(value) is bool else None

    def equals(self, code: str, value: object) -> str | None:
        if isinstance(value, Enum):
            return f"{code}.name == {quoted(value.name)}"
        constant = self.constant(value)
        return constant and f"{code} {'is' if value is None else '=='} {constant}"

    def owned(self, table: str, card: str) -> str:
        return f"{OWNED}_{table}(me, {card})"

    @property
    def helpers(self) -> Mapping[str, str]:
        """The source of each function that a term may call."""
        found = {}
        for table, piles in self.my_piles.items():
            counts = " + ".join(f"me.{pile}.count(card)" for pile in piles)
            found[f"{OWNED}_{table}"] = f"def {OWNED}_{table}(me, card):\n    return {counts}\n"
        return found

    def of_position(self, offered: Sequence[Term]) -> list[Term]:
        """`offered` names the options of the choice. The simplest terms come first."""
        numbers = [list(self._of_holder(holder, holder.part, holder.code)) for holder in self.holders]
        mine, table = ([term for term in each if term.about in (About.MINE, About.TABLE)] for each in numbers)
        counts = [term for term in mine if not (term.is_flag or term.place)] + list(self._methods_of_a_player())
        terms = [*numbers[0], *numbers[1], *counts, Term("view.round", About.ROUND), *self._methods_of_the_table()]
        for name in self.my_piles:
            rows = self.design.tables[name] if len(self.design.tables[name]) <= _MOST_NAMES else ()
            terms += [
                Term(self.owned(name, str(self.constant(row))), About.OWNED, row._name_, is_card=True) for row in rows
            ]
        terms += self._against_rivals(counts) if self.design.plan.has_opponents else []
        pairs = list(product(counts, [term for term in table if not (term.is_flag or term.place)]))
        terms += [
            Term(f"{ours.code} + {theirs.code}", About.TOGETHER, ours.name, theirs.name, cost=1.5)
            for ours, theirs in pairs
            if not ours.calls_the_game and self.lookers.adds(theirs.name, ours.name)
        ]
        for term in offered:
            code = f"any({term.guard + ' and ' if term.guard else ''}{term.code} for option in options)"
            terms.append(Term(code, About.OFFERED, term.name, is_flag=True, cost=1.5, is_card=term.is_card))
        return sorted(dict.fromkeys(terms), key=lambda term: term.cost)

    def _of_holder(self, holder: Holder, record: Part, code: str, within: str = "") -> Iterator[Term]:
        about = About.MINE if holder.is_mine else About.TABLE
        for name, part in self.fields(record):
            path, field = f"{code}.{name}", part.field
            if isinstance(field, Labelled) and not isinstance(field, Anything):
                yield from self._words(holder, path, name, field)
            elif isinstance(part, Leaf) and not isinstance(field, Anything):
                yield Term(path, about, name, within, part.is_flag, cost=2 if within else 1)
            elif isinstance(field, Record):
                yield from self._of_holder(holder, part, path, name)
            elif isinstance(field, List):
                yield from self._of_list(holder, path, name, part)

    def _words(self, holder: Holder, code: str, name: str, field: Labelled) -> Iterator[Term]:
        values = field._among(self.design.rules)
        for value in values if len(values) <= _MOST_NAMES else ():
            if test := self.equals(code, value):
                about = About.MY_WORD if holder.is_mine else About.TABLE_WORD
                yield Term(test, about, name_of(value), name, True, is_card=isinstance(value, Row))

    def _of_list(self, holder: Holder, code: str, name: str, part: Part) -> Iterator[Term]:
        field, item, rules = part.field, part.parts[ITEM], self.design.rules
        assert isinstance(field, List)
        inside = About.IN_MINE if holder.is_mine else About.IN_TABLE
        if isinstance(field, Pile):
            yield Term(
                f"len({code})",
                About.MY_HEIGHT if holder.is_mine else About.TABLE_HEIGHT,
                name,
                cost=1.5,
                is_card=bool(getattr(item.field, "_table", "")),
            )
        if isinstance(item.field, Record) and not isinstance(field, Pile):
            yield from self._of_records(code, name, item)
        elif not self.is_seen(part):
            return
        elif isinstance(item.field, Labelled) and size_under(rules, field._size) <= _SMALL_PILE:
            values = item.field._among(rules)
            for value in values if len(values) <= _MOST_NAMES else ():
                if constant := self.constant(value):
                    yield Term(
                        f"{code}.count({constant})",
                        inside,
                        name_of(value),
                        name,
                        cost=1.5,
                        is_card=isinstance(value, Row),
                    )
        elif isinstance(item, Leaf) and not isinstance(field, Pile):
            for key in self._keys(field):
                if constant := self.constant(key):
                    is_a_place = type(key) is int and not isinstance(field, Keyed)
                    label = f"place {key + 1}" if is_a_place and isinstance(key, int) else name_of(key)
                    yield Term(
                        f"{code}[{constant}]",
                        inside,
                        label,
                        name,
                        item.is_flag,
                        cost=3 if is_a_place else 1,
                        is_card=isinstance(key, Row),
                    )

    def _keys(self, field: List) -> Sequence[object]:
        if isinstance(field, Keyed):
            return list(field._declared)[:_MOST_NAMES]
        if field._size in self.design.tables:
            return rows if len(rows := self.design.tables[str(field._size)]) <= _MOST_NAMES else ()
        size = size_under(self.design.rules, field._size)
        return range(size if size <= _MOST_ITEMS and field._size != "players" else 0)

    def _of_records(self, code: str, place: str, record: Part) -> Iterator[Term]:
        flags = {name: f"other.{name}" for name, part in self.fields(record) if isinstance(part, Leaf) and part.is_flag}
        methods = {name: f"view.{name}(other)" for name in self.lookers.methods(self.design.game, 1)}
        for name, test in (flags | methods).items():
            if name in flags or name.startswith(("can_", "is_", "has_", "may_")):
                yield Term(
                    f"any({test} for other in {code})", About.SOME, name, place, True, calls_the_game=name in methods
                )

    def _methods_of_a_player(self) -> Iterator[Term]:
        game, methods = self.design.game, self.lookers.methods
        codes = {name: f"me.{name}" for name in methods(game._seats._player, -1)}
        codes |= {name: f"me.{name}()" for name in methods(game._seats._player, 0)}
        codes |= {name: f"view.{name}(me)" for name in methods(game, 1)}
        yield from (Term(code, About.MINE, name, cost=1.3, calls_the_game=True) for name, code in codes.items())

    def _methods_of_the_table(self) -> Iterator[Term]:
        for arguments, call in ((-1, ""), (0, "()")):
            for name in self.lookers.methods(self.design.game, arguments):
                yield Term(f"view.{name}{call}", About.TABLE, name, cost=1.3, calls_the_game=True)

    def _against_rivals(self, counts: Sequence[Term]) -> list[Term]:
        team, found = self.design.game._features_.team, []
        rivals = "view.opponents" + (f" if other.{team} != me.{team}" if team else "")
        for term in counts:
            theirs = term.code.replace("(me)", "(other)") if "(me)" in term.code else f"other{term.code[2:]}"
            best, calls = f"max({theirs} for other in {rivals})", term.calls_the_game
            found.append(Term(best, About.BEST_RIVAL, term.name, cost=term.cost + 0.2, calls_the_game=calls))
            found.append(
                Term(f"{term.code} - {best}", About.LEAD, term.name, cost=term.cost + 0.4, calls_the_game=calls)
            )
        return found


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False) if text.isprintable() else repr(text)
