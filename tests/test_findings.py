"""Verdicts on small games whose truth is known: ties, sides, rare scores, and claims where there is no effect."""

import pytest
from helpers import PIG, ROOT, SIGMAS, assert_near, fairdice, row

import simulator as sim
from simulator._analysis.verdicts import spread_of
from simulator._metrics.figures import Figure

NO_EFFECT, SIX_POINTS, JACKPOT, NO_WINNER, TIES, TEAMS = (
    str(ROOT / "tests" / "games" / "findings" / f"{name}.py")
    for name in ("no_effect", "six_point_gap", "jackpot", "no_winner", "ties", "teams")
)


def assert_rare(claims):
    """At most 1 in 20, give or take what chance does to such a count."""
    assert sum(claims) <= 0.05 * len(claims) + SIGMAS / 2 * (0.05 * 0.95 * len(claims)) ** 0.5


@pytest.mark.parametrize("players", [4, 12])
def test_no_effect_is_rarely_claimed(players):
    results = [sim.compare(NO_EFFECT, {"burn": 1}, players=players, games=1000, seed=seed) for seed in range(60)]
    assert_rare(["a real effect" in result.finding for result in results])
    assert_rare([result.table.effect.isin(["real", "too small to notice"]).any() for result in results])
    naive = [((result.table.low > 0) | (result.table.high < 0)).any() for result in results]
    assert sum(naive) > 12, "so the test would notice if each interval were judged alone"


def test_fair_seats_are_rarely_called_unfair():
    assert_rare(["advantage" in sim.run(NO_EFFECT, players=12, games=1000, seed=seed).finding for seed in range(100)])


def test_a_sweep_of_200_points_rarely_finds_a_difference():
    results = [sim.sweep(NO_EFFECT, {"burn": "0..199"}, games=200, seed=seed) for seed in range(20)]
    assert_rare([" runs " in result.finding for result in results])
    assert "shows no clear change" in results[0].plot().axes[0].get_title("left").replace("\n", " ")


def test_a_real_difference_is_still_found():
    assert "runs from" in sim.sweep(NO_EFFECT, {"players": "2..4"}, games=1000).finding
    assert "a real effect" in sim.compare(NO_EFFECT, {"players": 5}, games=1000).finding


def test_undecided_is_not_met():
    arguments = ["--vary", "burn=0..59", "--max", "seat_gap=0.05", "--games", 10_000]
    told = fairdice("tune", SIX_POINTS, *arguments, status=1).stdout
    assert "cannot tell whether that is above the maximum of 5 wins in 100" in told
    assert "undecided" in told
    just_over = {"seat_gap": 0.059}
    assert_rare([sim.tune(SIX_POINTS, {"burn": "0..39"}, max=just_over, games=2000, seed=s).ok for s in range(30)])
    assert sim.tune(SIX_POINTS, {"burn": "0..39"}, max={"seat_gap": 0.1}, games=10_000).ok


def test_a_rare_score_is_covered_or_warned_of():
    assert "rare score" in sim.run(JACKPOT, games=100).warnings[0]
    results = [sim.run(JACKPOT, games=2000, seed=seed) for seed in range(200)]
    assert not results[0].warnings
    assert_rare([not (score := row(result, "score_mean", 1))["low"] <= 4 <= score["high"] for result in results])


def test_fair_shares_are_of_the_games_that_anybody_wins():
    result = sim.tournament(NO_WINNER, strategy="bold,meek", games=50_000)
    assert result.finding.startswith("The strategy “bold” dominates")
    assert "where luck alone would give 20%" in result.finding
    assert "no winner in 60% of the games" in result.finding
    assert_near(row(result, "no_winner_rate", strategy="bold", opponent="meek"), 0.6)
    run = sim.run(NO_WINNER, games=50_000)
    assert_near(row(run, "no_winner_rate"), 0.6)
    assert "where 20% would be fair" in run.finding
    fair_line = run.plot("seats").axes[0].lines[-1]
    assert fair_line.get_ydata()[0] == pytest.approx((1 - run["no_winner_rate"]) / 2)


def test_ties_are_told_only_where_they_matter():
    result = sim.run(TIES, games=50_000)
    assert_near(row(result, "shared_win_rate"), 0.5)
    assert "In 50% of the games a tie remains" in result.finding
    assert result["shared_win_rate"] == pytest.approx((result.games().winner_count > 1).mean())
    assert "tie" not in repr(sim.run(SIX_POINTS, games=1000))
    assert "shared_win_rate" not in sim.run(JACKPOT, games=10)


def test_seats_that_win_together_are_a_side(tmp_path):
    result = sim.run(TEAMS, games=100_000, out=tmp_path / "run.json")
    assert "it is 1 against 3" in result.finding
    assert "the sides are fair" in result.finding
    assert not any(word in repr(result) for word in ("going first", "tie", "gap"))
    bars = sim.load(tmp_path / "run.json").plot("seats").axes[0].patches
    assert [bar.get_height() for bar in bars] == pytest.approx([0.5, 0.5], abs=0.01)


HEROES = """
    from simulator import *
    class Options(Rules):
        knight = Option(12, "games in 100 that the knight wins")
    class Seat(Player):
        knight_wins = Event("wins of the knight")
        shared_win_rate = Event("feasts")
    class Heroes(Game):
        rules = Options()
        players = Seats(Seat, min=2, max=2)
        mechanics = {"armour": Mechanic("armour", {"thin": {"knight": 8}})}
        def turn(self, me):
            me.knight_wins += self.roll(100) <= self.rules.knight
            me.shared_win_rate += 1
            self.win(self.pick(self.players))
"""


