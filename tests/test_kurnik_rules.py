"""One scripted game for each line of the rulebook."""

import pytest
from helpers import Scripted

from simulator import FairdiceError
from simulator.games.kurnik import Action

TILES = ("eggs", "chickens", "hens", "roosters")


def table(*farms, players=2, strategy="roller", **rules):
    """Each farm is (eggs, chickens, hens, roosters)."""
    play = Scripted("kurnik", max(players, len(farms)), strategy, **rules)
    for player, farm in zip(play.game.players, farms, strict=False):
        for tile, count in zip(TILES, farm, strict=False):
            play.game._take(player, tile, count)
    return play


def farm(play, seat=1):
    return tuple(play.game.players[seat - 1][tile] for tile in TILES)


def events(play, seat=1):
    player = play.game.players[seat - 1]
    assert all(play.game.in_use[tile] == sum(other[tile] for other in play.game.players) for tile in TILES)
    return {event: player[event] for event in play.design.events if player[event]}


@pytest.mark.parametrize(
    ("before", "dice", "rules", "after", "counted"),
    [
        ((), (1, 2), {}, (2, 0, 0, 0), {}),
        ((), (3, 4), {}, (1, 1, 0, 0), {}),
        ((), (5, 6), {}, (0, 1, 1, 0), {}),
        ((), (2, 4), {"egg_faces": 1, "chicken_faces": 2}, (0, 1, 1, 0), {}),
        ((), (1, 2), {"eggs": 1}, (1, 0, 0, 0), {"shortages": 1}),
        ((), (1, 2), {"eggs": 0, "supply": "unlimited"}, (2, 0, 0, 0), {}),
        ((5, 2, 1), (4, 4), {}, (0, 2, 1, 0), {}),
        ((5, 2, 1), (4, 4), {"egg_faces": 6, "chicken_faces": 0}, (0, 2, 1, 0), {}),
        ((5, 2, 3), (5, 5, 4), {}, (5, 0, 3, 0), {"flu_outbreaks": 1}),
        ((5, 2, 3), (5, 5, 5), {}, (5, 0, 3, 0), {"flu_outbreaks": 1}),
        ((5, 2, 3), (5, 5, 6), {}, (5, 2, 0, 0), {"flu_outbreaks": 1, "hens_lost_to_flu": 3}),
        ((5, 2, 3), (5, 5), {"flu": False}, (5, 2, 3, 0), {}),
        ((5, 2, 3), (6, 6, 2), {}, (5, 2, 1, 0), {"fox_visits": 1, "hens_lost_to_fox": 2}),
        ((5, 2, 3), (6, 6, 4), {}, (5, 1, 0, 0), {"fox_visits": 1, "hens_lost_to_fox": 3}),
        ((5, 2, 1), (6, 6, 6), {}, (2, 0, 0, 0), {"fox_visits": 1, "hens_lost_to_fox": 1}),
        ((1, 0, 0), (6, 6, 6), {}, (0, 0, 0, 0), {"fox_visits": 1}),
        ((9, 4, 1), (6, 6, 3), {"fox": "by_value"}, (3, 0, 0, 0), {"fox_visits": 1, "hens_lost_to_fox": 1}),
        ((5, 2, 7), (6, 6), {"fox": "all_hens"}, (5, 2, 0, 0), {"fox_visits": 1, "hens_lost_to_fox": 7}),
        ((5, 2, 3, 1), (6, 6), {"fox": "off", "rooster": "spent"}, (5, 2, 3, 1), {}),
        ((5, 2, 3, 1), (6, 6), {}, (5, 2, 3, 1), {"fox_visits": 1, "foxes_repelled": 1}),
        ((5, 2, 3, 1), (6, 6), {"rooster": "spent"}, (5, 2, 3, 0), {"fox_visits": 1, "foxes_repelled": 1}),
    ],
)
def test_a_roll(before, dice, rules, after, counted):
    play = table(before, **rules)
    play.turn(*dice)
    assert (farm(play), events(play)) == (after, counted)


@pytest.mark.parametrize(
    ("before", "die", "empty_gift", "given"),
    [
        ((1, 1, 1), 1, "nothing", (1, 0, 0, 0)),
        ((1, 1, 1), 2, "nothing", (0, 1, 0, 0)),
        ((1, 1, 1), 3, "lower", (0, 0, 1, 0)),
        ((1, 1, 0), 3, "nothing", (0, 0, 0, 0)),
        ((1, 1, 0), 3, "lower", (0, 1, 0, 0)),
        ((1, 0, 0), 3, "lower", (1, 0, 0, 0)),
        ((1, 0, 1), 2, "lower", (1, 0, 0, 0)),
        ((0, 1, 1), 1, "lower", (0, 0, 0, 0)),
    ],
)
def test_a_gift(before, die, empty_gift, given):
    play = table(before, empty_gift=empty_gift)
    play.turn(die, die)
    assert farm(play, 2) == given
    assert events(play).get("gifts", 0) == sum(given) == sum(before) - sum(farm(play))


