"""Long loops, long lists and many branches: compiled small, played right, and named where they are slow."""

import itertools
import json
import os
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from helpers import CANT_STOP, ROOT, assert_near, fairdice, python, row, rows_on_each_path, small_game

import simulator as sim
from simulator._compiler.program import GameFacts, Recipe, advice
from simulator._compiler.tracing import trace
from simulator._engine.session import Session
from simulator._machine import native
from simulator._metrics.selection import Selection
from simulator._model.design import Plan

SLOW = ROOT / "tests" / "games" / "slow"


def size_of(game):
    design = Plan.of(game).design()
    return trace(Recipe([design], Selection(design, detail=False)), 1, {}, GameFacts()).size


def test_rare_arms_are_jumped_around_and_common_ones_are_not(write):
    def rare_lines(game):
        with Session(1) as session:
            kernels = session.kernels(design := Plan.of(game).design())
        rare = advice(kernels.scalar.regions, kernels.pilots[design].entries.tolist(), 32).rare_arms
        return {min(region.instructions).line for region in kernels.scalar.regions if region.key in rare}

    arm = "    self.cells = [cell + self.roll() for cell in self.cells]"
    game = write("game.py", small_game(f"if self.roll(500) == 1:\n{arm}\nif self.roll() == 1:\n{arm}"))
    lines = Path(game).read_text().splitlines()
    assert [lines[number - 2].strip() for number in rare_lines(game)] == ["if self.roll(500) == 1:"]
    rows_on_each_path(Plan.of(game).design())


def test_nested_loops_over_constants_count_right_and_do_not_grow_with_their_length(write):
    game = SLOW / "five_loops.py"
    ways = Counter(map(sum, itertools.product(range(1, 7), repeat=5)))
    assert_near(row(sim.run(game, games=2000), "score_mean", 1), 3 * np.mean([ways[die + 8] for die in range(1, 7)]))
    rows_on_each_path(Plan.of(game).design(), games=70, interpreted=1)
    larger = write("larger.py", game.read_text().replace("(1, 2, 3, 4, 5, 6)", str(tuple(range(1, 11)))))
    assert max(size_of(game), size_of(larger)) < 7000


def test_a_long_list_of_tuples_is_read_from_tables(write):
    game = SLOW / "sort_52_cards.py"
    larger = write("larger.py", game.read_text().replace("52", "520"))
    assert size_of(larger) <= size_of(game) < 7000
    rows_on_each_path(Plan.of(game).design(), games=70)
    rows_on_each_path(Plan.of(larger).design(), games=4, must_vectorise=False, interpreted=4)


def test_a_list_that_nothing_is_ever_put_into_can_be_gone_through(write):
    turn = "hit = []\nif len(self.players) > 2:\n    hit.append(me)\nfor own in hit:\n    own.out += 1"
    rows_on_each_path(Plan.of(write("game.py", small_game(turn))).design(), games=30, lanes=16, optimises=False)


def test_what_compiles_only_when_taken_literally_still_does(write):
    turn = "for size, word in LONG:\n    me.out += len(f'{size}{word}')"
    game = write("game.py", small_game(turn, top="LONG = [(at, str(at)) for at in range(70)]"))
    design, facts = Plan.of(game).design(), GameFacts()
    trace(Recipe([design], Selection(design, detail=False)), 1, {}, facts)
    assert facts.is_literal
    rows_on_each_path(design, games=30, lanes=16)


OWN_PLACES = """
for cell in range(len(self.long)):
    self.long[cell] = self.roll(100)
me.points += self.long[self.roll(len(self.long)) - 1] + self.wide[self.roll(3) - 1][self.roll(7) - 1]
self.wide[self.roll(3) - 1][self.roll(7) - 1] = self.roll()
me.points += BYTES[self.roll(250) - 1] + GRID[self.roll(40) - 1][me.index] + GRID[self.roll(40) - 1][self.roll(5) - 1]
me.debt += (3, -1, 4, 1, -5)[self.roll(5) - 1] + self.cells[self.roll() - 1]
self.cells[self.roll() - 1] = self.roll()
for _ in range(self.roll(3)):
    self.deck.insert(self.roll(9) - 5, self.roll(20))
me.points += self.deck.pop(self.roll(len(self.deck)) - 1)
found = []
for die in (self.roll(), self.roll(), self.roll()):
    if die > 2:
        found.append(die)
me.out += me.points % 7 + me.debt % 5 + (found[self.roll(len(found)) - 1] if found else 0)
me.out += sum(at * card for at, card in enumerate(self.deck)) % 11
"""


