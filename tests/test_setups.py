"""Runs that are split by their set-up, the spread of scores, and what the roles of a team do."""

import math
import re

import pytest
from helpers import ADVICE, BARROW, NEWCOMERS, PIG, assert_near, fairdice, pdf_pages, row

import simulator as sim

BOARDS = f"{ADVICE}/random_setup.py"
DEAL = """
    from typing import NamedTuple
    from simulator import *
    class Card(NamedTuple):
        name: str
        power: int
    class R(Rules):
        cards = Table(Card, [Card("Ace", POWER), *(Card(f"Plain {at}", 0) for at in range(30))])
    class P(Player):
        hand = Pile(3, of="cards", hidden=True)
        pips = Pile(2)
        score = Count()
    class Deal(Game):
        rules = R()
        players = Seats(P, min=2, max=2)
        deck = Pile(31, of="cards")
        is_banned = List("cards", Flag())
        weather = OneOf(["sun", "rain"])
        def setup(self):
            self.deck = list(self.rules.cards)
            self.shuffle(self.deck)
            self.weather = self.pick(["sun", "rain"])
            self.is_banned[self.deck[0]] = True
            for player in self.players:
                player.hand = [self.deck.pop() for _ in range(3)]
                player.pips = [self.roll(), self.roll()]
        def turn(self, me):
            me.score = 2 * self.roll(1000) + me.index + sum(card.power for card in me.hand)
            me.hand.clear()
            self.weather = "sun"
        def end_round(self):
            self.end()
"""


def test_by_gives_the_figures_of_just_those_games(tmp_path):
    result = sim.run(BOARDS, games=5000, by="board", out=tmp_path / "boards.json")
    games = result.games()
    assert set(result.table.board) == set(range(10))
    for board, of_board in games.groupby("board"):
        wins = row(result, "win_rate", 1, board=board)
        assert (wins["value"], wins["games"]) == (pytest.approx(of_board.seat1_win.mean()), len(of_board))
    assert "With board 0, seat 1 wins 100% of the games" in result.finding
    assert "With board 1, seat 2 wins 100% of the games" in result.finding
    assert result.finding.count("With board") == 2
    loaded = sim.load(tmp_path / "boards.json")
    assert loaded.table.equals(result.table)
    assert sim.run(**loaded.settings).table.equals(result.table)
    assert loaded.games(range(3)).equals(games.head(3))
    assert loaded.plot("setups").axes[0].get_title("left").endswith("0% to 100%")


def test_by_reads_the_state_as_the_setup_left_it(write):
    """The turns empty the hands, and end the rain."""
    game, count = write("deal.py", DEAL.replace("POWER", "5000")), 6000
    for name, column, value, share in [
        ("weather", "weather", "rain", 1 / 2),
        ("hand", "hand", "Ace", 3 / 31),
        ("seat2_hand", "seat2_hand", "Ace", 3 / 31),
        ("pips", "pips", 6, 11 / 36),
        ("is_banned", "is_banned", "Ace", 1 / 31),
    ]:
        result = sim.run(game, games=count, by=name)
        wins = row(result, "win_rate", 1, **{column: value})
        assert abs(wins["games"] - share * count) < 4.5 * math.sqrt(share * (1 - share) * count)
        assert wins["value"] == {"hand": 1, "seat2_hand": 0}.get(name, pytest.approx(0.5, abs=0.17))
    compiled, interpreted = (sim.run(game, games=40, by="hand", interpret=each) for each in (False, True))
    assert compiled.table.equals(interpreted.table)
    assert "Did you mean 'weather'" in fairdice("run", game, "--by", "wether", status=2).stderr
    assert "holds objects" in fairdice("run", BARROW, "--by", "monsters", status=2).stderr


