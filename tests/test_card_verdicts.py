"""Who judges the cards, which get a verdict, and what is said of those that were hardly met."""

import re
import shlex

import pytest
from helpers import ADVICE, CIRCUS, NEWCOMERS, PIG, TOWN, assert_near, fairdice, row

import simulator as sim
from simulator._commands.choices import figures

WITCH, BASICS = f"{ADVICE}/best_card_unused.py", ADVICE / "basic_cards_broken.py"
MANY_CARDS = {"cards": ADVICE / "town-361-cards.csv"}


def verdicts(result, choice=None):
    worths = (line for line in result._document.rows if line["metric"] == "worth" and choice in (None, line["choice"]))
    return {line["option"]: line["verdict"] for line in worths}


def lines(result):
    return " ".join(result._document.lines)


def test_the_strongest_player_judges_and_is_named():
    learned, written = (sim.choices(WITCH, games=500, effort=effort) for effort in (0.002, 0))
    assert "a bot that taught itself: none of the game's 2 strategies beats it" in lines(learned)
    assert "Judged by “witch”, the best of the game's strategies" in lines(written)
    assert verdicts(learned)["Witch"] == verdicts(written)["Witch"] == "dominant"
    assert sim.choices(**learned.settings).table.equals(learned.table)
    with pytest.raises(sim.FairdiceError, match="learned:effort=N"):
        sim.choices(WITCH, strategy="money", effort=1)


def test_a_strategy_that_beats_the_bot_judges_in_its_place():
    result = sim.choices(PIG, games=60, effort=0.0001)
    assert result.settings["strategy"] == "hold_at"
    assert "a bot that taught itself did worse" in lines(result)
    assert not any("learned bot" in warning for warning in result.warnings)


def test_check_and_tune_have_the_same_judge(write):
    study = write("study.toml", f'game = "{WITCH}"\ngames = 500\neffort = 0\n[targets]\nworth = {{ max = 0.1 }}')
    checked = sim.check(study)
    tuned = sim.tune(WITCH, {"cards.witch.points": [30, 29]}, max={"worth": 0.1}, games=500, effort=0)
    assert (checked.ok, tuned.ok) == (False, False)
    assert "the worth of Witch" in checked.finding
    assert "Judged by “witch”" in lines(checked)
    assert "Judged by “witch”" in lines(tuned)


def test_a_card_that_gains_much_when_forced_shows_that_the_bot_is_wrong():
    result = sim.choices(WITCH, strategy="money", games=2000)
    assert verdicts(result)["Witch"] == "dominant"
    assert "Witch is dominant, though these bots miss it" in result.finding
    assert any(warning.startswith("These bots are wrong about Witch") for warning in result.warnings)
    assert_near(row(result, "forced", option="Witch"), 0.5)


def test_a_strategy_that_insists_gets_the_next_best_option():
    result = sim.choices(f"{ADVICE}/insists.py", strategy="best", games=20_000)
    assert_near(row(result, "worth", option="sword"), 0.02)
    assert verdicts(result)["sword"] == "useful"


@pytest.mark.parametrize("basic", ['["province", "Curse"]', "lambda card: abs(card.vp - 3) > 2"])
def test_basic_cards_are_measured_and_are_no_findings(basic, write):
    marked = write("game.py", BASICS.read_text().replace('"the card to buy"', f'"the card to buy", basic={basic}'))
    result, unmarked = (sim.choices(game, strategy="best", games=2000) for game in (marked, BASICS))
    assert verdicts(result) == {"Province": "basic", "Curse": "basic", "Duchy": "useful", "Estate": "useful"}
    assert not re.search("Province|Curse", result.finding)
    assert result["worth"].sort_index().equals(unmarked["worth"].sort_index())
    assert "Nearly all who can take Province do so. Is it meant to be essential?" in unmarked.finding
    assert "work together" not in lines(unmarked)  # Their points only add up.
    study = write("study.toml", 'game = "game.py"\nstrategy = "best"\ngames = 2000\n[targets]\nworth = { max = 0.25 }')
    assert sim.check(study).ok


