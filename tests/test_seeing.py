"""Who sees what. A perfect learner is given all that a bot observes, and must guess a card just as well as a person."""

import json
import math
import textwrap
from collections import Counter, defaultdict
from dataclasses import asdict

import pytest
from helpers import SIGMAS, fairdice

import simulator as sim
from simulator._bots.bot import Bot, Goal
from simulator._bots.machine import policy_of
from simulator._bots.native.layout import Reward
from simulator._bots.playing import PolicyPlayer
from simulator._bots.weights import first_weights
from simulator._commands.replay.interactive import play_interactively
from simulator._commands.replay.interactive_words import tell_interactive
from simulator._model import chance
from simulator._model.design import Plan
from simulator._position.game import CompiledGame, Traits

pytestmark = pytest.mark.xdist_group("learning")
GAME = """
from collections import deque
from simulator import *
from simulator import random

class Deck:
    def __init__(self):
        self.cards = deque([Card(1), Card(2), Card(3)])
        random.shuffle(self.cards)

class Card:
    def __init__(self, value):
        self.value = value

class P(Player):
    hand = Pile(4, hidden=True)
    library = Pile(4, hidden=True)
    role = Count(hidden=True)
    score = Count()
    truth = Event()

class G(Game):
    players = Seats(P, min=2, max=2)
    deck = Pile(6)
    discard = Pile(6)
    market = Pile(6)
    layout = Pile(6, face_up=True)
    board = List(3, hidden=True)
    box = OneOf(Deck)
    shown = OneOf(Card)
    take = Choice()
    last = Count()
    guess = Choice()

    def turn(self, me):
        you = self.opponents[0]
        if me.index == 1:
            return self.lose() if self.take() else None
        cards = [1, 2, 3]
{before}
        guess = self.guess([1, 2, 3])
        truth = {truth}
        me.score += guess == truth
        me.truth += truth
"""
SHUFFLED, DEALT = "self.deck = cards; self.shuffle(self.deck)", "self.shuffle(cards)"
HELD = f"{SHUFFLED}; you.hand.append(self.deck.pop())"
GONE = "self.discard.append(self.deck.pop()); self.discard.clear()"
MIXED = "self.deck, self.market = self.market, []; self.shuffle(self.deck)"
KNOWN = "you.hand = cards; self.reveal(you.hand); card = self.take(you.hand, player=you)"
# What happens, the card to guess, and how often a person at the table would be right.
SCENES = {
    "a shuffled pile": (SHUFFLED, "self.deck.pop()", 1 / 3),
    "shuffled before it is assigned": (f"{DEALT}; self.deck = cards", "self.deck[0]", 1 / 3),
    "a part of what was shuffled": (f"{DEALT}; self.deck = cards[1:]", "self.deck[-1]", 1 / 3),
    "laid out by a shuffled order": (f"{DEALT}; self.deck = [4 - n for n in cards]", "self.deck[1]", 1 / 3),
    "a shuffled local list": (DEALT, "cards[0]", 1 / 3),
    "one's own deck": ("me.library = cards; self.shuffle(me.library)", "me.library.pop()", 1 / 3),
    "reshuffled discards": (
        "self.discard = cards; self.shuffle(self.discard); self.deck, self.discard = self.discard, []",
        "self.deck.pop()",
        1 / 3,
    ),
    "drawn from the bottom": (f"{SHUFFLED}; self.market.append(self.deck.pop(0))", "self.deck.pop(0)", 1 / 2),
    "drawn into no place": (f"{SHUFFLED}; card = self.deck.pop()", "card", 1 / 3),
    "drawn and revealed": (f"{SHUFFLED}; card = self.deck.pop(); self.reveal(card)", "card", 1),
    "revealed to another": (f"{SHUFFLED}; card = self.deck.pop(); self.reveal(card, to=you)", "card", 1 / 3),
    "face up": ("self.layout = cards; self.shuffle(self.layout)", "self.layout[1]", 1),
    "dealt to one's hand": (f"{DEALT}; me.hand = cards[:1]; self.deck = cards[1:]", "self.deck.pop()", 1 / 2),
    "a discard pile that is also shuffled": (
        f"{SHUFFLED}; self.shuffle(self.discard); self.discard.append(self.deck.pop())",
        "self.discard[0]",
        1,
    ),
    "another's hand": (HELD, "you.hand[0]", 1 / 3),
    "a revealed hand, which draws and is sorted": (
        f"{HELD}; self.reveal(you.hand, to=me); you.hand.append(self.deck.pop()); you.hand.sort()",
        "self.deck[0]",
        1 / 2,
    ),
    "a card that was seen on top and is drawn by another": (
        f"{SHUFFLED}; self.reveal(self.deck[-1], to=me); you.hand.append(self.deck.pop())",
        "you.hand[0]",
        1,
    ),
    "a card that was seen and shuffled in": (
        f"{SHUFFLED}; self.reveal(self.deck, to=me); self.shuffle(self.deck)",
        "self.deck.pop()",
        1 / 3,
    ),
    "a hand that was swapped away": (
        f"{SHUFFLED}; me.hand.append(self.deck.pop()); me.hand, you.hand = you.hand, me.hand",
        "you.hand[0]",
        1,
    ),
    "taken from the market": (
        "self.market = cards; card = self.take(self.market, player=you); self.market.remove(card)\n"
        "you.hand.append(card); self.market.clear()",
        "you.hand[0]",
        1,
    ),
    "named in secret among open cards": (
        "self.market = cards; you.hand.append(self.take(self.market, player=you))",
        "you.hand[0]",
        1 / 3,
    ),
    "copied by a secret": (
        "self.market = cards; you.role = self.roll(3); you.hand = [n for n in self.market if n == you.role]",
        "you.hand[0]",
        1 / 3,
    ),
    "put back by another": (f"{HELD}; self.deck.append(you.hand.pop())", "self.deck.pop()", 1 / 3),
    "put back by oneself": (
        f"{SHUFFLED}; me.hand.append(self.deck.pop()); self.deck.append(me.hand.pop())",
        "self.deck.pop()",
        1,
    ),
    "offered": (f"{SHUFFLED}; self.take(self.deck[-2:])", "self.deck.pop()", 1),
    "revealed only after the guess": (SHUFFLED, "self.reveal(self.deck[-1], to=me) or self.deck[-1]", 1 / 3),
    "offered only after the guess": (SHUFFLED, "self.take(self.deck) * 0 + self.deck[-1]", 1 / 3),
    "offered to another": (f"{SHUFFLED}; self.take(self.deck, player=you)", "self.deck.pop()", 1 / 3),
    "one of two equal cards is played": (
        "you.hand = [self.roll(2), 1]; self.reveal(you.hand[1]); card = you.hand[1]\n"
        "you.hand.remove(card); self.discard.append(card)",
        "you.hand[0]",
        1 / 2,
    ),
    "a known hand plays in secret": (f"{KNOWN}; you.hand.remove(card); you.library.append(card)", "card", 1 / 3),
    "a known hand plays openly": (
        f"{KNOWN}; you.hand.remove(card); self.discard.append(card); self.discard.clear()",
        "card",
        1,
    ),
    "a known hand lays a card down first": (
        f"{KNOWN}; self.discard.append(card); you.hand.remove(card); self.discard.clear()",
        "card",
        1,
    ),
    "a known hand loses a card at a secret place": (
        "you.hand = cards; self.reveal(you.hand); card = you.hand.pop(self.roll(3, hidden=True) - 1)",
        "card",
        1 / 3,
    ),
    "a hidden layout with one tile turned": (
        "self.board = cards; self.shuffle(self.board); self.reveal(self.board[0])",
        "self.board[1]",
        1 / 2,
    ),
    "a revealed role": ("you.role = self.roll(3); self.reveal(you.role, to=[me])", "you.role", 1),
    "an open roll": ("die = self.roll(3)", "die", 1),
    "hidden draws": (
        "die = self.roll(3, hidden=True) if self.chance(0.5, hidden=True) else self.pick(cards, hidden=True)",
        "die",
        1 / 3,
    ),
    "a hidden roll that is shown": ("die = self.roll(3, hidden=True); self.reveal(die, to=me)", "die", 1),
    "cards that were turned up and are gone": (f"{SHUFFLED}; {GONE}; {GONE}", "self.deck[0]", 1),
    "a card that was burned unseen": (f"{SHUFFLED}; self.deck.pop(); {GONE}", "self.deck[0]", 1 / 2),
    "cards that are gone from a local list": (f"{DEALT}; self.deck = cards; {GONE}; {GONE}", "self.deck[0]", 1),
    "a card that only another saw go": (
        f"{SHUFFLED}; self.reveal(self.deck.pop(), to=you); {GONE}",
        "self.deck[0]",
        1 / 2,
    ),
    "a new deck for the next hand": (
        f"{SHUFFLED}; {GONE}; self.deck = [1, 2, 3]; self.shuffle(self.deck); {GONE}; {GONE}",
        "self.deck[0]",
        1,
    ),
    "open cards that went into a shuffle": (f"self.market = [self.roll(3)] * 2; {MIXED}", "self.deck[0]", 1),
    "unseen cards that went into a shuffle": (
        "self.deck = [self.roll(3, hidden=True)] * 2; self.shuffle(self.deck)",
        "self.deck.pop()",
        1 / 3,
    ),
    "known cards, of which one is lost unseen": (
        f"self.market = cards; {MIXED}; card = self.deck.pop()",
        "card",
        1 / 3,
    ),
    "open cards that a secret picked for a shuffle": (
        "self.market = cards; you.role = self.roll(3); picked = [n for n in self.market if n == you.role]\n"
        "self.shuffle(picked); self.deck = picked",
        "self.deck[0]",
        1 / 3,
    ),
    "what was compared with a secret, and then overwritten": (
        "self.last = self.roll(3); self.deck = [0]; self.shuffle(self.deck)",
        "self.deck.pop() + self.last; self.last = 0",
        1,
    ),
    "a deck in an object": ("self.box = Deck()", "self.box.cards.popleft().value", 1 / 3),
    "an object drawn from it": (
        "self.box = Deck(); self.shown = self.box.cards.popleft()",
        "self.box.cards.popleft().value",
        1 / 2,
    ),
}


