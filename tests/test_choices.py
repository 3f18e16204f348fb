"""`choices`: its figures against exact values, and its verdicts against planted faults."""

import itertools
import math
import re
import statistics
from fractions import Fraction
from functools import cache

import pytest
from helpers import ROOT, SIGMAS, TOWN, assert_near, fairdice, row

import simulator as sim
from simulator._commands.choices import experiments
from simulator._present import formats, views

DUEL, SHOP, GATE, KINDS = (f"{ROOT}/tests/games/options.py:{name}" for name in ("Duel", "Shop", "Gate", "Kinds"))
DICE = {"Big": (8, 1), "Plain": (6, 0), "Steady": (2, 2), "Dud": (3, 0)}
FLAWS = ("dominant", "trap", "unused")


class Bargainer(sim.Strategy):
    def buy(self, view, options):
        return max(options, key=lambda card: 0 if card is None else 3 * card.points + card.coins + 2 - card.cost)


def verdicts(result):
    return {line["option"]: line["verdict"] for line in result._document.rows if line["metric"] == "worth"}


def assert_within(figure, exact):
    """These intervals are widened for all options, to over 2.5 standard errors."""
    assert abs(figure["value"] - exact) <= SIGMAS * (figure["high"] - figure["low"]) / 5, (figure, float(exact))


@cache
def totals(banned=None, forced=None):
    """A player's chances of each total in the duel."""
    chances = {(0, False): Fraction(1)}
    for _ in range(2):
        before, chances = chances, {}
        for ((points, has_taken), chance), shown in itertools.product(before.items(), itertools.combinations(DICE, 2)):
            name = max((die for die in shown if die != banned), key=DICE.get)
            name = forced if forced in shown and not has_taken else name
            for face in range(1, DICE[name][0] + 1):
                key = points + face + DICE[name][1], has_taken or name == forced
                chances[key] = chances.get(key, 0) + chance / 6 / DICE[name][0]
    return [(points, chance) for (points, _), chance in chances.items()]


def wins(outcomes):
    pairs = itertools.product(outcomes, totals())
    return sum(p * q * (1 if mine > theirs else Fraction(mine == theirs, 2)) for (mine, p), (theirs, q) in pairs)


def points(outcomes):
    return sum(total * chance for total, chance in outcomes)


@pytest.mark.parametrize(("players", "outcome"), [(2, wins), (1, points)])
def test_worth_and_forced_are_the_exact_values(players, outcome):
    result = sim.choices(DUEL, players=players, strategy="widest", games=100_000)
    for rank, name in enumerate(sorted(DICE, key=DICE.get)):
        assert_within(row(result, "worth", option=name), outcome(totals()) - outcome(totals(banned=name)))
        assert_within(row(result, "forced", option=name), outcome(totals(forced=name)) - outcome(totals()))
        assert_near(row(result, "offered_rate", option=name), 3 / 4)
        assert_near(row(result, "pick_rate", option=name), 1 - (1 - rank / 6) ** 2)
        assert_near(row(result, "picks_mean", option=name), rank / 3)
        assert_near(row(result, "offer_round_mean", option=name), 4 / 3)
    assert_near(row(result, "pick_round_mean", option="Plain"), 1 + 2 / 5)
    assert verdicts(result) == {
        "Big": "dominant",
        "Dud": "trap",
        "Lost": "not tested",
        "Steady": "unused",
        "Plain": "useful",
    }
    assert "insisted_rate" not in result
    told = re.search(r"Big is dominant: a player who may never take it (?:wins|scores) ([\d.]+)", result.finding)
    exact = (outcome(totals()) - outcome(totals(banned="Big"))) * (100 if players == 2 else 1)
    assert float(told[1]) == pytest.approx(exact, rel=0.07)
    assert "hardly ever offered it: Lost." in result.finding
    assert "work together" not in repr(result)  # Who is offered only Big and Plain must take one, even under a ban.


def test_the_intervals_hold_for_all_options_at_once():
    exact = {name: float(wins(totals()) - wins(totals(banned=name))) for name in DICE}
    results = [sim.choices(DUEL, strategy="widest", games=1000, seed=seed) for seed in range(40)]
    rows = [[row(result, "worth", option=name) for name in DICE] for result in results]
    assert sum(all(line["low"] <= exact[line["option"]] <= line["high"] for line in each) for each in rows) >= 36
    for lines in list(zip(*rows, strict=True))[:2]:  # The seats share their dice, and the margins must allow for that.
        error = statistics.mean(line["high"] - line["value"] for line in lines) / 2.58
        assert statistics.stdev(line["value"] for line in lines) == pytest.approx(error, rel=3 / math.sqrt(2 * 39))