def test_a_wrong_mark_is_named(write):
    def marked(basic):
        return write("game.py", BASICS.read_text().replace('"the card to buy"', f'"", basic={basic}'))

    assert "“Provence”" in " ".join(sim.choices(marked('"Provence"'), strategy="best", games=50).warnings)
    with pytest.raises(sim.FairdiceError, match=r"game.py, line \d+.*basic= of 'buy' was given"):
        sim.choices(marked("lambda card: card.kind"), strategy="best", games=50)


@pytest.mark.parametrize(("game", "strategy"), [(f"{NEWCOMERS}/deckbuilder.py", "witch"), (CIRCUS, "random")])
def test_a_card_has_one_row_by_the_choice_that_acquires_it(game, strategy, tmp_path):
    result = sim.choices(game, strategy=strategy, games=200, out=tmp_path / "cards.json")
    worths = result.table[result.table.metric == "worth"]
    listed = worths[worths.verdict != "detail"]
    assert listed.choice.nunique() == 1 < worths.choice.nunique()
    assert listed.choice.iloc[0] in ("buy", "hire")
    assert listed.option.is_unique
    header, *rows = sim.load(tmp_path / "cards.json")._document.brief_table()
    costs = [int(cells[header.index("cost")]) for cells in rows if cells[header.index("cost")]]
    assert costs == sorted(costs, reverse=True)
    assert len(rows) == len(listed)


def test_what_was_hardly_met_is_not_tested_and_a_rare_broken_card_is_found():
    result = sim.choices(TOWN, strategy="showoff", rules=MANY_CARDS, games=1500)
    table = result.wide().reset_index().set_index("option").assign(verdict=verdicts(result))
    assert table.verdict["I Win"] == "dominant"
    assert set(table.verdict[table.offered_rate * 1500 < 15]) == {"not tested"}
    assert re.search(r"I Win is dominant: only \d", result.finding)


def test_the_cards_in_doubt_get_more_games(monkeypatch):
    for name in ("_WORK_A_STUDY", "_WORK_A_CLOSER_LOOK"):
        monkeypatch.setattr(figures, name, 1.5e8)
    result = sim.choices(TOWN, strategy="showoff", rules=MANY_CARDS)
    assert verdicts(result)["I Win"] == "dominant"
    assert row(result, "worth", option="I Win")["games"] >= 4 * result.settings["games"]


SMITH = """
    from simulator import *
    class Smith(Player):
        owned = List(4)
    class Forge(Game):
        players = Seats(Smith, min=1, max=2, default=2)
        take = Choice()
        def turn(self, me):
            for at, name in enumerate(["bow", "arrow", "gem", "gold"]):
                me.owned[at] = self.take([None, name]) == name
            me.luck = self.roll(20) + self.roll(20) + self.roll(20)
        def end_round(self):
            self.end()
        def score(self, player):
            bow, arrow, gem, gold = player.owned
            return player.luck + bow + arrow + 6 * bow * arrow + 14 * gem + 12 * gold
    class Greedy(Strategy):
        def take(self, view, options):
            return options[-1]
""".replace("owned = List(4)", "owned = List(4)\n        luck = Count()")


@pytest.mark.parametrize("players", [1, 2])
def test_a_pair_counts_only_if_both_gain_more_than_each_alone(players, write):
    """The gem and the gold are each worth more than the pair, and are always taken together."""
    result = sim.choices(write("forge.py", SMITH), strategy="greedy", players=players, games=20_000)
    (pair,) = result.table[result.table.metric == "pair_gain"].to_dict("records")
    assert set(pair["option"].split(" + ")) == {"bow", "arrow"}
    assert lines(result).count("work together") == 1
    if players == 1:
        assert pair["value"] == pytest.approx(6)


LOOP = """
    from simulator import *
    class Mage(Player):
        score = Count()
        mirror = Flag()
        echo = Flag()
    class Duel(Game):
        players = Seats(Mage, min=2, max=2)
        study = Choice()
        cast = Choice()
        def turn(self, me):
            spell = self.study(["mirror", "echo", "nap"])
            me.mirror, me.echo = me.mirror or spell == "mirror", me.echo or spell == "echo"
            mana = 2
            while mana:
                spell = self.cast(["spark", *(["mirror"] if me.mirror else []), "stop"])
                if spell == "stop":
                    break
                me.score += 1
                mana += -1 + (spell == "mirror") * (1 + REFUND * me.echo)
                mana = min(mana, 40)
        def end_round(self):
            if self.round == 3:
                self.end()
    class Plain(Strategy):
        def study(self, view, options):
            return "nap"
        def cast(self, view, options):
            return options[0]
"""