def game_of(write, before, truth="1"):
    return write("game.py", GAME.format(before=textwrap.indent(before, " " * 8), truth=truth))


def observations(file, games):
    """For each game, all that seat 1 observes as it weighs its guesses, and the right one."""
    design = Plan.of(file).design()
    game = CompiledGame.of(design)
    bot = Bot(game.code_hash, Goal.WIN, Reward(), game.most_turns, Traits(), []).with_weights(first_weights(0))
    player = PolicyPlayer(game, [policy_of(bot, game, surveys=True)] * 2, 100)
    for number in range(games):
        player.start(chance.game_key(0, number))
        player.catch_up()
        while (question := player.position.question).choice != "guess":
            player.hear(number % question.count)
            player.catch_up()
        seen = tuple(player.evaluate(answer)[1].tobytes() for answer in range(3))
        while not (truth := int(player.position.state[game.state.word(("players", "[]", "truth"))])):
            player.hear(0)
            player.catch_up()
        yield seen, truth


@pytest.mark.parametrize("scene", SCENES)
def test_a_bot_can_know_what_a_person_would_and_no_more(scene, write):
    before, truth, expected = SCENES[scene]
    games = list(observations(game_of(write, before, truth), 1200))
    truths = defaultdict(Counter)
    for seen, card in games[:600]:
        truths[seen][card] += 1
    assert len(truths) <= 30  # Or it would observe something that has no meaning, and could not be taught here.
    hits = sum(truths[seen].most_common(1)[0][0] == card for seen, card in games[600:])
    assert abs(hits / 600 - expected) <= SIGMAS * math.sqrt(expected * (1 - expected) / 600), hits / 600