def test_with_a_precision_each_experiment_stops_by_itself_and_the_intervals_still_hold():
    exact = {name: float(wins(totals()) - wins(totals(banned=name))) for name in DICE}
    results = [sim.choices(DUEL, strategy="widest", precision=0.02, seed=seed) for seed in range(40)]
    rows = [[row(result, "worth", option=name) for name in DICE] for result in results]
    assert sum(all(line["low"] <= exact[line["option"]] <= line["high"] for line in each) for each in rows) >= 36
    assert all(line["high"] - line["value"] <= 0.02 for each in rows for line in each)
    games = results[0].table.query("metric in ('worth', 'forced')").games
    assert f"{games.min():,} games for each option, and up to {games.max():,} for" in " ".join(str(results[0]).split())


@pytest.mark.parametrize("strategy", ["stubborn", "counting"])
def test_a_strategy_that_cannot_do_without_an_option_gets_the_next_best_and_it_is_told(strategy):
    result = sim.choices(DUEL, strategy=strategy, games=3000)
    assert_within(row(result, "worth", option="Big"), wins(totals()) - wins(totals(banned="Big")))
    assert_near(row(result, "insisted_rate", option="Big"), 3 / 4)
    assert "the legal one was used that does best when forced" in " ".join(result.warnings)


@pytest.mark.parametrize(
    ("game", "settings"), [(DUEL, {"strategy": "counting", "mistakes": 0.2}), (KINDS, {"strategy": "keeper"})]
)
def test_threads_and_plain_python_give_the_same_figures(game, settings, monkeypatch):
    monkeypatch.setattr(experiments, "_GAMES_FOR_RANKS", 300)
    ways = ({"threads": 1}, {"threads": 3}, {"interpret": True})
    first, *others = (sim.choices(game, games=30, **settings, **way)._document.rows for way in ways)
    assert others == [first, first]


def test_what_nobody_can_do_without_is_required():
    result = sim.choices(GATE, strategy="walker", games=5000)
    assert verdicts(result) == {"key": "required", "walk": "dominant", "crawl": "unused", "nap": "trap"}
    assert row(result, "worth", option="key")["value"] > 0.45
    assert "key" not in result.finding


def test_options_of_every_kind_are_grouped():
    result = sim.choices(KINDS, strategy="keeper", games=20_000)
    options = result.table[result.table.metric == "worth"].groupby("choice").option.apply(set).to_dict()
    assert options.pop("keep") == options.pop("pair") == set("123456")
    assert options.pop("bid") == {"under 10", *(f"{at}0 to {at}9" for at in range(1, 9)), "90 or more"}
    assert options == {"few": {"(1, 2)", "(3, 4)"}, "whom": {"oneself"}, "rare": {"7", "8"}}
    assert_within(row(result, "worth", choice="keep", option="6"), 0.5)
    assert row(result, "worth", choice="keep", option="5")["value"] == 0
    assert_near(row(result, "pick_rate", choice="keep", option="5"), 1 - (5 / 6) ** 3)
    assert row(result, "worth", choice="whom")["verdict"] == "required"
    assert "“never”" in " ".join(result.warnings)


def test_the_rooster_is_a_trap():
    result = sim.choices("kurnik", strategy="swapper", games=10_000)
    assert verdicts(result)["BUY_ROOSTER"] == "trap"
    assert verdicts(result)["ROLL"] == "required"
    assert "“buy rooster” is a trap" in result.finding


@pytest.mark.parametrize(
    ("cheap", "dear"),
    [
        (("Chapel", 1), ("Mill", 30)),
        (("Bridge", 1), ("Forest", 12)),
        (("Statue", 1), ("Pedlar", 10)),
        (("Clock Tower", 1), ("Smithy", 40)),
        (("Bakery", 0), ("Wheat Field", 15)),
    ],
)
def test_a_far_too_cheap_and_a_far_too_dear_card_are_named(cheap, dear):
    rules = {f"cards.{name}.cost": cost for name, cost in (cheap, dear)}
    result = sim.choices(TOWN, strategy=Bargainer, rules=rules, games=10_000)
    assert verdicts(result)[cheap[0]] == "dominant"
    assert verdicts(result)[dear[0]] in ("trap", "unused", "not tested")
    assert cheap[0] in result.finding
    assert dear[0] in result.finding


@pytest.mark.parametrize("strategy", ["thrifty", "random", "learned:effort=0.01"])
@pytest.mark.parametrize("games", [300, 10_000])
def test_of_equal_cards_none_is_named(strategy, games):
    result = sim.choices(SHOP, strategy=strategy, games=games)
    assert not set(verdicts(result).values()) & set(FLAWS)
    assert result.finding.startswith("No card is")
    assert "which is worth most" not in result.finding