def test_a_turn_without_end_is_found_with_a_replay(write):
    result = sim.choices(write("duel.py", LOOP.replace("REFUND", "3")), strategy="plain", games=100)
    found = re.match(r"A turn can go on without end: in round (\d) of one game, seat (\d) chooses", result.finding)
    assert "mirror" in result.finding.partition("\n")[0]
    _, *arguments = shlex.split(re.search("To watch that turn: (.*)", result._document.lines[0])[1])
    fairdice(*arguments, "--quick", "--out", replay := write("replay.json", ""))
    turns = sim.load(replay).table
    (choices,) = turns[(turns["round"] == int(found[1])) & (turns.seat == int(found[2]))].choices
    assert len(choices) >= 200


def test_a_turn_that_luck_or_a_limit_ends_is_not_endless(write):
    capped = LOOP.replace("while mana:", "for _ in range(500):").replace("REFUND", "3")
    for game in (write("duel.py", capped), PIG):
        assert "without end" not in sim.choices(game, strategy="random", games=100).finding


@pytest.mark.parametrize(("asks", "verdict"), [(True, "not tested"), (False, "trap")])
def test_a_card_whose_own_choice_the_bots_never_make_is_not_tested(asks, verdict, write):
    game = f"""
        from simulator import *
        class Bidder(Player):
            points = Count()
        class Fair(Game):
            players = Seats(Bidder, min=2, max=2)
            take, wish = Choice(), Choice()
            def turn(self, me):
                if self.take(["coin", "gem", "lamp"]) != "lamp":
                    me.points += 3 + self.roll()
                elif {asks}:
                    me.points += self.wish([0, 20])
            def end_round(self):
                self.end()
            def score(self, player):
                return player.points
        class Modest(Strategy):
            def take(self, view, options):
                return options[0]
            def wish(self, view, options):
                return 0
    """
    result = sim.choices(write("fair.py", game), strategy="modest", games=2000)
    assert verdicts(result)["lamp"] == verdict
    assert verdicts(result)["gem"] == "unused"
    assert ("hardly ever make the choice that comes with it: “lamp”" in result.finding) == asks
    assert "No player in these games came to the choice “wish”." in result.warnings


def test_a_card_that_few_can_pay_for_is_not_judged_as_if_all_could():
    result = sim.choices(TOWN, strategy="builder", rules={"cards.clock_tower.points": 12}, games=4000)
    offered, worth = (row(result, metric, option="Clock Tower")["value"] for metric in ("offered_rate", "worth"))
    assert offered < 0.1 < 0.4 * worth / offered
    assert verdicts(result)["Clock Tower"] == "useful"


RARE = """
    from simulator import *
    class Trader(Player):
        score = Count()
    class Market(Game):
        players = Seats(Trader, min=2, max=2)
        buy, haggle = Choice(), Choice()
        def turn(self, me):
            me.score += self.roll(17)
            self.buy(["salt", "silk", "dust"])
            if self.roll(3000) == 1:
                self.haggle(["yes", "no"])
            if me.index:
                self.end()
    class Picky(Strategy):
        def buy(self, view, options):
            return "dust" if view.me.score == 1 and "dust" in options else options[0]
        def haggle(self, view, options):
            return options[0]
"""


def test_a_choice_that_is_too_rare_to_be_met_gets_no_row_and_what_few_may_take_is_not_called_fine(write):
    game = write("market.py", RARE)
    assert "anything else" not in str(sim.choices(game, strategy="picky", games=20_000))
    few, many = (verdicts(sim.choices(game, "buy", strategy="picky", games=games, seed=1)) for games in (300, 20_000))
    assert (few["dust"], many["dust"]) == ("cannot tell", "unused")
