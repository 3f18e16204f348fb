"""What the shipped answers say, checked against the rows of their games and turns."""

import re

import numpy as np
import pytest
from helpers import PIG, ROOT, SIGMAS, fairdice
from hypothesis import given
from hypothesis import strategies as st
from pypdf import PdfReader

import simulator as sim
from simulator._metrics.figures import Figure
from simulator._present import numbers
from simulator.games.kurnik import Action, KurnikRules
from simulator.games.kurnik._solver import best_play

GAMES = 10_000
NUMBER = r"(\d[\d,]*(?:\.\d+)?%?)(?: ±[\d.]+| \([\d.?]+ to [\d.?]+%?\))?"
pytestmark = pytest.mark.xdist_group("sentences")


def assert_says(text, sentence, *truths, slack=0.0):
    """Each # of the sentence stands for a figure, which must be its truth as rounded."""
    found = re.search(re.escape(sentence).replace(r"\#", NUMBER), " ".join(text.split()))
    assert found, (sentence, text)
    for told, truth in zip(found.groups(), truths, strict=True):
        scale, digits = 100 if told.endswith("%") else 1, told.rstrip("%").replace(",", "")
        step = 10.0 ** -len(digits.partition(".")[2])
        assert abs(float(digits) - truth * scale) <= step / 2 + slack * scale + 1e-9, (found[0], truth)


def by_player(games, column):
    return games.filter(regex=rf"^seat\d+_{column}$").to_numpy()


def quantile(values, share):
    return np.quantile(values, share, method="inverted_cdf")


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    """The shipped studies' reports, for four players: the text of each page."""
    folder, pages = tmp_path_factory.mktemp("reports"), {}
    for game in ("kurnik", "tierarzt"):
        sim.report(ROOT / "reports" / f"{game}.toml", folder / f"{game}.pdf", players=4, games=GAMES, effort=0)
        pages[game] = [" ".join(page.extract_text().split()) for page in PdfReader(folder / f"{game}.pdf").pages]
    return pages


def played(game, **settings):
    return sim.run(ROOT / "reports" / f"{game}.toml", games=GAMES, **settings)


def assert_page_one(page, games, minutes_a_turn):
    wins = by_player(games, "win").mean(axis=0)
    told = "wins # of the games and seat # wins #, where # would be fair"
    assert_says(page, f"Seat # {told}", wins.argmax() + 1, wins.max(), wins.argmin() + 1, wins.min(), 0.25)
    told = "a game lasts # turns on average, about # minutes; 19 games in 20 are over by turn #"
    assert_says(page, told, games.turns.mean(), games.turns.mean() * minutes_a_turn, quantile(games.turns, 0.95))


def test_kurniks_first_page(reports):
    page, games = reports["kurnik"][0], played("kurnik").games()
    assert_page_one(page, games, 0.25)
    assert_says(page, "at random, take about # minutes", played("kurnik", mistakes=0.3).games().turns.mean() / 4)
    guarded = played("kurnik", strategy="guarded,swapper,swapper,swapper").games()
    assert_says(page, "seat 1 wins # of the games instead of #", guarded.seat1_win.mean(), games.seat1_win.mean())
    assert page.index("The rules as printed") < page.index("What to change")