def board_at_the_guess(file):
    shown = tell_interactive(play_interactively(Plan.of(file).design(), 0, 0, 0, []))
    assert shown.question.text == "Choose guess."
    return shown, {(group, name): value for scene in shown.scenes for group, name, value in scene.changes}


def test_a_person_sees_the_cards_that_they_were_shown_and_only_those(write):
    before = """
        self.deck = [7001, 7002, 7003, 7004, 7005]
        self.shuffle(self.deck)
        you.hand = [self.deck.pop()]
        self.reveal(you.hand, to=me)
        you.hand.insert(0, self.deck.pop())
        self.reveal(self.deck[-1], to=me)
        self.reveal(self.deck[0], to=you)
        self.box = Deck()
        self.say(f"rolls {self.round + 8000}")
        self.roll([9001], hidden=True)
    """
    file = game_of(write, textwrap.dedent(before))
    everything = {
        (group, name): value
        for scene in tell_interactive(play_interactively(Plan.of(file).design(), 0, 0)).scenes[:2]
        for group, name, value in scene.changes
    }
    hand, deck = (everything[spot].split(", ") for spot in [("Seat 2", "hand"), ("", "deck")])
    shown, board = board_at_the_guess(file)
    assert board["Seat 2", "hand"] == f"{hand[1]}, 1 hidden"
    assert board["", "deck"] == f"2 hidden, {deck[-1]}"
    assert board["", "box"] == "Deck (3 in cards)"
    assert f"shown to seat 1: {hand[1]}" in shown.scenes[-1].text.lower()
    for secret in (hand[0], deck[0], deck[1], "8001", "9001"):
        assert secret not in json.dumps(asdict(shown))


def test_games_says_what_a_seat_sees(write):
    file = game_of(write, f"{SHUFFLED}; card = self.deck.pop(); die = self.roll(); self.reveal(you.role)", "card + die")
    told = " ".join(fairdice("games", file).stdout.split())
    assert "Only of its own: hand, library and role. Hidden from all: board. Face down" in told
    assert "offered or revealed: deck." in told
    assert "revealed to it in line 39." in told
    assert "and seen when it chooses “guess”: die." in told
    assert "lies in view, when it chooses “guess”: card." in told


def test_learning_asks_whether_a_shuffled_list_is_face_up(write):
    def source(keyword):
        return GAME.format(before="        self.shuffle(self.board)", truth="1").replace("3, hidden=True", keyword)

    with pytest.raises(sim.FairdiceError, match=r"line 27: 'board' is shuffled.*face_up=True.*hidden=True"):
        sim.run(write("open.py", source("3")), strategy="learned", games=10)
    assert sim.run(write("open.py", source("3")), games=10, max_turns=4).table.games.max() == 10
    sim.run(write("up.py", source("3, face_up=True")), strategy="learned:effort=0.0002", games=10, max_turns=4)
