"""What the workbench says and takes, without a browser."""

from collections import Counter

import pytest
from helpers import NEWCOMERS, PIG

import simulator as sim
from simulator._analysis.grid import axes
from simulator._commands.replay.interactive import play_interactively
from simulator._commands.replay.interactive_words import tell_interactive
from simulator._commands.replay.pieces import Piece, laid_out
from simulator._model.design import Plan
from simulator._present.page_words import bot_label, for_the_page
from simulator._workbench.worker.typed_values import values_typed


@pytest.mark.parametrize(
    ("name", "typed", "values"),
    [
        ("goal", "5 to 8", [5, 6, 7, 8]),
        ("goal", "From 8 to 5", [5, 6, 7, 8]),
        ("goal", "5–7; 9", [5, 6, 7, 9]),
        ("goal", "5-6 and 10", [5, 6, 10]),
        ("goal", "5..9..2", [5, 7, 9]),
        ("eggs", "10 to 50 in steps of 20", [10, 30, 50]),
        ("mistakes", "10%", [0.1]),
        ("mistakes", "0 to 50 %", [0, 0.1, 0.2, 0.3, 0.4, 0.5]),
        ("mistakes", "0.25, 30", [0.25, 0.3]),
        ("fox", "No fox, all_hens", ["off", "all_hens"]),
        ("players", "2 or 4", [2, 4]),
    ],
)
def test_values_are_typed_in_the_pages_words(name, typed, values):
    plan = Plan.of("kurnik")
    tried = axes(plan, {name: values_typed(plan, name, typed)})[name]
    assert [plan.changed({name: value}).value_of(name) for value in tried] == values


def test_what_is_no_range_is_named():
    with pytest.raises(sim.FairdiceError, match="“5 till 8” is no number or range"):
        values_typed(Plan.of("kurnik"), "goal", "5 till 8")


def test_a_sentence_for_the_terminal_is_set_aside_and_a_designers_own_words_stay():
    told = for_the_page(["It ran out, seed 3. Add --interpret.", "To copy: --set a=1", "True Grit has 2 seeds: None."])
    assert told == (["It ran out.", "True Grit has 2 seeds: none."], ["Add --interpret.", "To copy: --set a=1"])
    assert bot_label("learned (effort 0.1, level casual, adapts false)") == "learned casual player, quick lesson"
    assert bot_label("learned (file my.bot)") == "learned (file my.bot)"


def test_a_long_pile_is_stacked_with_its_top_card_last_and_loses_no_card():
    cards = [*"abcabcabca", "b"]
    assert laid_out("card", cards) == [Piece("card", "c", 3), Piece("card", "a", 4), Piece("card", "b", 4)]
    assert laid_out("card", [None, None, "a", None]) == [Piece("back", "", 2), Piece("card", "a"), Piece("back", "")]


def test_anothers_turn_tells_what_lies_open_and_no_card_that_is_hidden():
    design = Plan.of(NEWCOMERS / "loveletter.py").design()
    told = Counter()
    for number in range(12):
        game = play_interactively(design, 0, number, 1)
        if game.question:
            shown = tell_interactive(game)
            (played,) = game.scenes[1].state.pieces["seat 1", "played"]
            assert played.text in shown.scenes[1].text
            assert [piece.kind for piece in game.scenes[1].state.pieces["", "deck"]] == ["back"]
            told[played.text] += 1
    assert len(told) > 1


WORDS = """
    from enum import Enum
    from typing import Literal, NamedTuple
    from simulator import *
    class Suit(Enum):
        SUN = "sun"
        MOON = "moon"
    class Card(NamedTuple):
        name: str
        suit: Suit
        size: Literal["big", "small"]
        power: str = ""
    class Options(Rules):
        cards = Table(Card, "cards.csv")
    class Solo(Player):
        score = Count()
    class Draw(Game):
        rules = Options()
        players = Seats(Solo, min=1, max=1)
        def turn(self, me):
            card = self.pick(self.rules.cards)
            me.score = (card.suit is Suit.MOON) + 10 * (card.size == "big") + 100 * (card.power == "win")
            self.end()
"""


def test_words_in_cells_are_set_swept_and_written_to_the_copy(write, tmp_path):
    write("cards.csv", "name,suit,size,power\nAce,sun,small,\n")
    game, all_three = (
        write("draw.py", WORDS),
        {"cards.ace.suit": "moon", "cards.ace.size": "Big", "cards.ace.power": "win"},
    )
    result = sim.run(game, rules=all_three, games=200, out=tmp_path / "run.json")
    assert (
        list(result["score_mean"]) == list(sim.run(**sim.load(tmp_path / "run.json").settings)["score_mean"]) == [111]
    )
    assert list(sim.sweep(game, {"cards.ace.size": "big,small"}, games=200)["score_mean"]) == [10, 0]
    sim.tune(game, {"cards.ace.suit": "sun,moon"}, min={"score_mean": 0.5}, games=2000, out=tmp_path / "new.csv")
    assert list(sim.run(game, rules={"cards": tmp_path / "new.csv"}, games=200)["score_mean"]) == [1]
    assert "the suit of Ace at MOON" in sim.compare(game, {"cards.ace.suit": "moon"}, games=200).finding
    assert list(sim.sweep(game, {"cards.*.size": "big,small"}, games=200)["score_mean"]) == [10, 0]
    for name, told in (("size", "must be one of big, small"), ("name", "is a name or a list")):
        with pytest.raises(sim.FairdiceError, match=told):
            sim.run(game, rules={f"cards.ace.{name}": "huge"})


def test_a_bot_that_does_not_adapt_is_the_printed_rules_bot_and_says_so(tmp_path):
    few = {"games": 300, "progress": False}
    printed = sim.run(PIG, strategy="learned:effort=0.003", **few)
    changed = sim.run(
        PIG, strategy="learned:effort=0.003:adapts=false", rules={"goal": 80}, out=tmp_path / "r.json", **few
    )
    assert changed._document.bots[0]["saved"] == printed._document.bots[0]["saved"]
    assert changed["turns_mean"] < printed["turns_mean"]
    assert "not practised" in " ".join(changed.notes) and "not practised" not in " ".join(printed.notes)
    assert sim.load(tmp_path / "r.json").games().equals(changed.games())
