"""A learned bot plans for a ban: an option's worth against the exact loss of a perfect player who knows of it."""

import csv
from functools import cache

import pytest
from helpers import ADVICE, NEWCOMERS, TOWN, assert_near, row

import simulator as sim
from simulator._bots.playing import PolicyPlayer

BOT = "learned:effort=0.02"


def worth(result, option):
    return row(result, "worth", option=option)


def test_it_does_not_save_up_for_what_it_may_not_buy():
    """Four huts give one point less than the palace, and a point is 5 wins in 100. Saving up in vain costs 20."""
    result = sim.choices(f"{ADVICE}/save_up.py", strategy=BOT, games=20_000)
    assert_near(worth(result, "palace"), 0.05)
    assert worth(result, "palace")["verdict"] == "useful"
    assert "Without “palace”, the bot plans its game otherwise" in " ".join(result._document.about.notes)
    compiled, interpreted = (
        sim.choices(f"{ADVICE}/save_up.py", strategy=BOT, games=60, interpret=interpret) for interpret in (False, True)
    )
    assert compiled._document.rows == interpreted._document.rows


def best_fame(banned):
    with (ADVICE / "harbour.csv").open() as file:
        buildings = [(name, *map(int, numbers)) for name, *numbers in list(csv.reader(file))[1:] if name != banned]

    @cache
    def fame(seasons, fish, built):
        if not seasons:
            return sum(building[3] for building in built)
        total = 0
        for die in range(1, 5):
            caught = fish + die + sum(building[2] for building in built)
            options = [
                (caught - each[1], built | {each}) for each in buildings if each[1] <= caught and each not in built
            ]
            total += max(fame(seasons - 1, *option) for option in [(caught, built), *options])
        return total / 4

    return fame(7, 0, frozenset())


def test_worth_is_what_a_perfect_player_loses_who_knows_of_the_ban():
    result = sim.choices(f"{ADVICE}/harbour.py", players=1, strategy=BOT, games=4000)
    for name in ("Lighthouse", "Dinghy", "Quay"):
        assert_near(worth(result, name), best_fame(None) - best_fame(name), its_error=0.1)


def test_a_deeper_search_does_not_count_on_a_banned_option(write):
    """All is decided within one turn, which the bot searches to its end."""
    game = """
        from simulator import *
        class Thief(Player):
            score = Count()
        class Vault(Game):
            players = Seats(Thief, min=1, max=1)
            first = Choice()
            then = Choice()
            def turn(self, me):
                if self.first(["key", "purse"]) == "purse":
                    me.score = 8
                elif self.then(["rags", "jewels"]) == "jewels":
                    me.score = 10
                self.end()
    """
    result = sim.choices(write("vault.py", game), strategy="learned:effort=0.002", games=100)
    assert [worth(result, name)["value"] for name in ("key", "jewels", "rags")] == [2, 2, 0]


@pytest.mark.parametrize("game", [TOWN, NEWCOMERS / "loveletter.py"])
def test_a_bot_that_recalls_its_answers_plays_the_games_of_one_that_thinks_them_over(game, monkeypatch):
    def rows():
        return sim.choices(game, players=2, strategy="learned:effort=0.002", mistakes=0.05, games=120)._document.rows

    recalled, attach = rows(), PolicyPlayer.attach
    monkeypatch.setattr(PolicyPlayer, "attach", lambda player, work, plays_again: attach(player, work, False))
    assert rows() == recalled