def test_the_games_own_events_make_the_headline(write):
    game, told = write("heroes.py", HEROES), "ins of the knight fall from 0.12 a game to 0.08"
    assert f"{told}: a real effect" in sim.compare(game, {"knight": 8}, games=100_000).finding
    assert told in sim.impact(game, "armour", games=100_000).finding
    assert "wins of the knight in a game runs from" in sim.sweep(game, {"knight": "8,12"}, games=100_000).finding
    assert "too small to notice" in sim.compare(game, {"knight": 11}, games=100_000).finding


def test_an_event_with_a_name_of_ours_stays_the_users(write):
    result = sim.run(write("heroes.py", HEROES), games=1000)
    assert list(result.table.query("metric == 'shared_win_rate'").value) == [1]
    assert "tie" not in result.finding


def test_tune_tells_what_else_its_winner_changes():
    vary = {"finish_round": [False, True]}
    result = sim.tune("tierarzt", vary, max={"seat_gap": 0.05}, games=50_000)
    shared = sim.run("tierarzt", rules={"finish_round": True}, games=50_000, seed=1)["shared_win_rate"]
    assert 0.41 < shared < 0.44
    assert any(f"the win is shared in {percent}% of the games instead of 0%" in result.finding for percent in (42, 43))
    assert "a game takes about 11.2 minutes instead of 10.3" in result.finding
    assert "shared wins" in repr(result)


def test_the_shipped_tierarzt_is_fair_with_one_winner():
    for players in (2, 3, 4):
        result = sim.run(ROOT / "reports" / "tierarzt.toml", players=players, games=300_000)
        assert row(result, "seat_gap")["high"] < 0.02
        assert row(result, "shared_win_rate")["high"] < 0.2


ODD = """
    from simulator import *
    class Options(Rules):
        edge = Option(70, "games in 100 for the odd seats")
        doom = Option(0, "games in 100 that all lose")
        pairs = Option(False)
    class Odd(Game):
        rules = Options()
        players = Seats(min=4, max=4)
        dawdle = Choice()
        mechanics = {
            "doom": Mechanic("storms", {"always": {"doom": 100}}),
            "edge": Mechanic("the edge", {"off": {"edge": 50}}),
        }
        def turn(self, me):
            if self.dawdle():
                return
            if self.roll(100) <= self.rules.doom:
                return self.lose()
            if not self.rules.pairs and self.roll(100) <= self.rules.edge:
                return self.win(me)
            first = self.roll(100) > self.rules.edge
            self.win(self.players[first])
            if self.rules.pairs:
                self.win(self.players[first + 2])
    class Slow(Strategy):
        def dawdle(self, view):
            return view.roll(10) > 1
"""


def test_a_game_that_nobody_wins_is_not_fairer(write):
    finding = sim.impact(write("odd.py", ODD), "doom", games=5000).finding
    assert "there is no winner in 100% of the games" in finding.lower()
    assert "fairer" not in finding


def test_a_bot_that_does_worse_than_chance_tells_nothing_of_luck(write):
    result = sim.impact(write("odd.py", ODD), "edge", games=20_000)
    assert row(result, "skill_win_rate")["base"] < 0.2
    assert "luck" not in result.finding.lower()


def test_a_sides_win_is_no_tie_in_other_commands(write):
    game, settings = write("odd.py", ODD), {"rules": {"pairs": True}, "games": 5000}
    for result in (
        sim.compare(game, {"edge": 90}, **settings),
        sim.tune(game, {"edge": "50,70"}, max={"seat_gap": 0.1}, **settings),
    ):
        assert "Seats 1 and 3 always win together" in result.warnings[0]
        assert not any(word in result.finding for word in ("tie", "shared"))
    assert (
        "the side of seats 1 and 3 has a large advantage"
        in sim.run(game, rules={"pairs": True, "edge": 100}, games=500).finding
    )


def test_one_uncertain_point_hides_no_difference():
    figures = [Figure("seat_gap", None, *gap, 1000) for gap in ((0.27, 0.24, 0.3), (0.06, 0.03, 0.09), (0.04, 0, 0.23))]
    spread = spread_of(figures)
    assert (spread.effect, spread.least.value, spread.is_whole) == ("real", 0.06, False)


def test_beating_a_player_who_throws_the_game_away_is_not_a_lot(write):
    game = """
        from simulator import *
        class Resign(Game):
            players = Seats(min=2, max=2)
            resign = Choice()
            def turn(self, me):
                if self.resign():
                    self.win(self.players[1 - me.index])
                elif self.roll(12) == 1:
                    self.win(self.players[self.roll(2) - 1])
        class Stayer(Strategy):
            def resign(self, view):
                return False
    """
    result = sim.tournament(write("resign.py", game), games=5000)
    assert row(result, "win_rate", strategy="stayer", opponent="random")["value"] > 0.9
    assert "Choices matter" in result.finding
    assert "a lot" not in result.finding


def test_a_count_that_nobody_would_notice_decides_no_verdict(write):
    game = """
        from simulator import *
        class Rare(Rules):
            sides = Option(100)
        class Walker(Player):
            slips = Event()
        class Slip(Game):
            rules = Rare()
            players = Seats(Walker, min=2, max=2)
            def turn(self, me):
                me.slips += self.roll(self.rules.sides) == 1
                self.win(self.players[self.roll(2) - 1])
    """
    slight, common = (sim.compare(write("slip.py", game), {"sides": sides}, games=400_000) for sides in (20, 2))
    assert row(slight, "slips")["low"] > 0
    assert "too small" in slight.finding
    assert "a real effect" in common.finding


def test_where_the_seats_have_different_bots_those_are_named_as_the_cause():
    finding = sim.run(PIG, players=4, strategy="hold_at,random,hold_at,random", games=300).finding
    assert "the bot “hold at” has a large advantage" in finding
