"""What the learned bot does: it plays well, it plays the real game, and it never peeks."""

import math
from dataclasses import replace

import pytest
from following import Inspected
from helpers import BRAWL, PIG, ROOT, SIGMAS, TOWN, YAHTZEE, assert_near, row, rows_on_each_path
from judge import programs

import simulator as sim
from simulator._bots.provider import BotProvider
from simulator._engine.session import Session
from simulator._model.design import Plan
from simulator._position.game import CompiledGame
from simulator._position.traits import sites_that_pick_a_rival

pytestmark = pytest.mark.xdist_group("learning")
SECRETS, KINDS = (f"{ROOT / 'tests' / 'games' / 'learning' / name}.py" for name in ("secrets", "kinds"))
TINY, SMALL = "learned:effort=0.0005", "learned:effort=0.003"


def taught(game, **settings):
    design = Plan.of(game, **settings).design()
    with Session(2, progress=False) as session:
        BotProvider(session).seat([design])
    return design


def played(design, games):
    rows, _ = rows_on_each_path(design, games, interpreted=5, must_vectorise=False)
    return rows


def assert_share(hits, tries, expected):
    assert abs(hits / tries - expected) <= SIGMAS * math.sqrt(expected * (1 - expected) / tries), hits / tries


WAYS = "state", "local", "branch", "options", "pile", "dice", "throw", "question", "progress", "stored"


@pytest.mark.parametrize(("way", "expected"), [*((way, 0.25) for way in WAYS), ("open", 1)])
def test_it_guesses_a_secret_no_better_than_chance_and_an_open_number_always(way, expected):
    rows = played(taught(f"{SECRETS}:Guess", strategy=TINY, rules={"way": way}), 2000)
    assert_share(rows[:, 4].sum(), 2 * len(rows), expected)


@pytest.mark.parametrize(("way", "expected"), [("together", 0.5), ("list", 0.5), ("hand", 0.5), ("open", 1)])
def test_it_cannot_match_a_sealed_answer(way, expected):
    rows = played(taught(f"{SECRETS}:Pennies", strategy=f"random,{TINY}", rules={"way": way}), 4000)
    assert_share((rows[:, 3] == 0b10).sum(), len(rows), expected)


def test_it_mixes_its_sealed_answers(write):
    heads = write("heads.py", "from simulator import *\nclass Heads(Strategy):\n    def side(self, view): return 0")
    for line_up in (f"learned:effort=0.01,{heads}", f"{heads},learned:effort=0.01"):
        rows = played(taught(f"{SECRETS}:Pennies", strategy=line_up), 4000)
        assert 0.35 < (rows[:, 3] == 0b10).mean() < 0.65


@pytest.mark.parametrize(
    ("game", "metric", "seat", "best"),
    [("Golf", "score_mean", 1, 2.75), ("Auction", "score_mean", 1, 100_000), ("Doors", "team_win_rate", None, 0.95**2)],
)
def test_it_finds_the_best_play_of_tiny_games(game, metric, seat, best):
    result = sim.run(f"{KINDS}:{game}", strategy=SMALL, games=4000 if game != "Auction" else 50)
    assert_near(row(result, metric, seat), best)


def test_it_searches_a_large_subset():
    assert_near(row(sim.run(f"{KINDS}:Shelf", strategy=TINY, games=2000), "score_mean", 1), 12)


def test_it_plays_for_its_team():
    assert_near(row(sim.run(f"{KINDS}:Sacrifice", strategy=TINY, games=4000), "team_win_rate", team="reds"), 2 / 3)


@pytest.mark.parametrize(("stake", "least", "most"), [(0, 0.25, 0.75), (3, 0.95, 1)])
def test_it_draws_lots_between_rivals_unless_it_matters_whom_it_hits(stake, least, most):
    winners = played(taught(f"{KINDS}:Kingmaker", strategy=SMALL, rules={"stake": stake}), 4000)[:, 3]
    rex, robot = (winners == 0b010).sum(), (winners == 0b100).sum()
    assert least <= rex / (rex + robot) <= most


@pytest.mark.parametrize(("game", "players", "expected"), [(BRAWL, 3, {"target"}), (BRAWL, 2, set()), (TOWN, 3, set())])
def test_only_a_choice_among_several_roles_picks_a_rival(game, players, expected):
    compiled = CompiledGame.of(Plan.of(game, players, TINY).design())
    assert {compiled.views[site].split()[1] for site in sites_that_pick_a_rival(compiled)} == expected


def test_it_does_not_stall_and_says_why_a_game_might():
    result = sim.run(f"{KINDS}:Chicken", strategy="learned:effort=0.01", games=2000)
    assert result["unfinished_rate"] == 0
    assert result["turns_mean"] < 30
    assert any("standoff" in warning for warning in result.warnings) == (result["turns_median"] > 4)


def test_it_beats_the_rule_of_thumb_at_pig():
    result = sim.learn(PIG, effort=0.04, games=20_000)
    assert row(result, "win_rate", strategy="learned", opponent="hold_at")["low"] > 0.51
    assert "beats every strategy" in result.finding


def test_it_learns_yahtzee_beyond_the_greedy_strategy():
    rows = played(taught(YAHTZEE, strategy="learned:effort=0.02"), 500)
    assert rows[:, -1].mean() > 170  # Greedy play scores 145, with a standard error here of 2.


@pytest.mark.parametrize(
    ("game", "line_up"),
    [("tierarzt", "focused"), (TOWN, "builder"), (BRAWL, "bully")],
    ids=["tierarzt", "town", "brawl"],
)
def test_beside_other_strategies_and_mistakes_it_follows_the_game_and_ignores_its_secrets(game, line_up):
    design = taught(game, strategy=[TINY, line_up, TINY], mistakes=0.1)
    played(design, 40)
    matches = [Inspected(design, 3, number) for number in range(3)]
    assert all(match.play() and match.inspected for match in matches)


@pytest.mark.parametrize(("seed", "feature"), list(enumerate(["cards", "turn_order", "list_aliases", "sharing"])))
def test_it_follows_random_games(seed, feature, write):
    program = programs.write(seed, features=["choices", "subsets", feature])
    settings = program.settings | {"strategy": ["learned:effort=0.0002", *program.settings["strategy"][1:]]}
    design = taught(write("game.py", program.file_text), **settings)
    matches = [Inspected(design, 7, number) for number in range(4)]
    assert [match.play() for match in matches] == played(design, 8)[:4].tolist()


def test_a_limit_on_turns_does_not_change_the_bot():
    design = taught(PIG, strategy=TINY, rules={"goal": 20})
    short = replace(design.plan, max_turns=7).design()
    with Session(1, progress=False) as session:
        BotProvider(session).seat([short])
    assert short.bot_slot.bots.identity == design.bot_slot.bots.identity


def test_a_fault_that_only_the_bot_meets_gets_its_line():
    with pytest.raises(sim.FairdiceError, match=r"kinds.py, line \d+: 'score' is out of its range.*was learning from"):
        sim.run(f"{KINDS}:Trap", strategy=TINY)