def test_a_learned_bot_takes_its_next_best_and_the_ways_to_win_are_told(write):
    game = """
        from simulator import *
        class Maker(Player):
            owned = List(6)
        class Crafts(Game):
            players = Seats(Maker, min=2, max=2)
            take = Choice()
            def turn(self, me):
                names = ["bow", "arrow", "pot", "lid", "hat", "cane"]
                shown = [name for at, name in enumerate(names) if not me.owned[at] and self.roll() > 1]
                if shown:
                    me.owned[names.index(self.take(shown))] = 1
            def end_round(self):
                if self.round == 2:
                    self.end()
            def score(self, player):
                owned = player.owned
                return 20 * owned[0] * owned[1] + 4 * owned[2] * owned[3] + owned[4] + owned[5]
    """
    result = sim.choices(write("crafts.py", game), strategy="learned:effort=0.01", games=6000)
    lines = " ".join(result._document.lines)
    assert re.search("One way to win crowds out the others. The strongest is “(bow|arrow)”", lines)
    assert re.search("“(bow|arrow)” and “(bow|arrow)” work together", lines)
    assert "insisted_rate" not in result
    even = sim.choices(SHOP, strategy="learned:effort=0.01", games=10_000)._document.lines
    assert "We found no way to win that crowds out the others." in " ".join(even)
    assert "work together" not in " ".join(even)


def test_a_hundred_cards_fit_a_page_with_the_extremes_first(write):
    costs = [1, *[4] * 108, 400]
    sheet = write(
        "wares.csv",
        "name,cost,points\n" + "".join(f"$W{at}$,{cost},{30 if cost == 1 else 3}\n" for at, cost in enumerate(costs)),
    )
    picture = sim.choices(SHOP, strategy="thrifty", rules={"wares": sheet}, games=3000).plot()
    first, rest = ([label.get_text() for label in ax.get_yticklabels()] for ax in picture.axes)
    assert first[0] == r"\$W0\$"
    assert r"\$W109\$" not in first + rest  # Nobody can pay for it, so it has no figure.
    assert len(first) + len(rest) == 100
    assert picture.get_figheight() / picture.get_figwidth() < 1.2


def test_a_result_is_saved_shown_and_played_again(tmp_path):
    result = sim.choices(DUEL, "throw", strategy="widest", precision=0.02)
    assert (result.table.high - result.table.value)[result.table.metric == "worth"].max() <= 0.02
    for ending in formats.endings(type(result._document)):
        result.save(tmp_path / f"choices{ending}")
    loaded = sim.load(tmp_path / "choices.parquet")
    assert repr(loaded) == repr(result)
    assert views.as_text(loaded._document, every_row=True) == views.as_text(result._document, every_row=True)
    assert sim.choices(**loaded.settings).table.equals(result.table)
    assert result["worth"]["throw", "Big"] == result.wide().worth["throw", "Big"] > 0


def test_bad_input_is_named(write):
    assert "Did you mean 'throw'" in fairdice("choices", DUEL, "trow", status=2).stderr
    luck = "from simulator import *\nclass Luck(Game):\n    def turn(self, me):\n        self.win(me)\n"
    with pytest.raises(sim.FairdiceError, match="offers no choices"):
        sim.choices(write("luck.py", luck))
    faulty = """
        from simulator import *
        class Faulty(Game):
            sides = Choice()
            def turn(self, me):
                self.roll(self.sides([6, 0]))
                self.win(me)
        class First(Strategy):
            def sides(self, view, options):
                return options[0]
    """
    with pytest.raises(sim.FairdiceError, match=r"line 5.*when a player must choose 0 for 'sides'"):
        sim.choices(write("faulty.py", faulty), games=100, effort=0)


def test_a_games_own_event_called_worth_stays_its_own(write):
    game = """
        from simulator import *
        class Owner(Player):
            worth = Event()
        class Own(Game):
            players = Seats(Owner)
            go = Choice()
            def turn(self, me):
                me.worth += 5 + self.go()
                self.win(me)
    """
    study = write("study.toml", "game = 'own.py'\ngames = 1000\n[targets]\nworth = { min = 5, max = 6 }")
    write("own.py", game)
    result = sim.check(study)
    assert result.ok
    assert list(result.table.metric) == ["worth"]
    assert "choice" not in result.table


def test_the_only_two_options_of_a_choice_are_no_pair_although_each_is_worth_much(write):
    game = """
        from simulator import *

        class Guesser(Player):
            score = Count()

        class Calls(Game):
            players = Seats(Guesser, min=2, max=2)
            coin = Count()
            call = Choice()

            def turn(self, me):
                self.coin = self.roll(2)
                is_right = self.call(["heads", "tails"]) == ("heads" if self.coin == 1 else "tails")
                me.score += is_right and self.roll() > 2

            def end_round(self):
                if self.round == 4:
                    self.end()

        class Looker(Strategy):
            def call(self, view, options):
                return options[0] if view.coin == 1 else options[-1]
        """
    result = sim.choices(write("calls.py", game), strategy="looker", games=4000)
    assert all(row(result, "worth", option=name)["low"] > 0.1 for name in ("heads", "tails"))
    assert "work together" not in repr(result) and "pair_gain" not in result
