"""Roles, teams, elimination, order and sealed choices, in games whose answers can be worked out."""

import numpy as np
import pytest
from helpers import BRAWL, ROOT, SIGMAS, assert_near, fairdice, row, rows_on_each_path
from pypdf import PdfReader

import simulator as sim
from simulator._model.design import Plan


@pytest.fixture
def game(write):
    def game(body, player="", seats="min=2, max=4, default=3", top=""):
        def block(text):
            return "".join(f"    {line}\n" for line in text.strip("\n").split("\n"))

        source = f"from simulator import *\n{top}\nclass Seat(Player):\n{block(player or 'pass')}"
        file = write("game.py", f"{source}class Trial(Game):\n    players = Seats(Seat, {seats})\n{block(body)}")
        rows_on_each_path(Plan.of(file).design(), interpreted=40, lanes=16)
        return file

    return game


STRENGTH = """
def turn(self, me):
    first, second = ({"ant": 1, "bee": 2, "cow": 3}[player.role] for player in self.players)
    self.win(self.players[self.roll(2 * first + second) > 2 * first])
"""
STRENGTHS = {"ant": 1, "bee": 2, "cow": 3}


def duel(mine, other):
    """The first seat counts twice."""
    mine, other = STRENGTHS[mine], STRENGTHS[other]
    return (2 * mine / (2 * mine + other) + mine / (mine + 2 * other)) / 2


def test_a_roles_wins_are_free_of_the_seat(game, tmp_path):
    file = game(STRENGTH, 'role = Role(["ant", "bee", "cow"])', "min=2, max=2")
    result = sim.run(file, games=90_000, out=tmp_path / "run.json")
    exact = {mine: np.mean([duel(mine, other) for other in STRENGTHS if other != mine]) for mine in STRENGTHS}
    for role, rate in exact.items():
        assert_near(row(result, "role_win_rate", role=role), rate)
    assert_near(row(result, "role_gap"), exact["cow"] - exact["ant"])
    assert "“cow” has a large advantage" in result.finding
    assert "going first is a large advantage" in result.finding
    assert sim.load(tmp_path / "run.json")._document == result._document
    assert result.wide().bee_role_win_rate[0] == result["role_win_rate"]["bee"]
    dealt = result.games().groupby(["seat1_role", "seat2_role"], observed=True).size()
    assert len(dealt) == 6
    assert (abs(dealt - 15_000) < SIGMAS * (15_000 * 5 / 6) ** 0.5).all()

    matchups = sim.matchups(file, games=90_000, out=[tmp_path / "pairs.json", tmp_path / "pairs.png"])
    assert len(matchups.table) == 6
    for _, pair in matchups.table.iterrows():
        assert_near(pair, duel(pair.role, pair.opponent))
    assert "“cow” beats every other role; “ant” loses to every other" in matchups.finding
    assert sim.load(tmp_path / "pairs.json").table.equals(matchups.table)

    fixed = sim.run(file, roles="Bee,ant", games=30_000)
    assert_near(row(fixed, "role_win_rate", role="bee"), 0.8)
    assert "going first" not in fixed.finding
    assert sim.run(**fixed.settings).table.equals(fixed.table)
    assert "Did you mean 'bee'" in fairdice("run", file, "--roles", "be,ant", status=2).stderr


def test_many_roles_are_dealt_evenly_and_even_ones_are_rarely_called_uneven(game):
    file = game(
        "def turn(self, me):\n    self.win(self.pick(self.players))", 'role = Role(list("abcdefgh"))', "min=5, max=5"
    )
    roles = sim.run(file, games=40_000).games().filter(like="_role")
    assert (roles.apply(lambda column: column.value_counts()) - 5000).abs().max(axis=None) < SIGMAS * (
        5000 * 7 / 8
    ) ** 0.5
    assert all(len(set(dealt)) == 5 for dealt in roles.to_numpy()[:2000])
    claims = ["advantage" in sim.run(file, games=1000, seed=seed).finding.partition(". ")[0] for seed in range(40)]
    assert sum(claims) <= 4