def test_tierarzts_first_page(reports):
    printed, proposal = reports["tierarzt"][0].split("What to change")
    before, after = sim.run("tierarzt", games=GAMES).games(), played("tierarzt").games()
    assert_page_one(printed, before, 0.5)
    assert "Is it fair? No." in printed
    assert_says(proposal, "In # of the games a tie remains", (after.winner_count > 1).mean())
    without = played("tierarzt", rules={"tie_break": "none"}).games(range(GAMES // 5))
    shared = re.search(r"but with no tie-break .*? to (\d+)%(?: ±\d+)? yes", reports["tierarzt"][1])[1]
    assert int(shared) == round(100 * (without.winner_count > 1).mean())
    assert_says(proposal, "takes about # minutes instead of #", after.turns.mean() / 2, before.turns.mean() / 2)


@pytest.mark.parametrize(("game", "progress", "goal"), [("kurnik", "hens", 9), ("tierarzt", "animals", 3)])
def test_leads_and_comebacks_are_those_at_the_ends_of_rounds(game, progress, goal, reports):
    result = played(game)
    turns, wins = result.turns(range(GAMES)), by_player(result.games(), "win")
    changes = comebacks = 0
    for number, standings in turns[turns.turn % 4 == 0].groupby("game")[progress]:
        standings = standings.to_numpy().reshape(-1, 4)
        leaders = [points.argmax() for points in standings if (points == points.max()).sum() == 1]
        changes += np.count_nonzero(np.diff(leaders))
        halfway = next((points for points in standings if goal / 2 <= points.max() < goal), None)
        comebacks += halfway is not None and (halfway < halfway.max())[wins[number] > 0].any()
    text = " ".join(reports[game])
    assert_says(text, "gives way to another # times a game", changes / GAMES)
    assert_says(text, "In # of the games a winner comes from behind", comebacks / GAMES)


def test_the_box_tells_a_ceiling_from_a_need(reports):
    text = " ".join(reports["kurnik"])
    finite, unlimited = (
        played("kurnik", rules={"supply": supply}).turns(range(GAMES)).groupby("game").max()
        for supply in ("finite", "unlimited")
    )
    needs = (quantile(finite[f"in_use_{tile}"], 0.99) for tile in ("chickens", "hens"))
    assert_says(text, "never more than # chickens in use; the same goes for # hens in use.", *needs)
    assert_says(
        text,
        "In # of the games, eggs in use reach their ceiling of #.",
        (finite.in_use_eggs == 54).mean(),
        finite.in_use_eggs.max(),
    )
    assert_says(text, "never run out, 99 games of 100 have at most # eggs", quantile(unlimited.in_use_eggs, 0.99))


def test_variants_are_not_readings(reports):
    readings = " ".join(reports["kurnik"]).partition("Which unclear rules matter")[2].partition("Targets")[0]
    assert "What the fox takes" in readings
    assert not any(words in readings for words in ("no fox", "without the fox", "every hen", "should settle"))


def test_the_sweeps_ends_are_those_runs(reports):
    short, long = (played("kurnik", rules={"goal": goal}).games().turns.mean() for goal in (5, 12))
    told = "runs from # (with 5 hens needed to win) to # (with 12 hens needed to win)"
    assert_says(" ".join(reports["kurnik"]), told, short, long)


@pytest.mark.parametrize("game", ["kurnik", "tierarzt"])
def test_a_report_has_no_identifier_and_defines_each_bot(game, reports):
    text = " ".join(reports[game]).rpartition("fairdice report")[0]
    assert not re.findall(r"\w+[_=]\w+|[Ss]eat \d+ \d[\d.]*%|\.{4}", text)
    for bot in set(re.findall(r"“([a-z ]+)”", reports[game][0])):
        assert f"“{bot}” (" in reports[game][0]


@pytest.mark.parametrize(
    ("game", "mechanic", "event", "absent", "doc"),
    [
        ("kurnik", "fox", "fox_visits", "off", "visits of the fox"),
        ("tierarzt", "joker", "joker_treatments", "none", "animals treated with the joker"),
    ],
)
def test_what_a_mechanic_does(game, mechanic, event, absent, doc):
    result = sim.impact(game, mechanic, games=100_000)
    games, text = result.games(), result.finding
    base, without = (games[games.variant == name] for name in ("base", absent))
    met, wins = by_player(base, event), by_player(base, "win")
    told = f"A game has # {doc} on average, or # for each player; # of the players never meet"
    assert_says(text, told, met.sum(axis=1).mean(), met.mean(), (met == 0).mean())
    told = f"A player with no {doc} wins # of the time, against # with one, # with two and # with three or more"
    assert_says(text, told, *(wins[np.minimum(met, 3) == times].mean() for times in range(4)))
    old, new = base.turns.mean(), without.turns.mean()
    told = f"Without the {mechanic}, games are # turns {'shorter' if new < old else 'longer'} (# instead of #)"
    assert_says(text, told, abs(new - old), new, old)
    old, new = (np.ptp(by_player(played, "win").mean(axis=0)) for played in (base, without))
    if game == "kurnik":
        assert_says(
            text,
            "Each time means on average # hens lost to the fox",
            by_player(base, "hens_lost_to_fox").sum() / met.sum(),
        )
        assert abs(new - old) < 0.02
        assert "Fairness between the seats hardly changes" in text
    else:
        assert_says(text, "worst seat is # wins in 100 instead of #", 100 * new, 100 * old)
    bot, rules = result.settings["strategy"], ({"fox": "off"} if game == "kurnik" else {"jokers": 0}, {})
    rates = (sim.tournament(game, strategy=[bot, "random"], rules=options, games=50_000, seed=1) for options in rules)
    truths = [result["win_rate"][bot, "random"] for result in rates]
    error = (0.25 / 25_000 + 0.25 / 50_000) ** 0.5
    assert_says(
        text,
        "counts for less: a careful player against 3 who choose at random wins # of the games instead of #",
        *truths,
        slack=SIGMAS * error,
    )
    assert truths[0] > truths[1]


def test_who_clearly_loses_is_said_to():
    finding = sim.tournament("kurnik", strategy="expert,finisher,random", games=200_000).finding
    assert re.match(r"The strategy “finisher” \(swaps .*\) is best, but only just", finding)


@pytest.mark.parametrize("changes", [{}, {"hen_price": 2, "goal": 5}])
def test_the_experts_rules_hold_in_every_position(changes):
    advice = " ".join(repr(sim.exact("kurnik", rules=changes)).split())
    rules = KurnikRules._in_force(changes, 1)
    actions = best_play(rules).actions[0]
    assert "whenever it can" not in advice, "with eggs to spare it may swap those first"
    assert "the best play is to swap them" in advice
    for hens in range(rules.goal):
        assert set(actions[hens, (rules.goal - hens) * rules.hen_price :].ravel()) == {Action.BUY_HEN}


@given(
    st.sampled_from(["win_rate", "seat_gap", "turns_mean", "minutes_mean", "rolls"]),
    st.floats(0, 1),
    st.floats(0, 0.2),
    st.floats(0, 0.2),
    st.sampled_from([1, 1e-3]),
)
def test_a_figure_is_off_by_no_more_than_it_says(metric, value, below, above, precision):
    scale = 100 if Figure(metric, None, 0, 0, 0, 1).is_rate else 1
    value *= 100 / scale
    figure = Figure(metric, None, value, value - below * precision, value + above * precision, 1000)
    told = numbers.told(figure, unit=False).replace("%", "")
    if found := re.fullmatch(r"([\d.]+)(?: ±([\d.]+))?", told):
        step = 10.0 ** -len(found[1].partition(".")[2])
        reach = float(found[2]) + 0.6 * step if found[2] else step
        assert (
            float(found[1]) - reach - 1e-6
            <= figure.low * scale
            <= figure.high * scale
            <= float(found[1]) + reach + 1e-6
        )
    else:
        assert re.match(r"under|over|[\d.]+ \(-?[\d.]+ to [\d.]+\)", told)


@pytest.mark.parametrize(
    "arguments",
    [
        "run kurnik --detail",
        "impact kurnik fox",
        "impact tierarzt joker",
        "impact kurnik",
        "compare kurnik --change empty_gift=lower",
        "sweep kurnik --vary hen_price=2..5 --vary fox=off,by_value,all_hens --vary goal=5,6",
        "exact tierarzt",
        f"tournament {PIG}",
    ],
)
def test_an_answer_fits_a_screen_in_plain_words(arguments):
    command = [*arguments.split(" ", 1)[:1], *([PIG] if PIG in arguments else arguments.split()[1:])]
    command += [] if command[0] == "exact" else ["--games", "20k"]
    brief = fairdice(*command).stdout
    assert sum(-(-len(line) // 110) or 1 for line in brief.splitlines()) <= 42
    assert not re.findall(r"\w+[_=]\w+", brief)


def test_all_shows_every_row():
    result = sim.run("kurnik", games=1000, detail=True)
    lines = fairdice("run", "kurnik", "--games", 1000, "--detail", "--all").stdout.splitlines()
    metrics = [line.split()[0] for line in lines if line.endswith(tuple("0123456789")) and "  " in line]
    assert metrics == list(result.table.metric)
