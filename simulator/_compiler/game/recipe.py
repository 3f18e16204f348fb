"""What a kernel is built for."""

import copy
from collections.abc import Hashable, Sequence

from simulator._metrics.selection import Selection
from simulator._model.design import Design
from simulator._model.state import size_under
from simulator._model.strategy import Strategy

Strategies = Sequence[type[Strategy]]


class Recipe:
    """Designs of one game, with the same number of players, the same events, and tables that differ only in numbers.

    A learned bot plays in all of them or in none.
    """

    def __init__(self, designs: Sequence[Design], selection: Selection) -> None:
        self.designs, self.selection = designs, selection
        self.has_mistakes = any(any(design.mistakes) for design in designs)
        self.has_bots, self.intervention = designs[0].is_followed, designs[0].intervention
        printed = _printed_sizes(designs)
        self.is_as_printed = printed is not None
        self.sizes = (printed or {}) | {name: len(rows) for name, rows in designs[0].tables.items()}
        classes = dict.fromkeys(type(strategy) for design in designs for strategy in design.line_up)
        self.strategies: Strategies = sorted(classes, key=lambda cls: cls.__name__)  # Whatever the seating.

    def for_any_tables(self) -> "Recipe":
        """With no shapes compiled in of the lists that the rules work out."""
        general = copy.copy(self)
        general.is_as_printed = False
        return general

    @property
    def key(self) -> Hashable:
        """Beside the code and the number of players."""
        return (
            self.selection.row.keys,
            self.has_mistakes,
            self.has_bots,
            tuple(self.sizes.items()),
            self.intervention and self.intervention.key,
        )


def _printed_sizes(designs: Sequence[Design]) -> dict[str, int] | None:
    """Loops over lists of a known size unroll, which is much faster.

    Only the printed rules' sizes are compiled in, so that one further kernel serves all other sizes.
    """
    first = designs[0]
    printed = type(first.rules)()
    vars(printed)["players"] = first.players
    try:
        vars(printed).update({name: first.plan.rule(name) for name in first.tables})
        sizes = {name: size_under(printed, name) for name in first.layout.schema.size_names}
    except Exception:  # The printed rules need not make sense at this table.
        return None
    are_printed = all(size_under(design.rules, name) == size for design in designs for name, size in sizes.items())
    return sizes if are_printed else None