def test_attacker_and_defender_are_not_a_matter_of_going_first(game):
    body = "def turn(self, me):\n    self.win(self.players[self.roll(10) > 7])"
    result = sim.run(game(body, 'role = Role(["attacker", "defender"], by_seat=True)', "min=2, max=2"), games=50_000)
    assert "“attacker” wins 70% of the games, and “defender” wins 30%: “attacker” has a large" in result.finding
    assert "first" not in repr(result)


HUNT = """
def setup(self):
    for player in self.players[1:]:
        player.team = "prey"
def turn(self, me):
    die = self.roll(10)
    if die <= 4:
        self.win("hunter")
    if 4 <= die <= 9:
        self.win("prey")
    if die == 10:
        self.lose()
"""


def test_a_teams_win_is_no_tie(game):
    file = game(HUNT, 'team = Team(["hunter", "prey"])', "min=4, max=4")
    result = sim.run(file, games=100_000)
    for figure, exact in (
        (row(result, "team_win_rate", team="hunter"), 0.35),
        (row(result, "team_win_rate", team="prey"), 0.55),
        (row(result, "win_rate", 3), 0.55),
        (row(result, "shared_win_rate"), 0.1),
        (row(result, "no_winner_rate"), 0.1),
    ):
        assert_near(figure, exact)
    assert result.finding.startswith("The team “prey” wins 55% of the games, and the team “hunter” wins 35%")
    assert "seat" not in result.finding
    assert result.games().seat3_win.mean() == pytest.approx(result["win_rate"][3])
    assert not sim.tune(file, {"strategy": "random"}, min={"team_win_rate": 0.4}, games=5000).ok, "each team must"


OUT = """
seconds_per_turn = 60
def turn(self, me):
    if self.roll(2) == 1:
        self.eliminate(me)
def end_round(self):
    for player in self.players:
        player.sits_out = False
"""


def test_places_follow_the_order_of_leaving(game):
    result = sim.run(game(OUT), games=100_000)
    first_out = [4 / 7, 2 / 7, 1 / 7]  # Of the two who are left, the one who moves next wins 1 in 3.
    for seat in (1, 2, 3):
        wins = first_out[seat - 2] / 3 + first_out[seat - 3] * 2 / 3
        assert_near(row(result, "win_rate", seat), wins)
        assert_near(row(result, "eliminated_rate", seat), 1 - wins)
        assert_near(row(result, "place_mean", seat), 2 + first_out[seat - 1] - wins)
    assert_near(row(result, "minutes_out_mean"), 2)
    assert "The first player out watches for about 2.0 minutes" in result.finding
    games = result.games()
    assert games.seat2_place.mean() == pytest.approx(result["place_mean"][2])
    assert set(games.filter(like="_place").sum(axis=1)) == {6}


def test_the_last_team_standing_wins_and_one_who_left_wins_no_score(game):
    body = """
def setup(self):
    self.players[0].team = 'b'
def turn(self, me):
    self.eliminate(self.players[me.index + 1])
    self.eliminate(self.players[2])
"""
    assert sim.run(game(body, "team = Team(['a', 'b'])"), games=50)["team_win_rate"].to_dict() == {"a": 0, "b": 1}
    body = """
def turn(self, me):
    me.score = 9 - me.index
def end_round(self):
    self.eliminate(self.players[0])
    self.end()
"""
    assert list(sim.run(game(body, "score = Count()"), games=50)["place_mean"]) == [3, 1, 2]


def test_a_hunter_must_catch_three_in_four_tries():
    file = ROOT / "tests" / "games" / "hunt.py"
    rows_on_each_path(Plan.of(file).design(), interpreted=60)
    assert_near(row(sim.run(file, games=100_000), "team_win_rate", team="hunter"), 16 / 27)


def seats_by_round(file, number=0):
    turns = sim.run(file, games=20).turns(number).query("moved")
    replay = sim.replay(file, number, quick=True).table
    assert (list(replay.seat), list(replay["round"])) == (list(turns.seat), list(turns["round"]))
    return ["".join(map(str, seats)) for _, seats in turns.groupby("round").seat]


