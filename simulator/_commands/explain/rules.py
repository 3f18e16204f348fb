"""What a rule of thumb is made of. Each part has its Python, and says what it is about, to be worded later."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

MOST_LINES, _MOST_IN_A_LINE = 10, 4


class About(Enum):
    # The position.
    MINE = auto()
    TABLE = auto()
    BEST_RIVAL = auto()
    LEAD = auto()  # Over the best rival.
    TOGETHER = auto()  # `name` of mine, and `place` on the table.
    OWNED = auto()  # Copies of a card, in all my piles.
    IN_MINE = auto()  # How many of `name` are in my `place`,
    IN_TABLE = auto()  # or in the table's.
    MY_HEIGHT = auto()
    TABLE_HEIGHT = auto()
    MY_WORD = auto()  # My `place` is `name`,
    TABLE_WORD = auto()  # or the table's is.
    SOME = auto()  # `name` holds for one of the `place`.
    ROUND = auto()
    OFFERED = auto()
    # An option, an item or a target.
    IS = auto()
    IS_ME = auto()
    VALUE = auto()
    FIELD = auto()
    FIELD_IS = auto()
    FIELD_HAS = auto()
    COPIES = auto()  # That I own.
    COUNT_IN = auto()  # Its number in `place`.
    MEMBER = auto()  # Of `place`.
    MISSING = auto()  # Items, for a target.
    SIZE = auto()  # Of a target.


@dataclass(frozen=True)
class Term:
    """A number or a flag that a rule can look at. Its code may use `view`, `me`, `options`, `option` and the tables."""

    code: str
    about: About
    name: str = ""
    place: str = ""
    is_flag: bool = False
    guard: str = ""  # What must hold of an option for it to have this.
    cost: float = 1  # How hard it is to say and to keep in mind.
    part: int = 0  # Of a tuple, from 1.
    is_card: bool = False  # Whether `name` is a row of a table.
    calls_the_game: bool = False

    @property
    def is_a_name(self) -> bool:
        return self.about is About.IS and not self.part


@dataclass(frozen=True)
class Test:
    term: Term
    is_at_least: bool = True  # Or else below.
    bound: float = 1


@dataclass(frozen=True)
class Pick:
    """The first option that passes the test, or of those the one with the most or the least of something."""

    test: Test | None = None
    key: Term | None = None
    is_most: bool = True

    @property
    def named(self) -> Term | None:
        return self.test.term if self.test and self.test.term.is_a_name and not self.key else None

    @property
    def cost(self) -> float:
        terms = [self.key, self.test.term if self.test and not self.named else None]
        return sum(term.cost for term in terms if term)


@dataclass(frozen=True)
class Items:
    """Of a subset: those that pass the test."""

    test: Test | None = None
    most_alike: int = 0  # Not 0: no more than so many of one kind.

    @property
    def cost(self) -> float:
        return (self.test.term.cost / 2 if self.test else 0) + bool(self.most_alike) / 2


@dataclass(frozen=True)
class Commonest:
    """Of a subset: the items of which there are most."""

    is_highest: bool  # Among equals; or else the first.
    cost: float = 1


@dataclass(frozen=True)
class Recipes:
    """Things in play that each call for some items."""

    code: str  # Of the list of them.
    place: str
    field: str
    is_counts: bool  # Whether the field has a count for each kind of item, or lists the items.


@dataclass(frozen=True)
class Toward:
    """Of a subset: what one target calls for. That is the one with the least of the keys."""

    recipes: Recipes
    test: Test | None
    keys: tuple[Term, ...]

    @property
    def cost(self) -> float:
        return (len(self.keys) + bool(self.test)) / 2


Action = Pick | Items | Commonest | Toward


@dataclass(frozen=True)
class Rule:
    """Of one option, the first rule that applies decides. Of a subset, each that applies adds its items."""

    choice: str
    action: Action
    tests: tuple[Test, ...] = ()

    @property
    def named(self) -> Term | None:
        return self.action.named if isinstance(self.action, Pick) else None

    @property
    def cost(self) -> float:
        return 2 + self.action.cost + sum(test.term.cost for test in self.tests)


def in_lines(rules: Sequence[Rule]) -> list[list[Rule]]:
    """Named options that follow each other, under the same conditions, are one line: "this, or else that"."""
    lines: list[list[Rule]] = []
    for choice in dict.fromkeys(rule.choice for rule in rules):
        for rule in (each for each in rules if each.choice == choice):
            last = lines[-1][-1] if lines and len(lines[-1]) < _MOST_IN_A_LINE else None
            if last and last.named and rule.named and (last.choice, last.tests) == (choice, rule.tests):
                lines[-1].append(rule)
            else:
                lines.append([rule])
    return lines
