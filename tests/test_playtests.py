"""`playtests` with logs that are drawn from known settings, and with logs as people keep them."""

import random

import numpy as np
import pandas as pd
import pytest
from helpers import BRAWL, ORCHARD, PIG, ROOT, fairdice, row

import simulator as sim
from simulator._commands.playtests.figures import Kind, Playtests
from simulator._commands.playtests.fit import fit_of
from simulator._commands.playtests.log import Log, read_log
from simulator._commands.playtests.observations import Simulated, seen_in
from simulator._engine.session import Session
from simulator._model.design import Plan

QUIET = {"progress": False}
POTIONS = ROOT / "tests" / "games" / "how_it_plays" / "potions.py"


def pig_log(games, luck, goal=100, seconds=20):
    """Played here, in plain Python, by players who hold at 20."""
    rows = []
    for _ in range(games):
        banked, turns = [0, 0], 0
        while max(banked) < goal:
            stake, die = 0, 0
            while die != 1 and stake < 20 and banked[turns % 2] + stake < goal:
                die = luck.randint(1, 6)
                stake = 0 if die == 1 else stake + die
            banked[turns % 2] += stake
            turns += 1
        minutes = round(turns * seconds * luck.uniform(0.7, 1.3) / 60)
        rows.append({"Minutes": minutes, "Turns": turns, "Winner": (turns - 1) % 2 + 1})
    return pd.DataFrame(rows)


@pytest.mark.parametrize("size", [5, 12, 60])
def test_at_most_one_true_log_in_20_raises_an_alarm_and_the_pace_is_covered(size):
    design, luck, alarms, covered, logs = Plan.of(PIG).design(), random.Random(size), 0, 0, 300
    with Session(progress=False) as session:
        simulated = {2: Simulated.of(session, design, 0, 10_000)}
    for _ in range(logs):
        games = read_log(pig_log(size, luck), design).games
        fit = fit_of(games, [seen_in(design, game) for game in games], simulated, 0)
        found = Playtests(None, Log("", games, []), {"any": []}, [Kind(None, simulated, fit)], [])
        alarms, covered = alarms + bool(found.alarms), covered + (found.pace.low <= 20 <= found.pace.high)
    room = 2 * (logs * 0.05 * 0.95) ** 0.5
    assert alarms <= 0.05 * logs + room and covered >= 0.95 * logs - room