def test_a_gift_goes_to_the_fewest_hens_and_among_equals_round_the_table():
    play = table((0, 0, 1), (1,), (0, 0, 2), (0, 0, 1))
    play.turn(4, 5)
    play.turn(1, 1)
    assert [player.index for player in play.offered["gift"]] == [2, 3, 0]
    assert farm(play, 4) == (1, 0, 1, 0)


def test_a_gift_can_win_for_its_receiver():
    play = table((0, 0, 1), (0, 0, 8))
    play.turn(3, 3)
    assert play.winners == [2]


def test_alone_a_gift_goes_to_the_supply():
    play = table((0, 0, 1), players=1)
    play.turn(3, 3)
    assert (farm(play), events(play)) == ((0, 0, 0, 0), {"gifts": 1})


@pytest.mark.parametrize("die", [1, 2, 3])
def test_a_missed_turn_counts_as_a_turn(die):
    play = table((1, 1, 1), players=1)
    play.turn(5, 5, die)
    assert events(play) == {"flu_outbreaks": 1}
    play.turn()
    play.turn(1, 2)
    assert (play.game._turns, farm(play), events(play)["missed_turns"]) == (3, (3, 1, 1, 0), 1)


@pytest.mark.parametrize(
    ("action", "after", "event"),
    [
        (Action.BUY_CHICKEN, (6, 9, 8, 0), "egg_swaps"),
        (Action.BUY_HEN, (8, 5, 9, 0), "chicken_swaps"),
        (Action.BUY_ROOSTER, (8, 8, 4, 1), "roosters_bought"),
    ],
)
def test_one_swap_takes_the_turn(action, after, event):
    play = table((8, 8, 8), chicken_price=2, rooster_price=4)
    play.turn(action=[action])
    assert (farm(play), events(play), play.seat) == (after, {event: 1}, 1)


@pytest.mark.parametrize(
    ("before", "rules", "legal"),
    [
        ((2, 2, 2), {}, "ROLL"),
        ((3, 3, 3), {}, "ROLL BUY_CHICKEN BUY_HEN BUY_ROOSTER"),
        ((3, 3, 3, 1), {}, "ROLL BUY_CHICKEN BUY_HEN"),
        ((3, 3, 3), {"chickens": 3, "roosters": 0}, "ROLL BUY_HEN"),
    ],
)
def test_legal_swaps(before, rules, legal):
    play = table(before, **rules)
    play.turn(1, 2)
    assert [action.name for action in play.offered["action"]] == legal.split()


def test_no_hen_is_sold_from_an_empty_supply():
    play = table((0, 3, 4), (0, 0, 5), hens=9, strategy="swapper")
    play.turn(1, 6)
    assert (farm(play), events(play)) == ((1, 3, 4, 0), {"shortages": 1})


def test_the_first_to_the_goal_wins_and_that_turn_counts():
    play = table((), (0, 0, 8))
    play.turn(1, 2)
    assert not play.game._over
    play.turn(1, 6)
    assert (play.winners, play.game._turns) == ([2], 2)


@pytest.mark.parametrize(("rules", "dealt"), [({}, [0, 2, 4, 6]), ({"chickens": 5}, [0, 2, 3, 0])])
def test_head_start(rules, dealt):
    assert [player.chickens for player in table(players=4, head_start=2, **rules).game.players] == dealt


@pytest.mark.parametrize(
    ("strategy", "before", "event"),
    [
        ("roller", (3, 3, 3), None),
        ("swapper", (3, 3, 3), "chicken_swaps"),
        ("swapper", (3, 2, 3), None),
        ("eager", (3, 3, 3), "chicken_swaps"),
        ("eager", (3, 2, 3), "egg_swaps"),
        ("guarded", (3, 3, 3), "roosters_bought"),
        ("guarded:at=4", (3, 3, 3), "chicken_swaps"),
        ("finisher", (0, 6, 7), "chicken_swaps"),
        ("finisher", (0, 5, 7), None),
    ],
)
def test_strategies(strategy, before, event):
    play = table(before, strategy=strategy)
    play.turn(*(() if event else (1, 2)))
    assert list(events(play)) == [event] * bool(event)


@pytest.mark.parametrize("rules", [{"goal": 0}, {"hen_price": 0}, {"eggs": -1}, {"egg_faces": 5}, {"goal": 37}])
def test_senseless_rules_are_refused(rules):
    with pytest.raises(FairdiceError, match=next(iter(rules))):
        table(**rules)