def test_a_report_finds_a_lopsided_hand_unasked_and_no_other(write, tmp_path):
    sim.report(write("deal.py", DEAL.replace("POWER", "5000")), tmp_path / "report.pdf", games=5000)
    first, *rest = pdf_pages(tmp_path / "report.pdf")
    assert "Does the set-up decide the game? Yes." in first
    assert re.findall(r"With (\w+) in seat \d's hand, seat \d wins 100%", first) == ["Ace", "Ace"]
    assert "Lopsided set-ups" in rest[0]
    assert "Plain" not in rest[0].partition("Lopsided set-ups")[2].partition("We looked at")[0]


def test_among_hundreds_of_harmless_setups_none_is_named(write):
    game = write("deal.py", DEAL.replace("POWER", "0"))
    assert not any("set-up" in sim.run(game, games=1200, seed=seed, detail=True).finding for seed in range(20))


def test_where_the_score_is_the_point_its_spread_is_shown():
    result = sim.run(f"{ADVICE}/damage_spread.py", games=50_000)
    for hits in range(1, 6):
        exact = sum(math.comb(6, count) * 2 ** (6 - count) for count in range(hits, 7)) / 3**6
        assert_near(row(result, f"score_at_least_{hits}_rate"), exact)
    assert [row(result, f"score_{part}", 1)["value"] for part in ("p05", "median", "p95")] == [0, 2, 4]
    assert "3 in 32%" in result.finding
    assert [ax.get_xlabel() for ax in result.plot().axes] == ["Score"]


@pytest.mark.parametrize("factor", [1, -123_457])
def test_the_quantiles_of_the_scores_are_those_of_the_games(factor, write):
    source = (ADVICE / "random_setup.py").read_text().replace("score = Count()", "score = Count(min=None)")
    game = write("game.py", source.replace("self.roll(20) +", f"{factor} * self.roll(20) +"))
    result = sim.run(game, games=3001, detail=True)
    scores = result.games().seat2_score
    for part, share in (("p05", 0.05), ("median", 0.5), ("p95", 0.95)):
        assert row(result, f"score_{part}", 2)["value"] == pytest.approx(scores.quantile(share, "higher"), rel=5e-4)
    assert "score_median" not in sim.run(game, games=10)
    assert "score_median" not in sim.run(PIG, games=10)


def test_each_role_of_a_team_is_told_what_it_does(write):
    """What happens at a round's end is not the doing of the last seat."""
    source = (ADVICE / "coop_roles.py").read_text() + "\n    def end_round(self):\n        self.damage += 1\n"
    result = sim.run(write("game.py", source), games=4000)
    games = result.games()
    ends_of_rounds = games.rounds - 1
    assert_near(row(result, "damage_change_mean", role="Wizard"), (games.damage - ends_of_rounds).mean())
    assert row(result, "damage_change_mean", role="Mule")["value"] == 0
    assert "Mule does nothing to “damage”." in result._document.lines
    assert "even" not in result.finding


def test_roles_that_are_dealt_are_followed_to_their_seats():
    result = sim.run(BARROW, games=2000)
    games = result.games()
    for state in ("health", "falls"):
        of_role = sum(games[f"seat{seat}_{state}"] * (games[f"seat{seat}_role"] == "Poacher") for seat in range(1, 5))
        assert row(result, f"{state}_end_mean", role="Poacher")["value"] == pytest.approx(of_role.mean())
    healing = result["others_health_change_mean"]
    assert healing["Herbalist"] > 5
    assert not healing.drop("Herbalist").any()


def test_each_fighter_of_a_party_is_told_how_it_ends():
    result = sim.run(f"{ADVICE}/per_fighter.py", games=20_000)
    for at, health in enumerate((2, 4, 6)):
        assert_near(row(result, f"heroes_{at}_health_end_mean"), health - 3.5)
    assert re.fullmatch(r"“heroes 2” ends with health 2.5 and 0.1[67] falls.", result._document.lines[-1])


def test_a_change_to_a_team_is_not_told_again_for_each_role():
    finding = sim.compare(NEWCOMERS / "encounter.py", {"party.fighter.hp": 60}, games=2000).finding
    assert "the team wins" in finding
    assert "of its games" not in finding