def test_a_wrong_rule_is_noticed_and_named():
    result = sim.playtests(PIG, pig_log(12, random.Random(1), goal=50), effort=0, **QUIET)
    assert "do not look like" in result.finding and "length in turns" in result.finding
    as_rounds = pig_log(20, random.Random(1)).assign(Turns=lambda log: (log.Turns + 1) // 2)
    assert "would fit as rounds" in sim.playtests(PIG, as_rounds, strategy="hold_at", **QUIET).finding


def test_a_dozen_games_say_what_they_cannot_show_and_that_is_true(tmp_path):
    log = pig_log(12, random.Random(2))
    log.to_csv(tmp_path / "log.csv", index=False)
    out = [part for name in ("log.json", "log.png") for part in ("--out", tmp_path / name)]
    told = fairdice("playtests", PIG, tmp_path / "log.csv", "--strategy", "hold_at", *out).stdout
    assert "could have come from" in told and "can easily miss a length that is off by under" in told
    result = sim.load(tmp_path / "log.json")
    assert result["seconds_per_turn"].iloc[0] == pytest.approx(60 * log.Minutes.sum() / log.Turns.sum())
    assert sim.playtests(**result.settings, **QUIET).finding == result.finding
    missed = int(told.partition("off by under ")[2].partition("%")[0]) / 100
    luck, noticed = random.Random(3), []
    for part in (0.4, 1.5):  # Of what it says that it may miss.
        logs = (pig_log(12, luck, goal=round(100 * (1 + part * missed * 1.15))) for _ in range(12))
        noticed.append(
            sum(
                "do not look" in sim.playtests(PIG, each, strategy="hold_at", games=3000, **QUIET).finding
                for each in logs
            )
        )
    assert noticed[0] <= 6 and noticed[1] >= 10


@pytest.mark.parametrize(
    ("level", "name", "other"), [("novice", "novices", "experts"), ("expert", "experts", "novices")]
)
def test_it_finds_the_level_and_the_pace_without_any_turns(level, name, other):
    games = sim.run(POTIONS, strategy=f"learned:effort=0.03:level={level}", games=150, seed=9, **QUIET).games()
    log = pd.DataFrame(
        {"Length (min)": games.turns * 45 / 60, "Score 1": games.seat1_score, "Score 2": games.seat2_score}
    )
    result = sim.playtests(POTIONS, log, effort=0.03, games=4000, **QUIET)
    fitting = result.finding.partition("most like those of")[2].partition(".")[0]  # Casual players lie between.
    assert name in fitting and other not in fitting
    assert row(result, "seconds_per_turn")["value"] == pytest.approx(45)


CLEAN = """
    Players,Minutes,Turns,Winner,Score 1,Score 2,Score 3
    2,30,16,2,5,9,
    3,75,24,1,8,4,3
    """
SAME = {
    "a row a player": """
        Game;Seat;Name;Score;Won;Duration;Turns
        1;2;Bo;9;yes;0:30;16
        1;1;Al;5;no;;
        2;1;Al;8;x;1:15;24
        ;2;Bo;4;;;
        ;3;Cy;3;;;
        """,
    "names, a title and totals": """
        Our evenings

        #,Player 1,Player 2,Player 3,P1 score,P2 score,P3 score,Who won,Play time,No. of turns,Notes
        1,Al,Bo,,5,9,,bo,30 min,16,fun
        2,Cy,Al,Bo,8,4,3,Cy,1h 15m,24,
        3,Cy,Al,,,,,abandoned,10,3,
        Average,,,,6.5,6.5,3,,52,20,
        """,
    "as pandas writes it": """
        players,minutes,turns,winner,score_1,score_2,score_3
        2.0,3.0E+01,16.0,2.0,5.0,9.0,
        3.0,75.0,24.0,1.0,8.0,4.0,3.0
        """,
    "seats and the clock": """
        seat\tpoints\tplace\tstart\tend\tturns
        1\t5\t2nd\t19:40\t20:10\t16
        2\t9\t1st\t19:40\t20:10\t16
        1\t8\t1\t11:30 pm\t12:45 am\t24
        2\t4\t2
        3\t3\t3
        """,
}


def games_in(file, game=POTIONS):
    return [vars(each) | {"row": 0} for each in read_log(file, Plan.of(game).design()).games]


@pytest.mark.parametrize("form", SAME)
def test_a_log_as_people_keep_it_reads_like_a_clean_one(write, form):
    clean = games_in(write("clean.csv", CLEAN))
    assert [(each["minutes"], each["scores"], each["winners"]) for each in clean] == [
        (30, (5, 9), {1}),
        (75, (8, 4, 3), {0}),
    ]
    assert games_in(write("log.csv", SAME[form])) == clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Turns,Winner\n16,1\nmany,2\n16,7", "row 3: “Turns” is 'many'.*row 4: “Winner” is '7'.*seats 1 to 2"),
        ("Players,Turns\n9,16", "row 2: this game has 9 players, and Potions is for 1 to 4"),
        ('Players,Scores\n2,"4, 5, 6"', "row 2: this game has 2 players, but also 3"),
        ("Players,Score\n2,4", "Whose is that"),
        ("Time,Turns\n19:30,16", "row 2.*hours or minutes"),
        ("Game,Name,Turns\n1,Al,8\n1,Bo,7", "row 3.*Row 2 of the same game says otherwise"),
        ("Player 1,Player 2,Winner\nAl,Bo,Cy", "none of this game's players"),
        ("Minutes,Duration\n5,6", "both look like the minutes"),
        ("Weather,Snacks\nrain,nuts", "no column that a simulation can be held against"),
        ("Minutes,Turns", "0 finished games"),
    ],
)
def test_a_bad_row_is_named(write, text, message):
    with pytest.raises(sim.FairdiceError, match=message):
        sim.playtests(POTIONS, write("log.csv", text), **QUIET)


def test_a_winner_by_name_alone_tells_nothing_of_the_seats(write):
    result = sim.playtests(PIG, write("log.csv", "Winner,Turns\nAl,20\nBo,18\nAl,25"), strategy="hold_at", **QUIET)
    assert "first_seat_win_rate" not in set(result.table.metric) and "does not say who began" in " ".join(result.notes)


def test_a_role_that_wins_too_often_is_noticed_among_games_with_the_same_roles():
    games = sim.run(BRAWL, players=2, games=80, seed=4, **QUIET).games()
    log = pd.DataFrame({"Fighter 1": games.seat1_role, "Fighter 2": games.seat2_role, "Winner": games.winner})
    assert "could have come" in sim.playtests(BRAWL, log, strategy="bully", **QUIET).finding
    favourite = log["Fighter 1"][0]
    rigged = log.assign(Winner=np.where((log == favourite).any(axis=1), favourite, log.Winner))
    assert f"share of wins of {favourite} is 100%" in sim.playtests(BRAWL, rigged, strategy="bully", **QUIET).finding


def test_a_team_that_always_loses_a_game_that_bots_mostly_win_is_noticed():
    usual = sim.run(ORCHARD, games=5000, **QUIET)["team_win_rate"]
    log = pd.DataFrame({"Result": ["lost" if usual > 0.5 else "won"] * 25})
    assert "share of games that are won" in sim.playtests(ORCHARD, log, effort=0, **QUIET).finding