END = "def end_round(self):\n    {}\n    if self.round == 3:\n        self.end()\n"


@pytest.mark.parametrize(
    ("turn", "end_round", "rounds"),
    [
        ("pass", "self.set_order(self.players[self.round:] + self.players[:self.round])", ["123", "231", "312"]),
        ("self.set_order(self.players[::-1])", "pass", ["123", "321", "321"]),
        ("pass", "self.set_order([self.players[2], self.players[0]])", ["123", "31", "31"]),
        ("self.pass_to(self.players[me.index - 1])", "pass", ["132", "132", "132"]),
        ("me.index == 0 and self.pass_to(self.players[2])", "pass", ["13", "13", "13"]),
        ("me.at += 3 - me.index; self.pass_to(min(self.players, key=lambda p: p.at))", "pass", ["123", "323", "132"]),
        (
            "me.at += 1; me.at == 1 and self.extra_turn()",
            "self.set_order(self.players[::-1])",
            ["112233", "321", "321"],
        ),
    ],
)
def test_rounds_follow_the_order(turn, end_round, rounds, game):
    assert seats_by_round(game(f"def turn(self, me):\n    {turn}\n{END.format(end_round)}", "at = Count()")) == rounds


def test_a_random_start_player_is_fair_and_each_turn_has_its_own_dice(game):
    body = """
def setup(self):
    first = self.pick(self.players).index
    self.set_order(self.players[first:] + self.players[:first])
def turn(self, me):
    if self.roll() == 6:
        self.win(me)
    elif self.roll() <= 3:
        self.pass_to(me)
"""
    result = sim.run(game(body), games=90_000)
    assert_near(row(result, "win_rate", 1), 1 / 3)
    assert_near(row(result, "turns_mean"), 6)


def test_no_sealed_answer_is_seen_and_each_is_credited(game):
    body = """
bid = Choice()
def turn(self, me):
    bids = self.bid.together(self.players, lambda player: range(player.index + 2))
    for player, bid in zip(self.players, bids):
        player.score = bid
    self.end()
"""
    spy = """
class Spy(RandomStrategy):
    def bid(self, view, options):
        return options[-1] - max(p.score for p in view.players)
"""
    file = game(body, "score = Count()", top=spy)
    assert list(sim.run(file, games=50)["score_mean"]) == [1, 2, 3]
    replay = sim.replay(file, quick=True).table
    assert [(choice["seat"], choice["answer"]) for choice in replay.choices[0]] == [(1, 1), (2, 2), (3, 3)]
    assert replay.text[0].startswith("chooses bid: 1; seat 2 chooses bid: 2; seat 3 chooses bid: 3")


def test_a_games_own_names_stay_its_own(game):
    body = """
pass_to = Choice()
_order = Count()
def eliminate(self, player):
    player.role += 1
def turn(self, me):
    self.eliminate(me)
    self.win(self.pass_to(self.players))
"""
    result = sim.run(game(body, "role = Count()\nplace_mean = Event()"), games=300)
    assert "role" not in result.table
    assert "eliminated_rate" not in result
    assert result["place_mean"] == 0


def test_the_brawl_in_every_command(write, tmp_path):
    rows_on_each_path(Plan.of(BRAWL, strategy="bully,giant_killer,random").design(), interpreted=10)
    few, cell = {"games": 3000}, "fighters.wasp.health"
    assert "Wasp wins" in sim.compare(BRAWL, {cell: 30}, **few).finding
    sweep = sim.sweep(BRAWL, {cell: [5, 30]}, **few)
    assert sweep["role_win_rate"][30, "Wasp"] > 0.9 > 0.1 > sweep["role_win_rate"][5, "Wasp"]
    study = write(
        "study.toml",
        f"game = '{BRAWL}'\nplayers = 3\ngames = 3000\nstrategy = 'bully'\n"
        f"[rules]\n{cell} = 30\n[targets]\nrole_win_rate = {{ max = 0.8 }}",
    )
    check = sim.check(study, study)
    assert "share of wins of Wasp is" in check.finding
    others = [
        sim.impact(BRAWL, **few),
        sim.tournament(BRAWL, **few),
        sim.tune(BRAWL, {cell: "9..11"}, max={"role_gap": 0.9}, effort=0.002, **few),
    ]
    for result in (sweep, check, *others):
        result.save(tmp_path / "result.json")
        result.save(tmp_path / "result.svg")
        assert sim.load(tmp_path / "result.json")._document == result._document
    sim.report(study, tmp_path / "brawl.pdf")
    first, *rest = (" ".join(page.extract_text().split()) for page in PdfReader(tmp_path / "brawl.pdf").pages)
    assert "the health of Wasp at 30 instead of 10" in first
    assert "Which role beats which" in " ".join(rest)


