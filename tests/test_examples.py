"""The circus and the barrow, which `fairdice new` starts from."""

import tomllib

import pytest
from helpers import BARROW, CIRCUS, ROOT, SIGMAS, Scripted, error_of, row, rows_on_each_path

import simulator as sim
from simulator._commands.starter import _ABOUT
from simulator._model.design import Plan


@pytest.mark.parametrize(
    ("game", "strategy"),
    [(CIRCUS, "showman,spender,schemer,random"), (BARROW, "careful,bold,careful,random")],
    ids=["circus", "barrow"],
)
def test_it_plays_alike_on_each_path(game, strategy):
    rows_on_each_path(Plan.of(game, strategy=strategy).design(), interpreted=10, optimises=False)


def test_a_wheel_has_every_file_that_new_copies():
    build = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["hatch"]["build"]
    names = [file.name for example in _ABOUT for file in (ROOT / "examples").glob(f"{example}*")]
    expected = {f"examples/{name}": f"simulator/_commands/examples/{name}" for name in names}
    assert build["targets"]["wheel"]["force-include"] == expected


def circus(*hand, top="Busker", players=2):
    """Seat 1 holds this hand, over a deck so high that the turn shuffles nothing."""
    play = Scripted(CIRCUS, players)
    cards, me = play.rules.cards, play.game.players[0]
    me.hand, me.deck = [cards[name] for name in hand], [cards["Busker"]] * 9 + [cards[top]]
    return play, cards, me


def test_only_the_acts_in_the_ring_pay_and_are_cheered():
    play, cards, me = circus("Busker", "Busker", "Busker", "Clown", "Ticket Booth")
    play.turn(perform=list(me.hand)[:4], hire=[cards["Juggler"]])
    assert [card.name for card in play.offered["hire"][1:]] == ["Popcorn Cart", "Juggler", "Clown", "Ringmaster"]
    assert (me.cheers, len(me.discard), len(me.hand), play.game.supply[cards["Juggler"]]) == (2, 6, 5, 7)


def test_a_retired_card_is_gone_for_good():
    play, cards, me = circus("Ringmaster", "Flop")
    play.turn(retire=[cards["Flop"]], hire=[None])
    assert (cards["Flop"] in me.troupe(), me.retired) == (False, 1)


def test_a_foretold_card_is_cheered_and_stays_on_the_deck():
    play, cards, me = circus("Fortune Teller", top="Trapeze")
    play.turn()
    assert (me.cheers, me.hand[0]) == (1 + 6, cards["Trapeze"])


def test_a_strongman_in_hand_keeps_the_heckler_off():
    play, cards, _ = circus("Heckler", players=3)
    play.game.players[1].hand = [cards["Strongman"]]
    play.turn()
    assert [owner.heckles for owner in play.game.players] == [0, 0, 1]
    for owner in play.game.players[1:]:
        owner.deck = [cards["Busker"]] * 5
        play.turn()
    assert [owner.discard.count(cards["Flop"]) for owner in play.game.players] == [0, 0, 1]
    assert play.game.players[2].heckles == 0


def test_the_round_is_played_out_and_the_smaller_troupe_wins_a_tie():
    play, cards, me = circus("Flop")
    rival = play.game.players[1]
    rival.hand, rival.deck = [cards["Flop"]], [cards["Flop"]] * 5
    me.cheers = rival.cheers = 50
    play.turn()
    assert not play.game._over
    play.turn()
    play.conclude()
    assert play.winners == [2]


def barrow(first, *monsters):
    """This hero moves first, against these monsters with 10 health each."""
    roles = [first, *(name for name in ("warden", "poacher", "herbalist", "lamplighter") if name != first)]
    play = Scripted(BARROW)
    for hero, name in zip(play.game.players, roles, strict=True):
        hero.role = play.rules.heroes[name]
        hero.health, hero.uses = hero.role.health, hero.role.uses
    monster = type(play.game.monsters[0])
    play.game.monsters = [monster(name, play.rules.monsters[name], 10) for name in monsters]
    return play, play.game.players[0]


@pytest.mark.parametrize(("dice", "left"), [((8,), 10), ((9, 2), 5), ((20, 1, 2), 4)], ids=["miss", "hit", "20"])
def test_a_blow_must_reach_the_armour_and_a_20_doubles_the_dice(dice, left):
    play, _ = barrow("warden", "Bone Guard")
    play.turn(*dice)
    assert play.game.monsters[0].health == left


def test_a_flare_burns_every_monster_and_the_slain_leave():
    play, me = barrow("lamplighter", "Grave Rat", "Bone Guard")
    play.game.monsters[0].health = 7
    play.turn(3, 4, use_gift=[True])
    assert ([(monster.name, monster.health) for monster in play.game.monsters], me.uses) == ([("Bone Guard", 3)], 1)


@pytest.mark.parametrize(
    ("before", "dice", "after"), [("stunned", (), ("well", 26)), ("poisoned", (1, 3), ("poisoned", 23))]
)
def test_a_stun_costs_one_turn_and_poison_lasts(before, dice, after):
    play, me = barrow("warden", "Bone Guard")
    me.condition = before
    play.turn(*dice)
    assert (me.condition, me.health) == after


def test_healing_cures_and_stops_at_full_health():
    play, _ = barrow("herbalist", "Bone Guard")
    warden = play.game.players[1]
    warden.health, warden.condition = 20, "poisoned"
    play.turn(6, 6, use_gift=[True], patient=[warden])
    assert (warden.health, warden.condition) == (26, "well")


def test_the_party_does_not_win_while_monsters_sleep():
    play, _ = barrow("warden", "Grave Rat")
    play.turn(19, 8)
    assert (list(play.game.monsters), play.game._over) == ([], False)


def test_the_party_wins_more_often_than_not_but_far_from_always():
    wins = row(sim.run(BARROW, games=2000, threads=1), "team_win_rate")
    assert wins["value"] - SIGMAS * error_of(wins) > 0.55 and wins["value"] + SIGMAS * error_of(wins) < 0.8
