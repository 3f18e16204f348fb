"""`explain`: the rules are played from their file, and what is said of them is checked in other games."""

import re

import pytest
from helpers import PIG, ROOT, SIGMAS, fairdice, row, rows_on_each_path

import simulator as sim
from simulator import Choice, Count, Game, Pile, Player, Seats
from simulator._commands.explain.purity import Lookers
from simulator._commands.explain.rule_words import condition
from simulator._commands.explain.rules import About, Term
from simulator._commands.explain.rules import Test as Condition
from simulator._model.design import Plan

GAMES = ROOT / "tests" / "games" / "how_it_plays"
QUIET = {"progress": False}


def wins_in_both_seats(game, ours, theirs, games=20_000, **more):
    first, second = (
        sim.run(game, strategy=seats, games=games, seed=5, **more, **QUIET)
        for seats in ([ours, theirs], [theirs, ours])
    )
    return (first["win_rate"][1] + second["win_rate"][2]) / 2


def test_pigs_rules_beat_hold_at_from_their_file_as_the_result_says(tmp_path):
    file = tmp_path / "rules.py"
    result = sim.explain(PIG, effort=0.04, out=[file, tmp_path / "rules.json", tmp_path / "rules.png"], **QUIET)
    rules = [line for line in str(result).splitlines() if re.match(r"\d+\. ", line)]
    assert 1 <= len(rules) <= 10 and all("oll again" in rule for rule in rules)
    told, played = (
        row(result, "win_rate", opponent="hold_at"),
        wins_in_both_seats(PIG, f"{file}:RulesOfThumb", "hold_at"),
    )
    assert played > 0.52
    assert played == pytest.approx(told["value"], abs=SIGMAS * (0.25 / 40_000 + 0.25 / told["games"]) ** 0.5)
    rows_on_each_path(Plan.of(PIG, strategy=str(file)).design(), optimises=False)
    fairdice("show", tmp_path / "rules.json", "--out", tmp_path / "again.py")
    assert (tmp_path / "again.py").read_text(encoding="utf-8") == file.read_text(encoding="utf-8")
    assert all(rule.partition(" [")[0][:60] in file.read_text(encoding="utf-8") for rule in rules)


def test_two_engines_are_both_named_and_the_picture_has_the_bots():
    result = sim.explain(GAMES / "guilds.py", effort=0.03, **QUIET)
    assert "more than one good way" in result.finding
    assert all(name in result.finding for name in ("Farm", "Barn", "Mine", "Forge"))
    taken = result.table[result.table.metric == "picks_mean"]
    assert taken.value.sum() == pytest.approx(10, abs=0.5)  # One building in each of ten rounds.
    assert "takes when" in result.plot().axes[0].get_title("left")


def test_dice_are_kept_for_a_target_just_as_the_sentence_says(tmp_path, write):
    file = tmp_path / "rules.py"
    result = sim.explain(GAMES / "potions.py", effort=0.03, out=file, **QUIET)
    assert re.search("go for the one .* Keep the dice that match its needs", str(result))
    by_hand = write(
        "by_hand.py",
        """
        from simulator import Strategy

        class Nearest(Strategy):
            def keep(self, view, dice):
                def kept(order):
                    return [dice[: at + 1].count(die) <= order.needs.count(die) for at, die in enumerate(dice)]

                return kept(min(view.counter, key=lambda order: len(order.needs) - sum(kept(order))))

            def sell(self, view, options):
                return options[0]
        """,
    )
    assert wins_in_both_seats(GAMES / "potions.py", str(file), by_hand, 5000) > 0.48


def test_it_says_so_where_no_short_list_plays_well():
    result = sim.explain(GAMES / "nim.py", effort=0.03, **QUIET)
    assert result.finding.startswith("We found no list of up to 10 rules that plays this game well.")
    assert row(result, "win_rate", strategy="rules of thumb", opponent="learned")["value"] < 0.3


class Gambler(Player):
    score = Count()


class Peek(Game):
    """The next card is not declared hidden, but lies face down. Nothing that a player sees tells it."""

    players = Seats(Gambler, min=1, max=1)
    deck = Pile(2, of=["red", "black"])
    guess = Choice("the colour to guess")

    def next_card(self):
        return self.deck[-1] == "red"

    def draw(self):
        return self.deck.pop()

    def redraw(self):
        return self.draw()

    def lucky(self):
        return self.roll() == 6

    def turn(self, me):
        self.deck = ["red", "black"]
        self.shuffle(self.deck)
        self.draw()
        me.score += self.guess(["red", "black"]) == self.draw()
        if self.round == 6:
            self.end()


def test_rules_call_only_methods_that_change_nothing_and_see_no_card_that_lies_face_down():
    assert Lookers(Peek).methods(Peek, 0) == ["next_card"]
    result = sim.explain(Peek, effort=0.003, **QUIET)
    score = row(result, "score_mean", strategy="rules of thumb", opponent="learned")
    assert score["value"] == pytest.approx(3, abs=SIGMAS * (1.5 / score["games"]) ** 0.5)


@pytest.mark.parametrize(
    ("about", "name", "is_at_least", "bound", "told"),
    [
        (About.MINE, "hens", True, 4, "you have at least 4 hens"),
        (About.MINE, "hens", False, 1, "you have no hens"),
        (About.BEST_RIVAL, "hens", False, 7, "no rival has at least 7 hens"),
        (About.LEAD, "hens", True, 0, "you are not behind in hens"),
        (About.LEAD, "hens", True, -2, "you are not behind in hens by more than 2"),
        (About.LEAD, "hens", False, 0, "you are behind in hens"),
        (About.LEAD, "hens", False, 3, "you do not lead in hens by 3 or more"),
        (About.ROUND, "", False, 5, "it is before round 5"),
    ],
)
def test_a_condition_is_worded_with_its_exact_bound(about, name, is_at_least, bound, told):
    assert condition(Condition(Term("", about, name), is_at_least, bound)) == told


def test_what_cannot_be_explained_is_refused_at_once(write):
    dull = write(
        "dull.py", "from simulator import Game\nclass Dull(Game):\n    def turn(self, me):\n        self.win(me)\n"
    )
    assert "offers no choices" in fairdice("explain", dull, status=2).stderr
    assert "learned expert" in fairdice("explain", PIG, "--strategy", "hold_at", status=2).stderr
    own = write("own.py", (ROOT / "examples" / "pig.py").read_text(encoding="utf-8"))
    assert "own.py" in fairdice("explain", own, "--out", own, status=2, timeout=30).stderr