def test_a_cooperative_win_is_whole_for_each_role(game, tmp_path):
    body = """
cooperative = True
def turn(self, me):
    if self.roll(10) <= (8 if any(player.role == "pilot" for player in self.players) else 2):
        self.win()
    else:
        self.lose()
"""
    file = game(body, 'role = Role(["pilot", "cook", "medic"])', "min=2, max=2")
    result = sim.run(file, games=30_000)
    for role, rate in {"pilot": 0.8, "cook": 0.5, "medic": 0.5}.items():
        assert_near(row(result, "role_win_rate", role=role), rate)
    sim.report(file, games=2000, out=tmp_path / "report.pdf")
    assert "Are the roles even? No." in " ".join(PdfReader(tmp_path / "report.pdf").pages[0].extract_text().split())


def test_seats_that_share_a_role_are_one_game_and_a_team_is_no_tie_in_a_tournament(game):
    player = 'team = Team(["hunter", "prey"])\nrole = Role(["wolf", "sheep"], by_seat=True)'
    body = HUNT.replace("def turn(self, me):", 'way = Choice("a way")\ndef turn(self, me):\n    self.way([1, 2])')
    file = game(body, player, "min=4, max=4")
    result = sim.run(file, games=20_000)
    sheep, prey = row(result, "role_win_rate", role="sheep"), row(result, "team_win_rate", team="prey")
    for part in ("value", "low", "high", "games"):
        assert sheep[part] == pytest.approx(prey[part])
    assert_near(row(sim.tournament(file, games=20_000), "shared_win_rate"), 0.1)


def test_random_play_is_not_measured_against_itself(game):
    body = """
pick_one = Choice("a number")
def turn(self, me):
    self.win(me if self.pick_one([0, 1]) else self.opponents[0])
"""
    top = "class Meek(Strategy):\n    def pick_one(self, view, options):\n        return 0"
    finding = sim.tournament(game(body, seats="min=2, max=2", top=top), games=5000).finding
    assert "none of these bots clearly beats choosing at random" in finding
    assert "hardly" not in finding


def test_a_change_to_a_character_shows_its_own_wins(tmp_path):
    swept = sim.sweep(BRAWL, {"fighters.Heron.health": [8, 13]}, games=5000, out=tmp_path / "sweep.png")
    assert swept.finding.startswith("The share of wins of Heron runs from")
    assert "Heron wins" in repr(swept)
    (roles,) = sim.compare(BRAWL, {"fighters.heron.health": 20}, games=5000).plot("roles").axes
    assert "Heron" in [label.get_text() for label in roles.get_xticklabels()]


def test_roles_that_are_in_every_cooperative_game_are_not_compared(game, tmp_path):
    body = "cooperative = True\ndef turn(self, me):\n    self.win() if self.chance(0.7) else self.lose()"
    file = game(body, 'role = Role(["pilot", "cook"])', "min=2, max=2")
    assert "role" not in str(sim.run(file, games=2000))
    sim.report(file, games=2000, out=tmp_path / "report.pdf")
    assert "roles" not in " ".join(page.extract_text() for page in PdfReader(tmp_path / "report.pdf").pages)
    with pytest.raises(sim.FairdiceError, match="It is cooperative"):
        sim.matchups(file)
