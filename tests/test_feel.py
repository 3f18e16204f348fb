"""`feel` against small games that are solved here, in plain Python."""

import itertools
import math
import random
from functools import cache

import numpy as np
import pytest
from helpers import PIG, SIGMAS, fairdice, row

import simulator as sim
from simulator import Choice, Count, Event, Game, Mechanic, Option, Player, Rules, Seats
from simulator._analysis.feel.course import turning_points
from simulator._bots.win_chances.sharpening import Sharpening

QUIET = {"progress": False}
GOAL = 7


class RaceRules(Rules):
    goal = Option(GOAL, "steps to win", min=1)
    pits = Option(True, "a 1 sends you back")


class Runner(Player):
    steps = Count()
    falls = Event("falls into the pit")
    sneezes = Event("sneezes")


class Race(Game):
    rules = RaceRules()
    players = Seats(Runner, min=1, max=3)
    mechanics = {"pit": Mechanic("the pit", {"off": {"pits": False}}, event="falls")}

    def turn(self, me):
        die = self.roll()
        me.sneezes += self.roll() == 6
        if die == 1 and self.rules.pits:
            me.falls, me.steps = me.falls + 1, 0
        else:
            me.steps += die // 2
        if me.steps >= self.rules.goal:
            self.win(me)


@cache
def movers_chances(goal=GOAL):
    chances = dict.fromkeys(itertools.product(range(goal), repeat=2), 0.5)
    for _ in range(300):
        for own, other in chances:
            after = [0, *(own + die // 2 for die in range(2, 7))]
            chances[own, other] = sum(1 if steps >= goal else 1 - chances[other, steps] for steps in after) / 6
    return chances


def exact_course(luck):
    """The winner's chance after the set-up and after each turn, and whether each turn had a fall."""
    steps, mover, first_seats, falls = [0, 0], 0, [], []
    while max(steps) < GOAL:
        chance = movers_chances()[steps[mover], steps[1 - mover]]
        first_seats.append(1 - chance if mover else chance)
        die = luck.randint(1, 6)
        steps[mover], mover = 0 if die == 1 else steps[mover] + die // 2, 1 - mover
        falls.append(die == 1)
    return [*(chance if steps[0] >= GOAL else 1 - chance for chance in first_seats), 1], falls


@pytest.fixture(scope="module")
def race():
    return sim.feel(Race, games=20_000, **QUIET)


def agrees(figure, exact):
    """Within its interval, which also covers the estimates' own error, with as much room again."""
    return abs(figure["value"] - exact) <= 2 * max(figure["high"] - figure["value"], figure["value"] - figure["low"])


def test_tension_and_swings_agree_with_the_exact_chances(race):
    luck = random.Random(1)
    games = [exact_course(luck) for _ in range(60_000)]
    open_until = [max(turn for turn, chance in enumerate(course) if chance <= 0.9) + 1 for course, _ in games]
    decided = [1 - turn / (len(course) - 1) for turn, (course, _) in zip(open_until, games, strict=True)]
    assert agrees(row(race, "decided_share_mean"), np.mean(decided))
    assert agrees(row(race, "upset_rate"), np.mean([min(course) < 0.1 for course, _ in games]))
    swings = np.concatenate([np.abs(np.diff(course)) for course, _ in games])
    falls = np.concatenate([falls for _, falls in games])
    assert race["swing_mean"] == pytest.approx(swings.mean(), abs=0.005)
    assert race["falls_swing_mean"] == pytest.approx(swings[falls].mean(), abs=0.01)
    assert "turns with falls into the pit" in race.finding and "mostly against that player" in race.finding
    assert "sneezes" not in race.finding
    assert race["skill_steps"] == 0 and "no choices" in race.finding


def test_of_those_given_70_in_100_as_many_win(race):
    for percent in range(10, 100, 10):
        assert race[f"win_rate_near_{percent}"] == pytest.approx(race[f"chance_near_{percent}_mean"], abs=0.03)


def test_no_verdict_is_drawn_from_chances_that_do_not_come_true(monkeypatch):
    monkeypatch.setattr(Sharpening, "__call__", lambda self, chances: chances**3)
    result = sim.feel(Race, games=3000, **QUIET)
    assert "do not come true" in result.finding and "passed 90%" not in result.finding
    assert row(result, "decided_share_mean")["value"] is None and row(result, "upset_rate")["value"] is None
    assert "come true" in result.plot().axes[0].get_title("left")
    assert set(sim.replay(Race, **QUIET).table.chances) == {None}


def test_too_few_games_and_a_game_that_is_always_won_say_so():
    assert "cannot check the chances" in sim.feel(Race, games=50, **QUIET).finding
    assert "no chances to follow" in sim.feel(Race, players=1, games=500, **QUIET).finding


def test_a_replay_has_the_exact_chances_and_marks_the_largest_swings(tmp_path):
    number = next(n for n, falls in enumerate(sim.run(Race, games=50, **QUIET).games().seat1_falls) if falls > 1)
    result = sim.replay(Race, number, out=[tmp_path / "game.json", tmp_path / "game.png"], **QUIET)
    turns = result.table.to_dict("records")
    for turn in turns[:-1]:
        steps = turn["state"]["seat1_steps"], turn["state"]["seat2_steps"]
        mover = turn["seat"] % 2
        assert turn["chances"][mover] == pytest.approx(movers_chances()[steps[mover], steps[1 - mover]], abs=0.04)
    first_seats = [movers_chances()[0, 0], *(turn["chances"][0] for turn in turns)]
    largest = int(np.abs(np.diff(first_seats)).argmax())
    assert "the chance of seat" in turns[largest]["turning_point"] and str(largest + 1) in result.finding
    assert "Turning point" in fairdice("show", tmp_path / "game.json").stdout
    assert set(sim.replay(Race, number, quick=True, **QUIET).table.chances) == {None}


def test_a_steady_game_has_no_turning_point():
    assert turning_points(np.linspace([0.5, 0.5], [1, 0], 40)) == []
    assert turning_points(np.array([[0.5], [0.52], [0.1], [0.12], [0.1], [0.1], [0.9], [1]])) == [2, 6]


def test_the_metrics_are_swept_compared_and_made_targets(write, tmp_path, race):
    swept = sim.sweep(Race, {"goal": [2, GOAL]}, feel=True, games=20_000, **QUIET)
    assert swept["upset_rate"][GOAL] == race["upset_rate"] > swept["upset_rate"][2]
    assert "upsets" in str(swept) and sim.sweep(**swept.settings | {"game": Race}, **QUIET).table.equals(swept.table)
    compared = sim.compare(Race, {"pits": False}, feel=True, games=20_000, **QUIET)
    assert row(compared, "upset_rate")["base"] == race["upset_rate"]
    assert "How it feels with" in str(compared) and "hopeless position is" in str(compared)
    assert "How it feels without the pit" in str(sim.impact(Race, "pit", feel=True, games=20_000, **QUIET))
    between = (swept["upset_rate"][2] + race["upset_rate"]) / 2
    tuned = sim.tune(Race, {"goal": [2, GOAL]}, max={"upset_rate": between}, games=20_000, **QUIET)
    assert tuned.ok and tuned.table.goal[0] == 2


def test_a_study_checks_them_and_refuses_what_cannot_be_judged(write):
    def study(target):
        return write("study.toml", f"game = '{PIG}'\ngames = 3000\neffort = 0\n[rules]\ngoal = 20\n[targets]\n{target}")

    assert sim.check(study("decided_share_mean = { max = 0.5 }"), **QUIET).ok
    assert not sim.check(study("decided_share_mean = { min = 0.5 }"), **QUIET).ok
    with pytest.raises(sim.FairdiceError, match="three or more"):
        sim.check(study("kingmaker_rate = { max = 0.1 }"), **QUIET)
    with pytest.raises(sim.FairdiceError, match="effort above 0"):
        sim.check(study("skill_steps = { min = 1 }"), **QUIET)


class CourtRules(Rules):
    sway = Option(1.0, "the chance that the jester's favourite wins")


class Court(Game):
    """Seat 3 never wins. In a third of the games it names a favourite."""

    rules = CourtRules()
    players = Seats(Player, min=3, max=3)
    favour = Choice("whom to favour")

    def turn(self, me):
        if me.index == 2:
            favourite = self.favour([0, 1]) if self.roll(3) == 1 else self.roll(2) - 1
            self.win(self.players[favourite if self.chance(self.rules.sway) else 1 - favourite])


@pytest.mark.parametrize(("sway", "exact"), [(1, 1 / 3), (0.8, 1 / 3), (0.53, 0)])
def test_a_kingmaker_must_move_the_chances_and_not_just_be_lucky(sway, exact):
    result = sim.feel(Court, rules={"sway": sway}, effort=0, games=6000, **QUIET)
    assert result["kingmaker_rate"] == pytest.approx(exact, abs=SIGMAS * math.sqrt(2 / 9 / 6000))
    assert ("A loser can pick the winner" in result.finding) == bool(exact)


class Quizzer(Player):
    score = Count()
    hat = Count()


class Quiz(Game):
    """One question that matters, one with two copies of its only answer, and one that does not matter."""

    players = Seats(Quizzer, min=2, max=2)
    secret = Count()
    answer = Choice("the answer to give")
    token = Choice("the token to use")
    hat = Choice("the hat to wear")

    def turn(self, me):
        self.secret = self.roll(2)
        me.score += self.answer([1, 2]) == self.secret
        self.token([5, 5])
        me.hat = self.hat([1, 2])

    def end_round(self):
        self.end()


def test_choices_and_skill_agree_with_exact_values():
    """Who is always right wins 3 games of 4 against who guesses, if a tie counts half: one step."""
    result = sim.feel(Quiz, effort=0.003, games=20_000, **QUIET)
    assert result["real_choice_rate"] == pytest.approx(0.5, abs=0.01)
    assert (result["answer_real_choice_rate"], result["hat_real_choice_rate"]) == (1, 0)
    assert "“the hat to wear” is a chore" in result.finding and "token" not in result.finding
    assert agrees(row(result, "skill_steps"), 1) and row(result, "skill_steps")["high"] < 1.1


def test_real_choices_in_a_small_pig_agree_with_the_solved_game():
    goal, chances = 12, {}
    states = [(own, other, stake) for own in range(goal) for other in range(goal) for stake in range(goal - own)]

    def hold(own, other, stake):
        return 1 if own + stake >= goal else 1 - chances.get((other, own + stake, 0), 0.5)

    def roll(own, other, stake):
        ahead = (1 if own + stake + die >= goal else chances.get((own, other, stake + die), 0.5) for die in range(2, 7))
        return (hold(own, other, 0) + sum(ahead)) / 6

    for _ in range(60):
        for state in states:
            chances[state] = max(roll(*state), hold(*state) if state[2] else 0)
    luck, gaps = random.Random(2), []
    for _ in range(20_000):
        own = other = stake = 0
        while own < goal and other < goal:
            die = luck.randint(1, 6)
            stake = 0 if die == 1 else stake + die
            gap = roll(own, other, stake) - hold(own, other, stake) if stake else -1
            gaps += [abs(gap)] if stake else []
            own, other, stake = (own, other, stake) if gap > 0 else (other, own + stake, 0)
    result = sim.feel(PIG, rules={"goal": goal}, effort=0.02, games=5000, **QUIET)
    assert result["real_choice_rate"] == pytest.approx(np.mean(np.array(gaps) > 0.01), abs=0.03)


class Saver(Player):
    score = Count()
    slight = Event("slightly worse picks")
    awful = Event("awful picks")
    hasty = Event("picks that score at once")
    waiting = Count()


class Orchard(Game):
    """The best pick pays at the end. One pays a little less at once, one as little at the end, and one nothing."""

    players = Seats(Saver, min=2, max=2)
    take = Choice("the fruit to take")

    def turn(self, me):
        fruit = self.take(["best", "hasty", "slight", "awful"])
        me.waiting += {"best": 5, "slight": 4, "hasty": 0, "awful": 0}[fruit]
        me.score += 4 * (fruit == "hasty")
        me.slight, me.awful, me.hasty = (
            me.slight + (fruit == "slight"),
            me.awful + (fruit == "awful"),
            me.hasty + (fruit == "hasty"),
        )

    def end_round(self):
        if self.round == 4:
            for player in self.players:
                player.score += player.waiting + self.roll(20)
            self.end()


def test_a_novice_makes_small_and_hasty_mistakes_and_a_casual_player_fewer(tmp_path):
    def play(*levels, games=4000, **more):
        strategy = [f"learned:effort=0.01:level={level}" for level in levels]
        return sim.run(Orchard, strategy=strategy, games=games, **more, **QUIET)

    novice, casual, expert = play("novice", out=tmp_path / "run.json"), play("casual"), play("expert")
    assert novice["hasty"] > novice["slight"] > 10 * novice["awful"] and novice["slight"] > 1
    assert novice["hasty"] > casual["hasty"] > expert["hasty"]
    assert play("novice", "expert")["win_rate"][1] < play("casual", "expert")["win_rate"][1] < 0.52
    assert "likes what scores at once" in " ".join(novice.notes)
    assert play("novice", games=300, interpret=True).table.equals(play("novice", games=300).table)
    saved = sim.run(Orchard, strategy=f"{tmp_path / 'run.json'}:level=novice", games=4000, **QUIET)
    assert saved["hasty"] == novice["hasty"] and saved.settings["strategy"].endswith("run.json:level=novice")
    with pytest.raises(sim.FairdiceError, match="novice"):
        play("novis")
