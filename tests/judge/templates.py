"""The notation in which pieces of random games are written.

    `x ~ y ~ z`   one of these
    $number       a hole, filled with a random expression of that kind; see `basics.HOLES`
    $PILE         the same, but filled once for the whole piece; $PILE2 is another, which may be equal
    old_          a name that no other piece uses
    $block        on its own line: further pieces of any feature, perhaps with a break, continue or return
    $effect       on its own line: a statement that changes only numbers, never a list
    $call         a call of a new method whose body is a block

Pieces run in a method that has `me`, the whole numbers `a`, `b` and `c`, and the lists `items` and `fixed`. Each shows
what it computes to `self.see` or `self.see_all`. No expression in a hole changes a list or uses `:=`.

No piece leaves one list in two pieces of state. A block may move a pile to a place with other limits, so a piece that
holds on to a list of the state and changes it has effects inside it and no blocks.
"""

import textwrap


def paragraphs(text):
    return [paragraph for paragraph in textwrap.dedent(text).strip().split("\n\n") if paragraph]


def lines(text):
    return [line.strip() for line in text.strip().splitlines()]


class Feature:
    """A part of the language.

    `pieces` are statements, with a blank line between two pieces. Those in `outside_loops` give a local list a second
    name and change it, which is refused where a loop rebinds the name. `parts` fill a line of the game's outline, and
    each further keyword adds expressions, one a line, to the hole of that name. A feature that `is_lasting` keeps
    things from turn to turn, so its games have more rounds.
    """

    def __init__(
        self, name, pieces="", *, outside_loops="", parts=None, only_in_turns=False, is_lasting=False, **holes
    ):
        self.name, self.only_in_turns, self.is_lasting = name, only_in_turns, is_lasting
        self.pieces, self.outside_loops = paragraphs(pieces), paragraphs(outside_loops)
        self.parts = {part: paragraphs(text) for part, text in (parts or {}).items()}
        self.holes = {hole: lines(text) for hole, text in holes.items()}