@pytest.mark.parametrize(("processor", "lanes"), [("", 0), ("", 16), ("haswell", 0)])
def test_each_lane_reads_and_writes_its_own_places(processor, lanes, write):
    top = (
        "BYTES = [at * 37 % 128 for at in range(250)]\nGRID = [[(7 * a + b) % 90 for b in range(5)] for a in range(40)]"
    )
    game = write("game.py", small_game(OWN_PLACES, "long = List(23)\nwide = List(3, List(7))", top))
    if processor and "+avx2" not in native.processor()[1].split(","):
        pytest.skip("This processor has no AVX2.")
    older = {"NUMBA_CPU_NAME": processor, "NUMBA_CPU_FEATURES": "+avx2"} if processor else {}
    script = (
        f"from helpers import *; print(rows_on_each_path(Plan.of({str(game)!r}).design(), lanes={lanes})[1].replayed)"
    )
    assert int(python(script, env=os.environ | older, cwd=ROOT / "tests")) < 10


def slow_notes(game):
    return [note for note in json.loads(fairdice("games", game, "--json").stdout)["notes"] if note.startswith("Slow")]


@pytest.mark.parametrize(
    ("name", "words", "advice", "start", "end", "mended"),
    [
        ("sort_52_cards", "sorted(", "min(...)", "sorted(", "\n", "min(DECK, key=lambda c: c[0] * me.score % 7)[0]"),
        (
            "five_loops",
            "me.score +=",
            "list of the answers",
            "for x0",
            "        if self.round",
            "me.score += WAYS[d]\n",
        ),
        (
            "hundred_cards",
            "v.coins",
            "call the helper once",
            "if c == 0",
            "    def end_round",
            "self.hit(me, c % 3)\n",
        ),
        ("huge_state", None, "in a Pile", "List(990000)", "\n", "Pile(990000)"),
    ],
)
def test_games_says_which_line_is_slow_and_is_silent_once_it_is_mended(name, words, advice, start, end, mended, write):
    source = (SLOW / f"{name}.py").read_text()
    (note,) = slow_notes(SLOW / f"{name}.py")
    assert advice in note
    lines = [source.splitlines()[int(number) - 1] for number in re.findall(r"line (\d+)", note)]
    assert any(words in line for line in lines) if words else "'cells' holds 990,000" in note
    at = source.index(start)
    source = (
        "from simulator import Pile\nWAYS = [0, 70, 126, 205, 305, 420, 540]\n"
        + source[:at]
        + mended
        + source[source.index(end, at) :]
    )
    assert not slow_notes(write("mended.py", source))


def test_an_ordinary_game_is_not_called_slow():
    assert not slow_notes(CANT_STOP)


def test_a_table_is_advised_only_for_a_line_that_goes_through_a_list(write):
    write("cards.csv", "name,copies\n" + "".join(f"card {number},{2 + number % 3}\n" for number in range(8)))
    game = """
        from dataclasses import dataclass
        from simulator import *

        @dataclass(frozen=True)
        class Card:
            name: str
            copies: int

        class Options(Rules):
            cards = Table(Card, "cards.csv")

        class Holder(Player):
            hand = Pile(5, of="cards")

        class Deal(Game):
            rules = Options()
            players = Seats(Holder, default=2)
            deck = Pile(40, of="cards")
            discard = Pile(40, of="cards")

            def setup(self):
                cards = []
                for card in self.rules.cards:
                    cards += [card] * card.copies
                self.deck = cards
                self.shuffle(cards)
                for player in self.players:
                    player.hand = [self.deck.pop() for _ in range(3)]

            def turn(self, me):
                if not self.deck:
                    self.deck, self.discard = self.discard, []
                    self.shuffle(self.deck)
                self.discard.append(self.deck.pop())
                if self.round > 30:
                    self.win(me)
    """
    assert not [note for note in slow_notes(write("deal.py", game)) if "make that a Table" in note]
